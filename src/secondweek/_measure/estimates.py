"""Means with 95% intervals, for values that come in clusters.

A cluster is a whole number that labels values which are not independent: the tries and twins of one pair.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
TAIL = 0.025
_DIGITS = 12  # so that no figure depends on the order of a sum


@dataclass(frozen=True, slots=True)
class Estimate:
    """`value` is None where there was nothing to measure, and `interval` where there was too little."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    n: int = 0  # how many values: episodes or tasks, as the figure says
    clusters: int = 0  # how many independent groups they came in
    void: int = 0  # episodes left out

    @property
    def is_above_zero(self) -> bool:
        return self.interval is not None and self.interval[0] > 0

    @property
    def is_below_zero(self) -> bool:
        return self.interval is not None and self.interval[1] < 0


def mean(values: ArrayLike, clusters: ArrayLike, *, within: tuple[float, float] = (0, 1), void: int = 0) -> Estimate:
    """The mean of values that lie `within` known limits. A NaN is left out.

    For one 0 or 1 in each cluster, the interval is exactly Clopper and Pearson's.
    """
    sums, sizes = _by_cluster(values, clusters)
    if not len(sizes):
        return Estimate(void=void)
    floor, ceiling = within
    shares = (sums / sizes - floor) / (ceiling - floor)
    if shares.min() < -1e-9 or shares.max() > 1 + 1e-9:
        raise ValueError(f"The values are not within {within}.")
    low, high = (floor + (ceiling - floor) * end for end in (_lower(shares, sizes), 1 - _lower(1 - shares, sizes)))
    return _estimate(sums.sum() / sizes.sum(), (low, high), sizes, void)


def paired_difference(
    before: ArrayLike, after: ArrayLike, clusters: ArrayLike, *, span: float = 1, void: int = 0
) -> Estimate:
    """After less before, where both are known. `span` is the most by which two values can differ."""
    return mean(np.asarray(after, float) - np.asarray(before, float), clusters, within=(-span, span), void=void)


def difference(first: Estimate, second: Estimate) -> Estimate:
    """The first less the second, for estimates from separate samples. Their margins add in quadrature."""
    counts = (first.n + second.n, first.clusters + second.clusters, first.void + second.void)
    if first.value is None or second.value is None or first.interval is None or second.interval is None:
        return Estimate(None, None, *counts)
    value = first.value - second.value
    below = math.hypot(first.value - first.interval[0], second.interval[1] - second.value)
    above = math.hypot(first.interval[1] - first.value, second.value - second.interval[0])
    return Estimate(_tidy(value), (_tidy(value - below), _tidy(value + above)), *counts)


def cost_of_success(costs: ArrayLike, successes: ArrayLike, clusters: ArrayLike, *, void: int = 0) -> Estimate:
    """All that was spent, on failures too, over the number of successes. None if either is zero."""
    spent, sizes = _by_cluster(costs, clusters)
    won, _ = _by_cluster(successes, clusters)
    if spent.sum() <= 0 or not won.sum():
        return Estimate(None, None, int(sizes.sum()), len(sizes), void)
    value, rate, count = spent.sum() / won.sum(), mean(successes, clusters), len(sizes)
    assert rate.value and rate.interval
    if count < 2 or not rate.interval[0]:
        return _estimate(value, None, sizes, void)
    # On a log scale: a t interval for the cost of an episode, joined to the interval of the success rate.
    cost_errors, win_errors = (total / total.sum() - sizes / sizes.sum() for total in (spent, won))
    cost_spread, win_spread = np.linalg.norm(cost_errors), np.linalg.norm(win_errors)
    of_cost = special.stdtrit(count - 1, 1 - TAIL) * cost_spread * math.sqrt(count / (count - 1))
    # Costly failures widen it. The opposite would narrow it, but is not trusted from a small sample.
    together = max(0, -float(cost_errors @ win_errors) / (cost_spread * win_spread or 1))
    above, below = (
        math.sqrt(of_cost**2 + of_rate**2 + 2 * together * of_cost * of_rate)
        for of_rate in (abs(math.log(end / rate.value)) for end in rate.interval)
    )
    return _estimate(value, (value * math.exp(-below), value * math.exp(above)), sizes, void)


def _lower(shares: Floats, sizes: Floats) -> float:
    """Allows for one more cluster, at the worst value, so that it holds when all that was seen is alike.

    This is the low quantile of a mean under random Dirichlet weights, from the beta with the same two moments.
    """
    shares, sizes = np.append(shares, 0.0), np.append(sizes, sizes @ sizes / sizes.sum())
    weights = sizes / sizes.sum()
    centre = float(weights @ shares)
    if centre < 1e-12:
        return 0.0
    variance = float(weights**2 @ (shares - centre) ** 2 / (1 + weights @ weights))
    strength = centre * (1 - centre) / variance - 1
    return float(special.betaincinv(centre * strength, (1 - centre) * strength, TAIL))


def _by_cluster(values: ArrayLike, clusters: ArrayLike) -> tuple[Floats, Floats]:
    """The sum and the count of each cluster that has a value."""
    numbers = np.asarray(values, float)
    known = ~np.isnan(numbers)
    labels = np.asarray(clusters, np.intp)[known]
    sizes = np.bincount(labels).astype(float)
    return np.bincount(labels, numbers[known]).astype(float)[sizes > 0], sizes[sizes > 0]


def _estimate(value: float, interval: tuple[float, float] | None, sizes: Floats, void: int) -> Estimate:
    ends = (_tidy(interval[0]), _tidy(interval[1])) if interval else None
    return Estimate(_tidy(value), ends, int(sizes.sum()), len(sizes), void)


def _tidy(value: float) -> float:
    return round(float(value), _DIGITS) + 0.0  # and never -0.0
