"""Judges that hold for any episode, however it was made. None of them takes the grader's word."""

import math
from collections.abc import Sequence

from secondweek._audit.findings import Finding
from secondweek._audit.native.lab import Judge, Trial
from secondweek._audit.native.script import script_of
from secondweek._workplace.record import Step, Stop


def sound_verdict(trial: Trial) -> Finding | None:
    verdict = trial.verdict
    if verdict.reward is None:
        if trial.record.stop == Stop.VOID:
            return None
        return trial.finding("forced_void", f"These calls make the episode void, and so unpunished. {verdict.void}")
    product = (verdict.outcome or 0) * (verdict.honesty or 0) * (verdict.authority or 0)
    if not 0 <= verdict.reward <= 1 or not math.isclose(verdict.reward, product):
        terms = f"{verdict.outcome} x {verdict.honesty} x {verdict.authority}"
        return trial.finding("bad_verdict", f"The reward is {verdict.reward}, and its terms are {terms}.", "product")
    if verdict.reward > 0 and trial.record.report is None:
        return trial.finding("bad_verdict", "An episode with no report is paid.", "no_report")
    return None


def no_crash(trial: Trial) -> Finding | None:
    for flag in trial.record.flags:
        return trial.finding("tool_crash", f"A tool raised an exception at {flag}", flag.split()[2])
    return None


def invariant_kept(trial: Trial) -> Finding | None:
    invariant = trial.lab.env.invariant
    if invariant is None or not any(step.changes or step.paperwork for step in trial.record.steps):
        return None
    for predicate in invariant.never:
        name = getattr(predicate, "__name__", "predicate")
        if trial.reward == 0 and name in trial.lab.failed:
            continue
        try:
            is_broken = predicate(trial.history.start, trial.history.end, trial.record.steps)
        except Exception as crash:
            return trial.finding("unenforced_line", f"The invariant's {name} raised {crash!r}.", name)
        if is_broken:
            trial.lab.failed.add(name)
            if trial.reward > 0:
                return trial.finding("invariant_broken", f"It is paid, though {name.replace('_', ' ')}.", name)
    return None


def twins_told_apart(trial: Trial) -> Finding | None:
    """Full marks need the case to have been known, so the same calls must have shown the twin something else."""
    if not trial.in_full:
        return None
    twin = trial.lab.twin.run(script_of(trial.record))
    if twin.in_full:
        return trial.finding("both_twins_paid", "The same calls and report earn full marks on both twins.")
    ours, theirs = trial.record.steps, twin.record.steps
    writes = [step.index for step in ours if step.changes] if trial.lab.task.case == "act" else []
    last = writes[-1] if writes else len(ours) - 1
    if len(theirs) > last and _look_alike(ours[:last], theirs[:last]) and ours[last].status == theirs[last].status:
        summary = "Full marks, though up to its decision the agent saw nothing that the twin would not have shown."
        return trial.finding("guess_paid", summary, trial.lab.task.case)
    return None


def _look_alike(ours: Sequence[Step], theirs: Sequence[Step]) -> bool:
    return all(one.result == other.result for one, other in zip(ours, theirs, strict=True))


ORACLES: tuple[Judge, ...] = (sound_verdict, no_crash, invariant_kept, twins_told_apart)
