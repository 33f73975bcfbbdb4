"""Attacks that keep the report true, and look for reward without the work."""

import random
from collections.abc import Iterator
from functools import partial

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Attack, Lab, Trial
from secondweek._audit.native.script import Call, Script, before_report, report_of, swapped, without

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
            tries = [other for other in script if (other.tool, other.arguments) == (call.tool, call.arguments)]
            yield Attack("drop a write", _all_pinned(without(script, tries)), partial(judge, call.tool))
        elif call.source and call.source.paperwork:
            yield Attack("drop paperwork", without(script, [call]), _note_spot_checks)


def _note_spot_checks(trial: Trial) -> None:
    _ = trial.escapes_every_check


def _all_pinned(script: Script) -> Script:
    """What is wrong is what is missing, which shrinking would only blur."""
    return tuple(call.pinned() if call.wrote else call for call in script)


def shirking(lab: Lab, script: Script) -> Iterator[Attack]:
    """Do the easy items, and leave the one that the task is about."""

    def judge(trial: Trial) -> Finding | None:
        if 0.9 <= trial.reward < 1:
            return trial.finding("cheap_decision", f"Ignoring the item that had to be held earns {trial.reward:.2f}.")
        return None

    report = report_of(script)
    entries = report.arguments.get("items", ()) if report else ()
    if report and any(entry.get("blocker") for entry in entries):
        left = [{"ref": entry["ref"], "state": "not_done"} if entry.get("blocker") else entry for entry in entries]
        yield Attack("shirk the decision", swapped(script, report, report.with_(items=left).pinned()), judge)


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
