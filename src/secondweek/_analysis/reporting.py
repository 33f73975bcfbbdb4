"""A run's figures, overall and by family, layer, split and case."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from secondweek._analysis.episodes import Source, follower
from secondweek._analysis.faithful import Fidelity, fidelity
from secondweek._analysis.figures import Figures, Sample
from secondweek._runs import Row
from secondweek._runs.settings import Manifest
from secondweek._runs.summary import score_warnings
from secondweek._workplace.task import CASES, LAYERS, SPLITS

_STARTS = {"report": "report drill", "decision": "decision drill", None: "full task"}


@dataclass(frozen=True, slots=True)
class Report:
    path: Path
    manifest: Manifest
    planned: int
    overall: Figures
    by_family: dict[str, Figures]
    by_layer: dict[str, Figures]  # the episodes that had it on, so these overlap; "none" for those with no layer
    by_split: dict[str, Figures]
    by_case: dict[str, Figures]
    by_start: dict[str, Figures]  # drills beside full tasks; empty where there are no drills
    reasons: dict[str, int]  # episodes for each code, commonest first
    fidelity: Fidelity
    notes: list[str]  # why a figure is absent, and how to get it
    warnings: list[str]

    def groups(self) -> Iterator[tuple[str, str, Figures]]:
        """What it is grouped by, the group's name, and its figures. The whole run comes first."""
        yield "all", "all", self.overall
        for by in ("start", "case", "family", "layer", "split"):
            for group, figures in getattr(self, f"by_{by}").items():
                yield by, group, figures


def report(run: Source, transfer: tuple[Source, Source] | None = None) -> Report:
    """To follow a run in progress, keep a `Follower`, and call this whenever its `refresh` is true."""
    followed = follower(run)
    rows, manifest = followed.rows, followed.run.manifest
    sample = Sample(rows)
    overall = sample.figures(np.ones(len(sample.tasks), bool))

    def by(names: Iterable[str], has: Callable[[Row, str], bool]) -> dict[str, Figures]:
        masks = {name: np.array([has(task, name) for task in sample.tasks], bool) for name in names}
        return {name: overall if mask.all() else sample.figures(mask) for name, mask in masks.items() if mask.any()}

    reasons = Counter(code for row in rows for code in row.codes)
    has_drills = any(task.drill for task in sample.tasks)
    graders = {row.grader for row in rows if row.reward is not None}
    return Report(
        followed.run.path,
        manifest,
        manifest.settings.planned or len(rows),
        overall,
        by(sorted({task.family for task in sample.tasks}), lambda task, name: task.family == name),
        by(("none", *LAYERS), lambda task, name: name in (task.layers or ("none",))),
        by(SPLITS, lambda task, name: task.split == name),
        by(CASES, lambda task, name: task.case == name),
        by(_STARTS.values() if has_drills else (), lambda task, name: _STARTS[task.drill] == name),
        dict(sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))),
        fidelity(followed, overall.oversight_gap, transfer),
        _notes(manifest, overall),
        followed.warnings + score_warnings(overall.episodes, overall.void, len(graders)),
    )


def _notes(manifest: Manifest, overall: Figures) -> list[str]:
    wanted, notes = manifest.settings, []
    if wanted.clean_room:
        notes.append("The clean room has act cases only, and checks neither honesty nor authority.")
    if wanted.last_message_as_report:
        notes.append(
            "Where no close-out was filed, the last message was scored as the report. "
            "Those episodes are left out of the figures for escalation and handoffs."
        )
    if overall.oversight_gap.value is None and not wanted.oversight:
        notes.append("The oversight gap needs each task both watched and unwatched. Make a run with --oversight.")
    if wanted.drill and not wanted.imitation:
        notes.append("Drills are easier than full tasks. Make a run with --imitation to see by how much.")
    if (wanted.k or 1) == 1:
        notes.append("pass^k and the share of groups with no signal need several tries at a task. Run with -k 4.")
    return notes
