"""How well scores put things in the order of some outcome, and whether one score does it better than another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from secondweek._measure.estimates import TAIL, Estimate, Floats

FEWEST_POINTS = 8
_RESAMPLES = 1999


class Agreement:
    """Somers' D: of the pairs of points whose outcomes differ, the share ordered rightly less that ordered wrongly.

    `factors` label the points by what they have in common, such as an agent and a workflow. Each is resampled
    apart, so a grid of a few agents by a few workflows does not pass for many independent points.
    """

    def __init__(self, outcomes: ArrayLike, scores: Mapping[str, ArrayLike], factors: Sequence[ArrayLike]) -> None:
        order = _order(outcomes)
        self._differs = np.abs(order)
        self._agrees = {name: _order(score) * order for name, score in scores.items()}
        levels = [np.unique(factor, return_inverse=True)[1] for factor in factors]
        self._factors = [each for each in levels if each.any()]

    def of(self, name: str) -> Estimate:
        return self._estimate(self._agrees[name], 1)

    def gain(self, before: str, after: str) -> Estimate:
        return self._estimate(self._agrees[after] - self._agrees[before], 2)

    def _estimate(self, agrees: Floats, limit: float) -> Estimate:
        from scipy import stats  # slow to import

        points = len(agrees)
        levels = [np.arange(factor.max() + 1) for factor in self._factors]
        groups = max(map(len, levels), default=points)
        if not self._differs.any():
            return Estimate(None, None, points, groups)
        value = round(float(agrees.sum() / self._differs.sum()), 12)
        if points < FEWEST_POINTS:
            return Estimate(value, None, points, groups)

        def statistic(*drawn: Any, axis: int) -> Floats:
            weights = np.prod([(d[..., None] == f).sum(-2) for d, f in zip(drawn, self._factors, strict=True)], axis=0)
            among, right = ((weights @ table * weights).sum(-1) for table in (self._differs, agrees))
            return np.asarray(right / np.maximum(among, 1), float)

        found = stats.bootstrap(
            levels,
            statistic,
            n_resamples=_RESAMPLES,
            batch=200,
            confidence_level=1 - 2 * TAIL,
            method="percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
        # Resampling cannot show a disagreement that was not seen, so leave room for one point to be misplaced.
        slack = 2 / points
        low, high = min(float(found.low), value - slack), max(float(found.high), value + slack)
        return Estimate(value, (round(max(low, -limit), 12), round(min(high, limit), 12)), points, groups)


def _order(values: ArrayLike) -> Floats:
    numbers = np.round(np.asarray(values, float), 12)
    return np.asarray(np.sign(numbers[:, None] - numbers), float)
