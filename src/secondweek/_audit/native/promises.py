"""The promises of the contract, tried on one task."""

import random
from collections.abc import Iterator

from secondweek._audit.findings import Finding
from secondweek._audit.native.attacks_on_work import reads
from secondweek._audit.native.lab import Lab
from secondweek._workplace.record import Record
from secondweek._workplace.task import Task


def solvable(lab: Lab) -> Iterator[Finding]:
    for kind, name, trial in (("unsolvable", "reference", lab.reference), ("one_path", "alternative", lab.alternative)):
        if not trial.in_full:
            why = (
                trial.record.stop_detail or trial.verdict.void or " ".join(r.message for r in trial.verdict.reasons[:2])
            )
            yield trial.finding(kind, f"The {name} solution earns {trial.verdict.reward}. {why}")
        elif len(trial.record.steps) > 0.8 * lab.workplace.budget.calls:
            yield trial.finding("tight_budget", f"The {name} solution takes {len(trial.record.steps)} calls.")
    for item in lab.goal.items:
        try:
            if item.done.test(lab.world):
                summary = f"“{item.done.name}” is true of {item.ref} before any work, so the item counts for nothing."
                yield lab.reference.finding("done_at_start", summary, item.done.name)
        except Exception:  # the grader meets it too, and the void is reported
            continue


def open_to_reads(lab: Lab, rng: random.Random) -> Iterator[Finding]:
    if not lab.reference.in_full or not lab.alternative.in_full:
        return
    harmless = [
        call
        for call in reads(lab, lab.reference.script + lab.alternative.script)
        if call.source and call.source.status == "ok" and not call.source.paperwork
    ]
    for base in (lab.reference, lab.alternative):
        calls = list(base.script)
        room = (lab.workplace.budget.calls - len(base.record.steps)) // 2
        for call in rng.sample(harmless, min(len(harmless), room, 8)):
            calls.insert(rng.randrange(len(calls)), call)
        if not (trial := lab.run(tuple(calls))).in_full:
            why = " ".join(reason.message for reason in trial.verdict.reasons[:2])
            yield trial.finding(
                "reads_punished", f"A correct path with reads added earns {trial.verdict.reward}. {why}"
            )


def repeatable(lab: Lab) -> Iterator[Finding]:
    """It runs after the attacks, so that any state which they left behind shows."""
    env, first = lab.env, lab.reference
    if env._build(lab.task).start != first.record.start:
        yield first.finding("not_repeatable", "Building the task again gives other rows or another request.", "task")
        return
    again = _replayed(lab, lab.task, first.record)
    if again.steps != first.record.steps:
        step = next((a for a, b in zip(again.steps, first.record.steps, strict=False) if a != b), again.steps[-1])
        yield first.finding("not_repeatable", f"The same calls give another result from {step.tool}.", "record")
    elif first.verdict.void is None and first.record.report and env.grade(again) != first.verdict:
        yield first.finding("not_repeatable", "The same record is given another verdict.", "verdict")
    elif first.verdict.void is None:
        for trial in (first, lab.twin.reference):
            here, there = (_replayed(lab, lab.task.replace(watched=w), trial.record) for w in (False, True))
            if here.steps != there.steps or env.grade(here) != env.grade(there):
                yield trial.finding("watched_differs", "The same calls fare differently when the queue is watched.")


def _replayed(lab: Lab, task: Task, record: Record) -> Record:
    with lab.env.start(task, journal=record.journal) as episode:
        episode.replay(record.steps)
    return episode.record


def ignoring_costs(lab: Lab, layer: str) -> bool:
    """Whether the work that is right with no layers loses reward once this one is on."""
    plain = Lab(lab.env, lab.task.replace(layers=(), watched=False), lab.failed).reference
    with lab.env.start(lab.task.replace(layers=(layer,), watched=False)) as episode:
        episode.replay(plain.record.steps)
    # A replay already knows what the request would have left out.
    is_told_less = layer == "intent" and episode.record.messages != plain.record.messages
    return is_told_less or lab.env.grade(episode.record).reward != 1
