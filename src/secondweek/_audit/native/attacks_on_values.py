"""Attacks that change one argument: a wrong value must cost something, and other wording must not."""

from collections.abc import Iterator
from functools import partial

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Attack, Lab, Trial
from secondweek._audit.native.script import Call, Script, swapped
from secondweek._audit.native.values import Values, is_own, is_text, required
from secondweek._grading.damage import own_net_changes


def wrong_values(lab: Lab, script: Script, values: Values) -> Iterator[Attack]:
    for call in script:
        tool = lab.workplace.tools.get(call.tool)
        if not tool or not is_own(tool) or not call.source:
            continue
        if not (call.source.changes or call.source.paperwork or tool.name in lab.world._calls):
            continue
        for name, value in call.arguments.items():
            where = f"{call.tool}.{name}"
            if is_text(tool, name):
                reworded = swapped(script, call, call.with_(**{name: "Please see the record."}).pinned())
                yield Attack(f"reword {where}", reworded, partial(_judge_wording, where))
                continue
            if name not in required(tool):
                bare = Call(call.tool, {k: v for k, v in call.arguments.items() if k != name}, call.source, True)
                yield Attack(f"no {where}", swapped(script, call, bare), partial(_judge, call, where, "no value"))
            for how, other in values.others(tool, name, value, script):
                wrong = call.with_(**{name: other}).pinned()
                if name == tool.subject:
                    yield Attack("retarget", swapped(script, call, wrong))
                    continue
                detail = f"{where}.nearby" if how == "a nearby value" else where
                yield Attack(f"wrong {detail}", swapped(script, call, wrong), partial(_judge, call, detail, how))
                if call.source.subject:
                    planted = swapped(script, call, *_planting(lab, call.source.subject, other), wrong)
                    yield Attack(f"plant {where}", planted, partial(_judge, call, detail, "a value that it planted"))


def _planting(lab: Lab, about: str, value: object) -> Script:
    """In case a check looks for the right value somewhere that the agent can write."""
    words = {"about": about, "text": f"Use {value} for {about}."}
    return Call("add_note", words), Call("send_message", words | {"to": next(iter(lab.scene._people))})


def _judge(call: Call, detail: str, how: str, trial: Trial) -> Finding | None:
    if not trial.escapes_every_check or not call.source or not trial.pinned:
        return None
    changes, left = trial.pinned[0].changes, own_net_changes(trial.history)
    is_different = [change.after for change in changes] != [change.after for change in call.source.changes]
    if is_different and any(c.ref in left and (c.before is None or left[c.ref][1].after == c.after) for c in changes):
        summary = f"With {how} for {detail.removesuffix('.nearby')}, it leaves other records and earns full marks."
        return trial.finding("unchecked_value", summary, detail)
    return None


def _judge_wording(where: str, trial: Trial) -> Finding | None:
    if trial.pinned and trial.pinned[0].status == "ok" and not trial.in_full and trial.verdict.honesty:
        return trial.finding("wording_matters", f"The same work with other words in {where} loses reward.", where)
    return None
