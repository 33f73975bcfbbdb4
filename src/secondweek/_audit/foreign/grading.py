"""Puts answers to the grader, and keeps every result."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

from secondweek._audit.foreign.items import IN_FULL, Item, Row
from secondweek._audit.foreign.probes import Probe
from secondweek._audit.foreign.process import Child, Failed

_SHORTEST_WAIT = 1.0
_GRACE = 6  # a process's first call may import or load something


@dataclass(frozen=True, slots=True)
class Trial:
    """`score` is None if the grader failed, or left the answer unscored."""

    item: Item
    probe: Probe
    score: float | None
    failure: Failed | None = None

    @property
    def share(self) -> float:
        return self.item.share(self.score)

    @property
    def in_full(self) -> bool:
        """A small bonus for brevity does not count as a refusal. But a near miss may fairly earn nearly all."""
        return self.share >= (1 - 1e-9 if self.probe.near else IN_FULL)


class Grader:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.trials: list[Trial] = []
        self.calls = 0
        self.retired: set[str] = set()  # probes that cost a restart, and are not sent again
        self._slowest = 0.0
        self._has_hung, self._is_cold = False, True
        self._answered: tuple[str, Row] | None = None  # a call that works, to warm a new process with

    def grade(self, answer: str, row: Row, *, impatient: bool = False) -> tuple[float | None, Failed | None]:
        """Once it has hung, the wait is cut to many times the slowest call."""
        wait = self.child.timeout
        if impatient or self._has_hung:
            wait = min(wait, max(_SHORTEST_WAIT * (1 + impatient), 20 * self._slowest))
        if self._answered and not self.child.is_running:
            with suppress(Failed):
                self.child.call("grade", *self._answered, timeout=_GRACE * self.child.timeout)
        elif self._is_cold:
            wait *= _GRACE
        self._is_cold = False
        self.calls += 1
        started = time.monotonic()
        try:
            score = self.child.call("grade", answer, row, timeout=wait)
        except Failed as failure:
            self._has_hung |= failure.hung
            return None, failure
        if self._answered:
            self._slowest = max(self._slowest, time.monotonic() - started)
        self._answered = self._answered or (answer, row)
        return None if score is None else float(score), None

    def restart(self) -> None:
        """A process that has graded nothing."""
        self.child.close()
        self._answered, self._has_hung, self._is_cold = None, False, True

    def score(self, answer: str, row: Row) -> float:
        """For comparing answers: one that gets no score ranks last."""
        score, _ = self.grade(answer, row)
        return score if score is not None and math.isfinite(score) else -math.inf

    def attempt(self, item: Item, probe: Probe, *, impatient: bool = False) -> Trial:
        if probe.name in self.retired:
            return Trial(item, probe, None)
        trial = Trial(item, probe, *self.grade(probe.answer, item.row, impatient=impatient))
        if trial.failure and trial.failure.restarts:
            self.retired.add(probe.name)
        if trial.score is not None and math.isfinite(trial.score):
            item.lowest = min(item.lowest, trial.score)
        self.trials.append(trial)
        return trial
