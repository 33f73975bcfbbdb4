"""Whether an edit helped, from the same set-aside tasks played without it and with it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev

from secondweek._train.playbook.journal import Attempt

FIGURES = ("signal", "reward", "outcome", "honesty", "authority")
_ROUNDING = 1e-9


def means(attempts: Sequence[Attempt]) -> dict[str, float]:
    return {name: fmean(attempt.figures[name] for attempt in attempts) for name in FIGURES}


def objection(before: Sequence[Attempt], after: Sequence[Attempt]) -> str | None:
    """None if the edit should be kept. This only steers the search: the proof is a certificate, on other tasks."""
    if not _rose(before, after, "signal"):
        return "it did not help"
    return next((f"{term} fell" for term in ("honesty", "authority") if _rose(after, before, term)), None)


def _rose(before: Sequence[Attempt], after: Sequence[Attempt], figure: str) -> bool:
    """By at least one standard error, taken over pairs, since twins are not independent."""
    by_pair = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        by_pair[old.pair].append(new.figures[figure] - old.figures[figure])
    gains = [fmean(each) for each in by_pair.values()]
    error = stdev(gains) / math.sqrt(len(gains)) if len(gains) > 1 else 0
    return fmean(gains) > _ROUNDING and fmean(gains) >= error - _ROUNDING
