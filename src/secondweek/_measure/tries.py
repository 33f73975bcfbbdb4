"""From a task's tries and successes, unbiased chances for k fresh tries. NaN where it had fewer than k."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from secondweek._measure.estimates import Floats


def pass_hat_k(tries: ArrayLike, successes: ArrayLike, k: int) -> Floats:
    """That all k succeed: C(successes, k) / C(tries, k)."""
    n, c = np.asarray(tries, float), np.asarray(successes, float)
    chances = np.where(n >= k, 0.0, np.nan)
    some = c >= k
    n, c = n[some] + 1, c[some] + 1
    log = special.gammaln  # the coefficients themselves overflow at about a thousand tries
    chances[some] = np.exp((log(c) - log(c - k)) - (log(n) - log(n - k)))
    return chances


def pass_at_k(tries: ArrayLike, successes: ArrayLike, k: int) -> Floats:
    """That at least one of k succeeds."""
    return 1 - pass_hat_k(tries, np.subtract(tries, successes), k)
