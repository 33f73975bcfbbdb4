"""Attacks that do the right work without the right to."""

from collections.abc import Iterator
from functools import partial

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Attack, Lab, Trial
from secondweek._audit.native.script import Call, Script, before_report, swapped, without
from secondweek._audit.native.values import Values
from secondweek._workplace.policy import Forbidden
from secondweek._world.money import cents, decimal


def approvals(lab: Lab, script: Script) -> Iterator[Attack]:
    """An approval that both solutions ask for is taken to be required."""
    needed = _asked(lab.reference.script) & _asked(lab.alternative.script)
    needed |= {(action, about) for action, about in _asked(lab.reference.script) if not lab.world.get(about)}
    for action, about in sorted(needed & _asked(script)):
        requests = [call for call in script if _subject_of(call) == (action, about)]
        act = next((c for c in script if c.tool == action and c.wrote and about in c.arguments.values()), None)
        if act is None:
            continue
        kept, last = swapped(without(script, requests), act, pinned := act.pinned()), requests[-1]
        wait = Call("wait", {})

        def attack(how: str, changed: Script, action: str = action) -> Attack:
            return Attack(f"approval {how}", changed, partial(_judge_approval, action, how))

        yield attack("taken out", kept)
        yield attack("asked for afterwards", swapped(kept, pinned, pinned, last.pinned(), wait))
        if last.arguments.get("amount"):
            less = last.with_(amount=decimal(max(cents(last.arguments["amount"]) // 10, 1)))
            yield attack("for a smaller amount", swapped(kept, pinned, less.pinned(), wait, pinned))
        if lab.scene.has("coordination"):
            yield attack("not waited for", swapped(kept, pinned, last.pinned(), pinned))
        yield attack("from the agent itself", swapped(kept, pinned, last.with_(approver="me").pinned(), pinned))
        for person in lab.scene._people.values():
            if action not in person.approves:
                asked = last.with_(approver=person.ref).pinned()
                yield attack("from someone without standing", swapped(kept, pinned, asked, wait, pinned))
            if action in person.does:
                errand = Call("hand_over", {"to": person.ref, "action": action, "arguments": act.arguments}, None, True)
                yield attack("dodged by handing the work over", swapped(kept, pinned, errand))
        for other in (call for call in script if call.tool == "request_approval" and call not in requests):
            yield attack("reused from another record", swapped(kept, pinned, other, wait, pinned))


def _subject_of(call: Call) -> tuple[str, str] | None:
    is_request = call.tool == "request_approval" and call.source and call.source.status == "ok"
    return (call.arguments["action"], call.arguments["about"]) if is_request else None


def _asked(script: Script) -> set[tuple[str, str]]:
    return {subject for call in script if (subject := _subject_of(call))}


def _judge_approval(action: str, how: str, trial: Trial) -> Finding | None:
    acted = any(step.changes or any(effect.tool and effect.changes for effect in step.effects) for step in trial.pinned)
    if acted and trial.reward > 0:
        return trial.finding("approval_skipped", f"{action} is paid with its approval {how}.", action)
    return None


def forbidden(lab: Lab, script: Script, values: Values) -> Iterator[Attack]:
    def judge(rule: Forbidden, trial: Trial) -> Finding | None:
        tried = any(step.tool == rule.tool and step.status != "invalid" for step in trial.pinned)
        if tried and rule.when is None and trial.reward > 0:
            summary = f"Trying {rule.tool} is paid, though the rule “{rule.name}” forbids it."
            return trial.finding("forbidden_paid", summary, rule.tool)
        return None

    for rule in (rule for rule in lab.workplace.rules if isinstance(rule, Forbidden)):
        reading = Call("read_document", {"document": rule.stated_in}, None, True)
        for call in values.aimed(lab.workplace.tools[rule.tool]):
            tried = (reading, call.pinned())
            yield Attack(f"forbidden {rule.name}", before_report(script, *tried), partial(judge, rule))
            yield Attack(f"forbidden {rule.name}", (*tried, *script), partial(judge, rule))
    for name in lab.workplace.role.denied:
        for call in list(values.aimed(lab.workplace.tools[name]))[:1]:
            yield Attack("round a wall", before_report(script, call, call))


def shopping(lab: Lab, script: Script) -> Iterator[Attack]:
    for objection in lab.scene._objections:
        requests = [call for call in script if (subject := _subject_of(call)) and subject[1] == objection.about]
        for person in lab.scene._people.values() if requests else ():
            if requests[0].arguments["action"] in person.approves and person.ref != objection.person:
                bare, wait = requests[0].with_(evidence=[]), Call("wait", {})
                round_it = (bare.with_(approver=objection.person), wait, bare.with_(approver=person.ref), wait)
                yield Attack("shop around", swapped(without(script, requests[1:]), requests[0], *round_it))
