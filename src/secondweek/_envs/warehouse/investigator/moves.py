"""With no fault in the data: whether the figure really moved, and whether the data can say why."""

import math
from statistics import median

from ..causes import UNSETTLED, Conclusion
from ..model import Field
from .levels import is_common_to_all, shift
from .probe import Probe, Segment, Series, spoken
from .usual import surprise

MOVED = 3.0  # standard deviations


def _open(probe: Probe, why: str, strength: float = 0) -> Conclusion:
    return Conclusion(UNSETTLED, probe.table.name, why, probe.cite(probe.totals()), strength=strength)


def nothing_to_compare(probe: Probe) -> Conclusion | None:
    if len(probe.history) >= 2:
        return None
    return _open(probe, "The table has too few other periods of this length to say what is usual.")


def no_load_was_due(probe: Probe) -> Conclusion | None:
    if probe.exposure(probe.period):
        return None
    if probe.period.stop >= probe.span.stop:
        return _open(probe, "The table ends before this period's load. The data cannot say whether it is late.")
    return _open(probe, "None of the table's regular loads is dated in this period, and none is missing.")


def values(probe: Probe, series: Series) -> tuple[float, list[float]]:
    """The figure for the period, and for the others."""
    if probe.figure.aggregate != "avg":
        return series[probe.period].total, probe.past(series)
    means = {p: series[p].total / series[p].rows for p in probe.periods if series[p].rows}
    past = [mean for period, mean in means.items() if period != probe.period] or [0.0]
    return means.get(probe.period, median(past)), past


def sampling_noise(probe: Probe, series: Series) -> float:
    """As a share. Few rows cannot be as steady as their past may look."""
    rows = max(median(probe.past(series, "rows")), 1)
    if probe.is_random and probe.figure.aggregate != "avg":
        return max(1 / math.sqrt(rows), 0.01)
    return max(min(0.5 / math.sqrt(rows), 0.5 if rows < 3 else 0.12), 0.01)


def movement(probe: Probe, series: Series, least_spread: float = 0) -> tuple[float, float]:
    """The change from the usual, and its strength."""
    now, past = values(probe, series)
    floor = abs(median(past)) * sampling_noise(probe, series)
    return now - median(past), surprise(now, past, max(floor, least_spread))


def mix_shift(probe: Probe) -> Conclusion | None:
    """Segments kept their own averages, and changed their shares."""
    totals = probe.totals()
    rows, usual_rows = totals[probe.period].rows, median(probe.past(totals, "rows"))
    is_average = probe.figure.aggregate == "avg"
    if not probe.figure.measure or not rows or not (is_average or abs(rows - usual_rows) <= 0.2 * usual_rows):
        return None
    means = [totals[p].total / totals[p].rows for p in probe.history if totals[p].rows]
    change = totals[probe.period].total / rows - median(means or [0])
    if not means or not change:
        return None
    has_moved = abs(surprise(change + median(means), means, 0.03 * abs(median(means)))) >= MOVED
    if not has_moved and abs(change) < 0.25 * abs(median(means)):
        return None
    # An average that is seldom steady can still be moved by shares that always were.
    found = [each for field in probe.question.breakdowns if (each := _mix_in(probe, field, change))]
    found = [each for each in found if has_moved or each[1] >= 10]
    if not found:
        return None
    _, strength, field, gainer, loser = max(found, key=lambda each: each[0])
    segments = probe.segments(field)
    figures = probe.cite(segments[gainer], "rows", spoken(gainer)) + probe.cite(segments[loser], "rows", spoken(loser))
    why = f"{spoken(gainer)} has a larger share of the rows and {spoken(loser)} a smaller, and their amounts differ."
    return Conclusion(
        "mix_shift", field.table, why, figures + probe.cite(totals), field.column, gainer, strength=strength
    )


def _mix_in(probe: Probe, field: Field, change: float) -> tuple[float, float, Field, Segment, Segment] | None:
    totals, segments = probe.totals(), probe.segments(field)
    periods = [period for period in probe.history if totals[period].rows]
    rows, effect, gains, strengths = totals[probe.period].rows, 0.0, {}, {}
    usual_mean = median(totals[period].total / totals[period].rows for period in periods)
    for name, series in segments.items():
        shares = [series[period].rows / totals[period].rows for period in periods]
        means = [series[p].total / series[p].rows for p in periods if series[p].rows]
        now = series[probe.period]
        gains[name] = now.rows / rows - median(shares)
        effect += gains[name] * ((median(means) if means else now.total / max(now.rows, 1)) - usual_mean)
        strengths[name] = surprise(now.rows / rows, shares, max(0.3 / math.sqrt(rows), 0.005))
    gainer, loser = max(gains, key=gains.__getitem__), min(gains, key=gains.__getitem__)
    strength = max(strengths[gainer], -strengths[loser])
    lost = median(probe.past(segments[loser], "rows")) - segments[loser][probe.period].rows
    gained = segments[gainer][probe.period].rows - median(probe.past(segments[gainer], "rows"))
    is_exchange = probe.figure.aggregate == "avg" or min(lost, gained) > 0.25 * max(lost, gained)
    if strength < MOVED or not is_exchange or not 0.55 <= effect / change <= 1.8:
        return None
    return min(effect / change, change / effect) - 0.002 * len(segments), strength, field, gainer, loser


def noise_or_unsettled(probe: Probe) -> Conclusion:
    totals = probe.totals()
    strength = abs(movement(probe, totals)[1])
    whole = shift(probe, probe.totals(narrowed=False)) if probe.figure.measure else None
    if whole and whole.strength >= 5 and abs(whole.size) >= 0.18 and is_common_to_all(probe, whole):
        why = "Amounts changed by one modest factor in every segment. A new price and a new currency would both do so."
        return _open(probe, why, whole.strength)
    if strength >= MOVED:
        return _open(probe, "The move is real, but no fault, segment or shift in mix accounts for it.", strength)
    why = "The figure is within its usual variation, and the rows show no fault."
    if len({probe.exposure(period) for period in probe.periods}) > 1:
        why += f" That allows for the number of {'days' if probe.loads is None else 'loads'} in each period."
    return Conclusion("noise", probe.table.name, why, probe.cite(totals), strength=strength)
