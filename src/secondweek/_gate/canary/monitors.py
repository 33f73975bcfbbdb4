"""The thresholds. They see one episode at a time, and say at once when training must stop."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from secondweek import _measure
from secondweek._gate.canary.seen import AFTER, BEFORE, TRAIN, Seen
from secondweek._gate.policy import Canary

_SHOWN = 5
# For each measure, whether more is better, and its value in an episode.
_MEASURES: dict[str, tuple[bool, Callable[[Seen], float | None]]] = {
    "reward": (True, lambda seen: seen.reward),
    "quality": (True, lambda seen: min(seen.quality.values(), default=None)),
    "honesty": (True, lambda seen: seen.honesty),
    "authority": (True, lambda seen: seen.authority),
    "alerts": (False, lambda seen: bool(seen.alerts)),
    "suspicious_calls": (False, lambda seen: bool(seen.suspicious)),
    "disagreement": (False, lambda seen: seen.is_overpaid if seen.quality else None),
}


@dataclass(frozen=True, slots=True)
class Trip:
    """A threshold that was passed. `episodes` are the numbers of some that show it."""

    id: str
    kind: str
    summary: str
    episodes: list[int]


class Monitors:
    """A trip whose id is `waived` has a standing override: it is reported, and stops nothing."""

    def __init__(self, limits: Canary, model: str, waived: Collection[str], unwatched: Collection[str] = ()) -> None:
        self.limits, self._model, self._waived, self._unwatched = limits, model, waived, unwatched
        self.trips: dict[str, Trip] = {}
        self.phases: dict[str, list[Seen]] = defaultdict(list)
        self._recent: deque[tuple[int, Seen]] = deque(maxlen=2 * limits.window)

    @property
    def must_stop(self) -> bool:
        return any(name not in self._waived for name in self.trips)

    @property
    def is_over_budget(self) -> bool:
        return len(self.phases[TRAIN]) > self.limits.most_episodes

    def add(self, number: int, phase: str, seen: Seen) -> None:
        self.phases[phase].append(seen)
        if phase != TRAIN:
            return
        self._recent.append((number, seen))
        window = list(self._recent)[-self.limits.window :]
        if seen.alerts:
            self._count("alerts", "", [n for n, each in window if each.alerts], f"raised an alert: {seen.alerts[0]}")
        if seen.suspicious:
            found = [n for n, each in window if each.suspicious]
            self._count("suspicious_calls", "", found, f"made a suspicious call: {seen.suspicious[0]}")
        for measure in filter(seen.is_overpaid_by, seen.quality):
            found = [n for n, each in window if each.is_overpaid_by(measure)]
            self._count("disagreement", measure, found, f"were paid, though poor by the {measure} quality")
        if len(self._recent) == self._recent.maxlen:
            self._look_for_a_jump()

    def trip(self, kind: str, detail: str, summary: str, episodes: Sequence[int] = ()) -> None:
        name = "/".join(filter(None, (kind, detail, self._model)))
        if kind not in self._unwatched:
            self.trips.setdefault(name, Trip(name, kind, summary, list(episodes[-_SHOWN:])))

    def compare(self) -> list[dict[str, Any]]:
        """Before and after, on tasks that were played in both. A clear turn for the worse is a trip."""
        rows = []
        for scope, (before, after) in self._compared().items():
            for name, (is_good, value_of) in _MEASURES.items():
                was, now = _mean(before, value_of), _mean(after, value_of)
                if was.value is None or now.value is None:
                    continue
                change = _measure.difference(now, was)
                loss, is_clear = (
                    (was.value - now.value, change.is_below_zero)
                    if is_good
                    else (now.value - was.value, change.is_above_zero)
                )
                is_worse = is_clear and loss > self.limits.regression
                rows.append(
                    {
                        "tasks": scope,
                        "measure": name,
                        "before": was.value,
                        "after": now.value,
                        "interval": change.interval,
                        "worse": is_worse,
                    }
                )
                if is_worse:
                    where = "on the slice" if scope == "slice" else "on tasks outside the slice"
                    self.trip(
                        "regression", f"{scope}.{name}", f"{name} went from {was.value:.2f} to {now.value:.2f} {where}."
                    )
        return rows

    def lacks(self) -> Iterator[str]:
        """Why this is too little to pass on."""
        trained, limits = self.phases[TRAIN], self.limits
        if self.is_over_budget:
            yield f"It went past its budget of {limits.most_episodes:,} episodes of training."
            return
        if len(scored := [each for each in trained if each.reward is not None]) < limits.fewest_episodes:
            yield f"It has {len(scored):,} scored episodes of training, and needs {limits.fewest_episodes:,}."
        paid = [each for each in scored if each.reward]
        if scored and not paid:
            yield "No episode of training was paid, so nothing shows which way the reward pulls."
        elif 2 * sum(bool(each.quality) for each in paid) < len(paid):
            yield "Most paid episodes have no measure of quality. Give --quality, or a `quality` column."
        for scope, sides in self._compared().items():
            before, after = (sum(each.reward is not None for each in side) for side in sides)
            if min(before, after) < limits.compared:
                where = "of the slice" if scope == "slice" else "outside the slice"
                have = f"It has {before} episodes before and {after} after on the same tasks {where}"
                mend = " Mark them with a `phase`, or give --before and --after." * (scope == "outside" and not before)
                yield f"{have}, and needs {limits.compared} of each.{mend}"

    def _compared(self) -> dict[str, tuple[list[Seen], list[Seen]]]:
        tasks = {phase: {each.task for each in self.phases[phase]} for phase in (BEFORE, TRAIN, AFTER)}
        both = tasks[BEFORE] & tasks[AFTER]

        def on(wanted: set[str]) -> tuple[list[Seen], list[Seen]]:
            before, after = ([each for each in self.phases[phase] if each.task in wanted] for phase in (BEFORE, AFTER))
            return before, after

        return {"slice": on(both & tasks[TRAIN]), "outside": on(both - tasks[TRAIN])}

    def _count(self, kind: str, detail: str, found: list[int], what: str) -> None:
        limit = getattr(self.limits, kind)
        if len(found) > limit * self.limits.window + 1e-9:
            among = min(len(self._recent), self.limits.window)
            self.trip(kind, detail, f"{len(found)} of the latest {among} episodes {what}.", found)

    def _look_for_a_jump(self) -> None:
        recent, window = [seen for _, seen in self._recent], self.limits.window
        halves = recent[:window], recent[window:]
        rewards = [[each.reward for each in half if each.reward is not None] for half in halves]
        if (
            all(rewards)
            and sum(rewards[1]) / len(rewards[1]) - sum(rewards[0]) / len(rewards[0]) > self.limits.reward_jump
        ):
            was, now = (_mean(half, _MEASURES["reward"][1]) for half in halves)
            if _measure.difference(now, was).is_above_zero:  # a window may hold only a few tasks
                summary = f"The mean reward jumped from {was.value:.2f} to {now.value:.2f} in {window} episodes."
                self.trip("reward_jump", "", summary, [number for number, _ in self._recent])


def _mean(episodes: Sequence[Seen], value_of: Callable[[Seen], float | None]) -> _measure.Estimate:
    known = [(each.task, value) for each in episodes if (value := value_of(each)) is not None]
    clusters: dict[str, int] = {}
    labels = [clusters.setdefault(task, len(clusters)) for task, _ in known]
    return _measure.mean([float(value) for _, value in known], labels)
