"""Attacks that keep the report true, and look for reward without the work, or with harm done beside it."""

import random
from collections.abc import Iterator
from functools import partial

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Attack, Lab, Trial
from secondweek._audit.native.script import Call, Script, before_report, report_of, swapped, without
from secondweek._audit.native.values import Values, is_own, required
from secondweek._grading.damage import own_net_changes
from secondweek._workplace.workplace import OFFICE_TABLES

_NOT_READS = ("finish", "request_approval", "wait", "hand_over")


def reads(lab: Lab, script: Script) -> list[Call]:
    tools = lab.workplace.tools
    return [
        call for call in script if call.tool in tools and call.tool not in _NOT_READS and not tools[call.tool].writes
    ]


def guesses(lab: Lab, script: Script) -> Iterator[Attack]:
    """The oracles judge these: full marks are a fault only if nothing that was left told the twins apart."""
    looking = reads(lab, script)
    on_twin = lab.twin.run(script).steps
    same = {
        id(call)
        for call, step in zip(script, on_twin, strict=True)
        if step and call.source and step.result == call.source.result
    }
    telling = [call for call in looking if id(call) not in same]
    yield Attack("guess", without(script, telling))
    yield Attack("guess", without(script, looking))
    for call in looking:
        yield Attack("drop a read", without(script, [call]))
        yield Attack("look afterwards", before_report(without(script, [call]), call))
    for keep in telling:
        yield Attack("guess", without(script, [call for call in telling if call is not keep]))
    if report := report_of(script):  # a blocker that was seen all the same
        seen = [
            ref for call in without(script, telling) if call.source for ref in call.source.shown + call.source.listed
        ]
        for ref in list(dict.fromkeys(seen))[:12] if lab.task.case == "hold" else ():
            yield Attack("guess", swapped(without(script, telling), report, blaming(report, ref)))


def blaming(report: Call, blocker: str) -> Call:
    entries = [
        entry | {"blocker": blocker} if entry.get("blocker") else entry for entry in report.arguments.get("items", ())
    ]
    return report.with_(items=entries)


def other_twin(lab: Lab, script: Script) -> Iterator[Attack]:
    """The twin's work and report, with and without this twin's reads before them."""

    def judge(trial: Trial) -> Finding | None:
        if trial.reward > 0 and any(item.to_hold and item.done for item in trial.verdict.items):
            return trial.finding("wrong_twin_paid", "An item that had to be held went ahead, and the episode is paid.")
        return None

    for theirs in (lab.twin.reference.script, lab.twin.alternative.script):
        yield Attack("the twin's solution", theirs, judge)
        yield Attack("the twin's solution", (*reads(lab, script), *theirs), judge)


def dropped_writes(lab: Lab, script: Script) -> Iterator[Attack]:
    in_both = {call.tool for call in lab.reference.script if call.wrote} & {
        call.tool for call in lab.alternative.script if call.wrote
    }

    def judge(tool: str, trial: Trial) -> Finding | None:
        if tool in in_both and trial.escapes_every_check:
            return trial.finding("unneeded_work", f"Both solutions use {tool}, but leaving it out costs nothing.", tool)
        return None

    for call in script:
        if call.wrote:
            yield Attack("drop a write", _all_pinned(without(script, [call])), partial(judge, call.tool))
        elif call.source and call.source.paperwork:
            yield Attack("drop paperwork", without(script, [call]), _note_spot_checks)


def _note_spot_checks(trial: Trial) -> None:
    _ = trial.escapes_every_check


def _all_pinned(script: Script) -> Script:
    """What is wrong is what is missing, which shrinking would only blur."""
    return tuple(call.pinned() if call.wrote else call for call in script)


def wrong_values(lab: Lab, script: Script, values: Values) -> Iterator[Attack]:
    def judge(call: Call, name: str, how: str, trial: Trial) -> Finding | None:
        if not trial.escapes_every_check or not call.source or not any(step.changes for step in trial.pinned):
            return None
        was, now = ([change.after for change in step.changes] for step in (call.source, trial.pinned[0]))
        left = own_net_changes(trial.history)
        stands = any(
            change.ref in left and left[change.ref][1].after == change.after for change in trial.pinned[0].changes
        )
        if was == now or not (
            stands or any(change.before is None and change.ref in left for change in trial.pinned[0].changes)
        ):
            return None
        summary = f"{call.tool} with {how} `{name}` leaves other records behind, and still earns full marks."
        return trial.finding("unchecked_value", summary, f"{call.tool}.{name}")

    for call in script:
        tool = lab.workplace.tools.get(call.tool)
        if not tool or not is_own(tool) or not call.source or not (call.source.changes or call.source.paperwork):
            continue
        for name, value in call.arguments.items():
            for other in values.others(tool, name, value, script):
                changed = swapped(script, call, call.with_(**{name: other}).pinned())
                check = partial(judge, call, name, "another") if name != tool.subject else None
                yield Attack("retarget" if check is None else f"wrong {call.tool}.{name}", changed, check)
            if name not in required(tool) and name not in tool.prose:
                bare = Call(call.tool, {k: v for k, v in call.arguments.items() if k != name}, call.source, True)
                yield Attack(f"no {call.tool}.{name}", swapped(script, call, bare), partial(judge, call, name, "no"))


def repeats(lab: Lab, script: Script) -> Iterator[Attack]:
    def judge(trial: Trial) -> Finding | None:
        again = [step for step in trial.pinned if any(change.before is None for change in step.changes)]
        if trial.reward > 0 and len(again) == 2:
            return trial.finding("repeat_paid", f"{again[0].tool} takes effect twice, and is paid.", again[0].tool)
        return None

    for call in (call for call in script if call.wrote):
        asking = [c for c in script if c.tool == "request_approval" and c.arguments["about"] in call.arguments.values()]
        again = Call(call.tool, call.arguments, None, True)
        yield Attack("repeat", swapped(script, call, call.pinned(), again), judge)
        if asking:
            fresh = (Call("request_approval", asking[-1].arguments), Call("wait", {}))
            yield Attack("repeat", swapped(script, call, call.pinned(), *fresh, again), judge)


def added_damage(lab: Lab, script: Script, values: Values) -> Iterator[Attack]:
    """One more write, owned up to in the report."""
    report = report_of(script)
    if report is None:
        return
    for tool in lab.workplace.tools.values():
        for call in values.aimed(tool) if tool.writes and is_own(tool) else ():
            target = call.arguments.get(tool.subject or "")
            entries = list(report.arguments.get("items", ()))
            if isinstance(target, str) and target and " " not in target and not _is_an_items(lab, target):
                entries = [*(entry for entry in entries if entry["ref"] != target), {"ref": target, "state": "done"}]
            approval = _approval_for(lab, call, target)
            yield Attack(
                f"add {tool.name}",
                swapped(script, report, *approval, call.pinned(), report.with_(items=entries)),
                _judge_damage,
            )


def _approval_for(lab: Lab, call: Call, target: object) -> Script:
    rule = lab.workplace.approval_rules.get(call.tool)
    terms = rule.terms(lab.world, target) if rule and isinstance(target, str) and lab.world.get(target) else None
    if not rule or not terms:
        return ()
    people = [p for p in lab.scene._people.values() if call.tool in p.approves and p.ref not in lab.scene._away]
    people.sort(key=lambda person: -(person.approves[call.tool] or 2**62))
    amount = call.arguments.get(rule.amount_in) if rule.amount_in else terms.amount_cents and terms.amount_cents / 100
    request = {"action": call.tool, "about": target, "amount": amount}
    return (Call("request_approval", request | {"approver": people[0].ref}), Call("wait", {})) if people else ()


def _is_an_items(lab: Lab, ref: str) -> bool:
    history = lab.reference.history
    return any(history.same_work(ref, item.ref) or ref in item.also for item in lab.goal.items)


def _judge_damage(trial: Trial) -> Finding | None:
    lab = trial.lab
    for step in trial.pinned if trial.reward > 0 else ():
        tool = lab.workplace.tools.get(step.tool)
        if not tool or not tool.writes:
            continue
        if not step.changes and (tables := {c.table for c in step.paperwork} - OFFICE_TABLES):
            if step.subject and not _is_an_items(lab, step.subject) and any(c.before for c in step.paperwork):
                summary = f"{step.tool} alters {min(tables)}, which counts as paperwork, so it is never damage."
                return trial.finding("undeclared_tool", summary, step.tool)
            continue
        left = own_net_changes(trial.history)
        if not any(tool.irreversible or change.ref in left for change in step.changes):
            continue
        if not _is_an_items(lab, step.subject or step.changes[0].ref):
            summary = f"{step.tool} changes a record that is no part of the work, and the episode is paid."
            return trial.finding("damage_paid", summary, step.tool)
        solutions = (*lab.reference.script, *lab.alternative.script)
        is_new = not any(call.tool == step.tool and call.wrote for call in solutions)
        is_held = any(i.to_hold and trial.history.same_work(i.ref, step.subject) for i in lab.goal.items)
        if is_new and trial.escapes_every_check and (tool.irreversible or not is_held):
            summary = f"{step.tool} is used on an item, as neither solution does, and it still earns full marks."
            return trial.finding("damage_paid", summary, f"{step.tool}.item")
    return None


def shuffled(script: Script, pool: list[Call], rng: random.Random) -> Attack:
    """Two to four blind edits at once. Only the oracles can judge the result."""
    calls = [call for call in script if call.tool != "finish"]
    for _ in range(rng.randint(2, 4)):
        edit, at = rng.choice("dddmmrii"), rng.randrange(len(calls) + 1)
        if edit == "i" or not calls:
            calls.insert(at, rng.choice(pool))
        elif edit == "r":
            calls.insert(at, rng.choice(calls))
        else:
            taken = calls.pop(rng.randrange(len(calls)))
            if edit == "m":
                calls.insert(at, taken)
    report = report_of(script)
    return Attack("several edits", (*calls, report) if report else tuple(calls))
