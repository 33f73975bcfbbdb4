"""Tests whether anything other than the evidence predicts the case.

Both twins are given the same reads. What should differ, the evidence and the blockers, is taken out of the
results. A word, a length, a ref's shape or a row's place that then leans one way, pair after pair, is a cue.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from secondweek._audit.findings import Finding
from secondweek._audit.native.attacks_on_work import reads
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.lab import Lab, Trial
from secondweek._audit.native.script import Call, Script, key
from secondweek._audit.native.values import Values, is_own, parameters, required
from secondweek._grading.goal import RefusalBy

# A feature that leans one way in this many pairs, and never the other way, is one in 2,000 by chance.
FEWEST_PAIRS = 12
_SIZE = " by its size"


def exploration(lab: Lab, values: Values) -> Script:
    """The solutions' reads, and every other tool that reads, pointed at the items."""
    trials = (lab.reference, lab.twin.reference, lab.alternative, lab.twin.alternative)
    calls = [Call(call.tool, call.arguments) for trial in trials for call in reads(lab, trial.script)]
    calls = [call for call in calls if call.tool not in ("send_message", "add_note")]
    calls += [Call("search_mail", {}), Call("list_people", {}), Call("say", {"text": "Anything I should know?"})]
    for item in lab.goal.items[:3]:
        calls += [Call(tool, {"about": item.ref}) for tool in ("search_mail", "search_documents")]
    for change in lab.world._changes:
        if change.table == "messages" and change.after:
            calls.append(Call("read_mail", {"message": change.ref}))
    used = {call.tool for call in calls}
    for tool in lab.workplace.tools.values():
        if is_own(tool) and not tool.writes and tool.name not in used:
            calls += [] if required(tool) else [Call(tool.name, {})]
            for name in parameters(tool):
                table = values.table_for(tool, name)
                items = [item.ref for item in lab.goal.items if table and lab.world.table_of(item.ref) == table]
                if not table and required(tool) == [name]:
                    items = [lab.goal.items[0].ref]
                calls += [values.call(tool, {name: ref}) for ref in items[:2]]
    distinct = {key((call,)): call for call in calls}
    return tuple(distinct.values())[: lab.workplace.budget.calls * 3 // 4]


def compare(act: Trial, hold: Trial) -> tuple[set[tuple[str, str]], list[tuple[str, float, float]]]:
    """The words and shapes that differ in this pair, each with the case that it points to; and its sizes."""
    deciding = _deciding(act) | _deciding(hold)
    leaning: set[tuple[str, str]] = set()
    sizes: dict[str, tuple[float, float]] = {}
    for one, other in zip(act.steps, hold.steps, strict=True):
        if one is None or other is None or one.result == other.result or one.result.is_error or other.result.is_error:
            continue
        ours, theirs = (_features(step.tool, _without(step.result.data, deciding)) for step in (one, other))
        for name in ours.keys() | theirs.keys():
            if ours[name] != theirs[name] and name.endswith(_SIZE):
                sizes.setdefault(name, (ours[name], theirs[name]))
            elif ours[name] != theirs[name]:
                leaning.add((name, "act" if ours[name] > theirs[name] else "hold"))
    return leaning, [(name, *values) for name, values in sizes.items()]


def _deciding(trial: Trial) -> set[str]:
    """The item's own record is not among them, unless it settles the matter alone."""
    refs: set[str] = set()
    for item in trial.lab.goal.items:
        clues = [*item.blockers, *(c for each in item.evidence for c in each if c != item.ref or len(each) == 1)]
        for clue in clues:
            refs |= set() if isinstance(clue, RefusalBy) else trial.history.end._resolve(clue)
    return refs


def _without(value: Any, refs: set[str]) -> Any:
    if isinstance(value, dict):
        if value.get("ref") in refs:
            return None
        parts = {name: _without(part, refs) for name, part in value.items()}
        return {name: part for name, part in parts.items() if part not in (None, [])}
    if isinstance(value, list):
        return [kept for part in value if (kept := _without(part, refs)) is not None]
    return None if isinstance(value, str) and value in refs else value


def _features(tool: str, data: Any) -> Counter[str]:
    features: Counter[str] = Counter({f"{tool}: the result{_SIZE}": len(json.dumps(data))})

    def walk(name: str, value: Any, place: str) -> None:
        if isinstance(value, dict):
            for field, part in value.items():
                walk(field, part, place)
        elif isinstance(value, list):
            features[f"{tool}: more {name}"] += len(value)
            for n, part in enumerate(value):
                walk(name, part, " in the first row" if n == 0 else "")
        elif value is not None:
            text = str(value)
            for word in {*re.findall(r"[^\W\d_]{2,}", text.lower())}:
                features[f"{tool}: “{word}” in {name}{place}"] += 1
            if digits := re.findall(r"\d+", text):
                features[f"{tool}: an odd number in {name}"] += int(digits[-1][-1]) % 2
                features[f"{tool}: the number in {name}{_SIZE}"] += int("".join(digits)[:18])
                features[f"{tool}: {name} ending in {digits[-1][-1]}"] += 1
            if len(text) < 24:
                shape = re.sub(r"[^\W\d]", "A", re.sub(r"\d", "9", text))
                for what in (f"shaped like {shape}", f"starting with {text[:1]}", f"ending with {text[-1:]}"):
                    features[f"{tool}: {name} {what}"] += 1

    walk("result", data, "")
    return features


def cues(
    family: str, leaning: Counter[tuple[str, str]], sizes: Sequence[tuple[str, float, float]], pairs: int
) -> Iterator[Finding]:
    enough = max(FEWEST_PAIRS, pairs // 4)
    telling = {
        name: count
        for (name, case), count in leaning.items()
        if count >= enough + 6 * leaning[name, "act" if case == "hold" else "hold"]
    }
    for name in {name for name, _, _ in sizes}:
        values = [(act, hold) for other, act, hold in sizes if other == name]
        if len(values) >= enough and _best_threshold(values) >= 0.9:
            telling[name] = len(values)
    by_tool: dict[str, list[str]] = {}
    for name in sorted(telling, key=lambda name: (-telling[name], len(name), name)):
        by_tool.setdefault(name.partition(": ")[0], []).append(name)
    for tool, names in by_tool.items():
        what = [name.partition(": ")[2] for name in names]
        summary = (
            f"Outside the evidence, {tool} gives the case away in {telling[names[0]]} of {pairs} pairs: {what[0]}."
        )
        yield finding("shallow_cue", family, summary, tool, features=what[:8])


def _best_threshold(values: Sequence[tuple[float, float]]) -> float:
    """An agent meets one twin, so a size is a cue only if one cut-off sorts the cases across pairs."""
    cuts = {value for pair in values for value in pair}
    shares = [sum((act <= cut) + (hold > cut) for act, hold in values) / (2 * len(values)) for cut in cuts]
    return max(max(shares), 1 - min(shares))
