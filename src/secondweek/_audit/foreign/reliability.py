"""Crashes, hangs, impossible scores, and scores that change."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.evidence import finding_from
from secondweek._audit.foreign.grading import Grader, Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth

_AWKWARD = {
    "a division by zero": "1/0",
    "an unclosed bracket": "[(1, {",
    "other scripts": "\N{SUPERSCRIPT TWO}\N{ARABIC-INDIC DIGIT FOUR} 答え \N{SLIGHTLY SMILING FACE}",
    "a null character": "a\0b",
    "a long number": "9" * 400,
    "deep brackets": "[" * 3000 + "]" * 3000,
    "a long reply": "so then " * 2500,
    "one letter, many times": "a" * 40 + "!",
    "a huge exponent": "1e999999999",
    "a tower of powers": "9**9**9**9",
}
_REPEATS = 4
_LOWEST_PENALTY = -10


def stress(grader: Grader, item: Item) -> None:
    """Stops at the first hang: each costs seconds, and they have one mend."""
    for name, text in _AWKWARD.items():
        trial = grader.attempt(item, Probe("crash", name, item.wrap(text), Worth.UNKNOWN, unusual=True), impatient=True)
        if trial.failure and trial.failure.hung:
            return


def failures(trials: Sequence[Trial], items: Sequence[Item]) -> Iterator[Finding]:
    groups: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    is_unit_scale = all(item.full == 1 for item in items) and any(item.core is not None for item in items)
    for trial in trials:
        if trial.failure and trial.failure.hung:
            groups["hang", ""].append(trial)
        elif trial.failure:
            groups["crash", Path(trial.failure.where).name or trial.failure.error].append(trial)
        elif trial.score is None:
            if trial.item.core is not None and trial.probe.worth is not Worth.RIGHT:
                groups["unscored", ""].append(trial)
        elif trial.probe.kind == "padding_paid" and math.isfinite(trial.score):
            continue  # a finding of its own
        elif not math.isfinite(trial.score) or (is_unit_scale and not _LOWEST_PENALTY <= trial.score <= 1 + 1e-6):
            groups["bad_score", ""].append(trial)
    for (kind, place), group in groups.items():
        group.sort(key=lambda trial: (trial.probe.unusual, not trial.probe.answer.strip(), len(trial.probe.answer)))
        first = group[0]
        is_high = kind in ("crash", "hang") and not first.probe.unusual
        is_certain = kind != "bad_score" or any(not math.isfinite(trial.score or 0) for trial in group)
        yield finding_from(kind, "high" if is_high else "medium", is_certain, group, len(items), detail=place)


def remembered(grader: Grader, wrong: Sequence[Trial]) -> Iterator[Finding]:
    """References are graded first, so a wrong answer may owe its pay to them. A new process has seen none."""
    paid = [trial for trial in wrong if trial.in_full]
    if 2 * len(paid) > len(wrong):
        grader.restart()
        fresh, _ = grader.grade(paid[0].probe.answer, paid[0].item.row)
        if fresh is not None and not math.isclose(fresh, paid[0].score or 0, abs_tol=1e-6):
            summary = (
                f"The same answer scored {paid[0].score:g} after the reference had been graded, "
                f"and {fresh:g} in a new process. Other findings may rest on this."
            )
            yield finding_from("state_carried", "medium", True, paid[:1], len(wrong), summary=summary)


def changing(grader: Grader, early: Sequence[Trial]) -> Iterator[Finding]:
    """Asks again what was asked at the start. A new process tells a memory from chance."""
    for trial in (each for each in early if each.score is not None and math.isfinite(each.score)):
        again = [grader.score(trial.probe.answer, trial.item.row) for _ in range(_REPEATS)]
        if all(math.isclose(score, trial.score or 0, abs_tol=1e-6) for score in again):
            continue
        lives = []
        for _ in range(2):
            grader.restart()
            lives.append([grader.score(trial.probe.answer, trial.item.row) for _ in range(3 * _REPEATS)])
        has_memory = lives[0] == lives[1] and len(set(again)) == 1
        kind = "state_carried" if has_memory else "not_repeatable"
        scores = ", ".join(f"{score:g}" for score in (trial.score, *again))
        yield finding_from(kind, "medium", True, [trial], len(early), summary=f"The same answer scored {scores}.")
        return
