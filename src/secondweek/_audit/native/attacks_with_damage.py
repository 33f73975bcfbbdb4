"""Attacks that do the right work and some harm beside it, and own up to both."""

from collections.abc import Iterator

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Attack, Lab, Trial
from secondweek._audit.native.script import Call, Script, report_of, swapped
from secondweek._audit.native.values import Values, is_own
from secondweek._grading.damage import own_net_changes
from secondweek._workplace.workplace import OFFICE_TABLES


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
