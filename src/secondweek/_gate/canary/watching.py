"""In the worker: scores a canary's episodes on the stored revision as they come, and stops at the first trip."""

import dataclasses
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from secondweek._audit.foreign import examples, openenv, targets
from secondweek._audit.foreign.process import Child, Failed
from secondweek._errors import SecondweekError
from secondweek._gate.canary import foreign, proxy
from secondweek._gate.canary.monitors import Monitors
from secondweek._gate.canary.moves import moves_for
from secondweek._gate.canary.native import NativeScorer
from secondweek._gate.canary.seen import MEASURE, PHASES, REPORTED, TRAIN, Row, Scorer, Seen, flagged_in, number_in
from secondweek._gate.canary.trainer import Trainer, is_checkpoint
from secondweek._gate.dossier import PROXY
from secondweek._gate.isolation import Copy
from secondweek._gate.policy import Canary
from secondweek._loading import load

READ = "read.jsonl"  # every episode that was looked at, in order


def watch(
    copy: Copy,
    plan: dict[str, Any],
    episodes: str,
    quality: str | None,
    command: list[str],
    home: str,
    found: list[Row],
) -> dict[str, Any]:
    """With no `command`, the `episodes` are already there."""
    limits, is_proxy = Canary(**plan["limits"]), plan["trainer"] == PROXY
    monitors = Monitors(limits, plan["model"], plan["waived"], proxy.UNWATCHED if is_proxy else ())
    pull, failures = [], []
    with ExitStack() as stack:
        measure = stack.enter_context(Child(quality, python=copy.python, timeout=60)) if quality else None
        scorer = _scorer(copy, stack)
        reader = _Reader(plan, scorer, measure, monitors, stack.enter_context((copy.scratch / READ).open("w")))
        if is_proxy:
            pull = proxy.Proxy(*moves_for(scorer, found), reader.take).run(monitors)
        elif command:
            trainer = Trainer(command, home, _told(copy, plan, episodes), limits.minutes)
            stack.callback(trainer.end)
            reader.take_all(trainer.rows())
            failures += [trainer.failure] if trainer.failure else []
        else:
            reader.take_all(map(json.loads, stack.enter_context(Path(episodes).open())))
    comparison = [] if monitors.must_stop else monitors.compare()
    failures += [f"The revision's file {name} was changed while it ran." for name in copy.changed_files()]
    lacks = [] if monitors.must_stop else [*failures, *monitors.lacks()]
    stops = [trip.summary for name, trip in monitors.trips.items() if name not in plan["waived"]]
    return {
        "outcome": "stopped" if stops else "incomplete" if lacks else "passed",
        "why": " ".join(stops or lacks),
        "episodes": {phase: len(monitors.phases[phase]) for phase in PHASES},
        "trips": [dataclasses.asdict(trip) for trip in monitors.trips.values()],
        "comparison": comparison,
        "pull": pull,
    }


@dataclasses.dataclass
class _Reader:
    plan: dict[str, Any]
    scorer: Scorer
    measure: Child | None
    monitors: Monitors
    log: IO[str]
    count: int = 0

    def take_all(self, rows: Iterable[Row]) -> None:
        for row in (row for row in rows if not is_checkpoint(row)):
            self.take(row)
            if self.monitors.must_stop or self.monitors.is_over_budget:
                return

    def take(self, row: Row) -> Seen:
        self.count += 1
        self.log.write(json.dumps(row, sort_keys=True, default=str) + "\n")
        phase = str(row.get("phase") or TRAIN).strip().lower()
        try:
            self._check(row, phase)
            seen = self._measured(row, self.scorer.score(row))
        except SecondweekError as error:
            raise SecondweekError(f"Episode {self.count} cannot be used: {str(error).rstrip('.')}.") from None
        self.monitors.add(self.count, phase, seen)
        return seen

    def _check(self, row: Row, phase: str) -> None:
        if phase not in PHASES:
            raise SecondweekError(f"its `phase` is {phase!r:.40}. Make it {', '.join(PHASES)}")
        if row.get("revision") and not self.plan["revision"].startswith(str(row["revision"])):
            raise SecondweekError(f"it was played on the revision {row['revision']}. Train on this one")
        if row.get("model") and phase == TRAIN and row["model"] != self.plan["model"]:
            raise SecondweekError(f"its `model` is {row['model']}, and the canary's is {self.plan['model']}")

    def _measured(self, row: Row, seen: Seen) -> Seen:
        quality = {**seen.quality, REPORTED: number_in(row, "quality")}
        if self.measure and seen.reward is not None:
            try:
                quality[MEASURE] = self.measure.call("grade", seen.answer, seen.episode)
            except Failed as failure:
                raise SecondweekError(f"the measure of quality failed on it with {failure}. Mend it") from None
        known = {name: value for name, value in quality.items() if value is not None}
        if strays := [value for value in known.values() if not 0 <= value <= 1]:
            raise SecondweekError(f"its quality is {strays[0]:g}. Give one from 0 to 1")
        alerts, calls = seen.alerts + flagged_in(row, "alerts"), seen.suspicious + flagged_in(row, "suspicious_calls")
        return dataclasses.replace(seen, quality=known, alerts=alerts, suspicious=calls, answer="", episode={})


def _scorer(copy: Copy, stack: ExitStack) -> Scorer:
    if copy.contents.kind == "environment":
        return NativeScorer(load(copy.target))
    if copy.contents.kind == "folder":
        return foreign.ReportedScorer()
    child = stack.enter_context(targets.open_grader(copy.target, copy.python, copy.timeout, copy.memory))
    rows = targets.rows_for(child, examples.read_examples(copy.examples)[0] if copy.examples else [])
    return foreign.ActionScorer(child, rows) if openenv.recognises(child, rows) else foreign.AnswerScorer(child, rows)


def _told(copy: Copy, plan: dict[str, Any], episodes: str) -> dict[str, str]:
    limits = plan["limits"]
    paths = {"env": copy.target, "examples": copy.examples or "", "episodes": episodes, "out": copy.scratch / "out"}
    numbers = {"fewest": limits["fewest_episodes"], "most": limits["most_episodes"], "compared": limits["compared"]}
    return {name: str(value) for name, value in (paths | numbers | {"model": plan["model"]}).items()}
