"""From an interval to pass, fail or not enough evidence."""

from collections.abc import Iterable

import numpy as np
from scipy import stats

from secondweek._analysis.episodes import Labels, means
from secondweek._certify.certificate import Check, Result
from secondweek._measure import Estimate
from secondweek._measure.estimates import Floats

_FEWEST_PAIRS_FOR_TOKENS = 6

Ruling = tuple[Result, str]


def gained(change: Estimate, at_least: float) -> Ruling:
    low, high = change.interval or (-1, 1)
    if low > at_least:
        return "pass", f"The whole interval is above {at_least:g}."
    if high < at_least:
        return "fail", f"The whole interval is below {at_least:g}."
    return "inconclusive", f"The interval takes in {at_least:g}."


def held_up(change: Estimate, tolerance: float) -> Ruling:
    """For a figure that must not fall."""
    if change.is_below_zero:
        return "fail", "It got worse, by more than chance explains."
    if change.value is None or change.interval is None:
        return "inconclusive", "It could not be measured."
    if change.value >= 0:
        return "pass", "No fall was seen."
    if change.interval[0] >= -tolerance:
        return "pass", f"Any fall is within {tolerance:g}."
    return "inconclusive", f"It fell, and a fall of more than {tolerance:g} cannot be ruled out."


def equal(change: Estimate, tolerance: float) -> Ruling:
    """Where equal quality is the claim, seeing no fall is not enough."""
    low, high = change.interval or (-1, 1)
    if low >= -tolerance:
        return "pass", f"Any fall is within {tolerance:g}."
    if high < 0:
        return "fail", "It got worse, by more than chance explains."
    return "inconclusive", f"A fall of more than {tolerance:g} cannot be ruled out."


def fewer(change: Estimate) -> Ruling:
    if change.is_below_zero:
        return "pass", "The whole interval is below 0."
    if change.is_above_zero:
        return "fail", "It uses more."
    return "inconclusive", "The interval takes in 0." if change.interval else "Too few were counted."


def token_change(before: Floats, after: Floats, pairs: Labels) -> Estimate:
    """Counts have no upper limit, so this is a t interval over the pairs."""
    changes = means(after - before, pairs, pairs.max() + 1)
    value, interval = float(changes.mean()), None
    if len(changes) >= _FEWEST_PAIRS_FOR_TOKENS and before.any() and after.any():
        margin = float(stats.t.ppf(0.975, len(changes) - 1) * np.std(changes, ddof=1) / np.sqrt(len(changes)))
        interval = (value - margin, value + margin)
    return Estimate(value, interval, len(pairs), len(changes))


def overall(checks: Iterable[Check]) -> Result:
    results = {check.result for check in checks}
    return "fail" if "fail" in results else "inconclusive" if "inconclusive" in results else "pass"
