"""With no fault in the data: whether the figure really moved, and whether the data can say why."""

import math
from statistics import median

from ..causes import UNSETTLED, Conclusion
from ..model import Field
from .levels import is_common_to_all, shift, shifts
from .probe import Probe, Segment, Series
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


def _values(probe: Probe, series: Series) -> tuple[float, list[float]]:
    """The figure for the period, and for the others."""
    if probe.figure.aggregate != "avg":
        return probe.rate(series, probe.period), probe.past(series)
    means = {p: series[p].total / series[p].rows for p in probe.periods if series[p].rows}
    past = [mean for period, mean in means.items() if period != probe.period] or [0.0]
    return means.get(probe.period, median(past)), past


def movement(probe: Probe, series: Series) -> tuple[float, float]:
    """The change from the usual, and its strength. Few rows cannot be as steady as their past may look."""
    now, past = _values(probe, series)
    rows, totals = max(median(probe.past(series, "rows")), 1), probe.totals()
    a_row = abs(median(probe.past(totals))) / max(median(probe.past(totals, "rows")), 1)
    usual = max(abs(median(past)), a_row if probe.figure.aggregate != "avg" else 0)
    floor = usual * max(min(0.5 / math.sqrt(rows), 0.5 if rows < 3 else 0.12), 0.01)
    return now - median(past), surprise(now, past, floor)


def mix_shift(probe: Probe) -> Conclusion | None:
    """Segments kept their own averages, and changed their shares."""
    totals = probe.totals()
    rows, usual_rows = totals[probe.period].rows, median(probe.past(totals, "rows"))
    is_average = probe.figure.aggregate == "avg"
    if not probe.figure.measure or not rows or not (is_average or abs(rows - usual_rows) <= 0.2 * usual_rows):
        return None
    means = [totals[p].total / totals[p].rows for p in probe.history if totals[p].rows]
    change = totals[probe.period].total / rows - median(means or [0])
    if not means or abs(surprise(change + median(means), means, 0.03 * abs(median(means)))) < MOVED:
        return None
    found = [each for field in probe.question.breakdowns if (each := _mix_in(probe, field, change))]
    if not found:
        return None
    _, strength, field, gainer, loser = max(found, key=lambda each: each[0])
    segments = probe.segments(field)
    figures = probe.cite(segments[gainer], "rows", str(gainer)) + probe.cite(segments[loser], "rows", str(loser))
    why = f"Rows have moved from {loser} to {gainer}, whose amounts differ. Within each, amounts are as they were."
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
    if strength < MOVED or not is_exchange or not 0.6 <= effect / change <= 1.6:
        return None
    return min(effect / change, change / effect) - 0.002 * len(segments), strength, field, gainer, loser


def segment_change(probe: Probe) -> Conclusion | None:
    only = probe.figure.only
    fields = [f for f in probe.question.breakdowns if not only or (f != only[0] and not _the_rest_moved_too(probe))]
    found = [each for field in fields for each in _movers(probe, field, True)]
    if only and not found:
        found = [each for each in _movers(probe, only[0], False) if each[3] == only[1]]
    if not found:
        return None
    _, strength, field, name, series = max(found, key=lambda each: each[0])
    figures = probe.cite(series, "total", str(name))
    figures += probe.cite(series, "rows", str(name)) * bool(probe.figure.measure) + probe.cite(probe.totals())
    why = f"{name} changed, and the other values of {field.column} did not. Its rows show no fault."
    return Conclusion("segment_change", field.table, why, figures, field.column, name, strength=strength)


def _the_rest_moved_too(probe: Probe) -> bool:
    """Whether the rows outside the figure's own segment rose or fell with it. Then no part of it is the cause."""
    own, whole = probe.totals(), probe.totals(narrowed=False)
    own_usual, usual = median(probe.past(own, "rows")), median(probe.past(whole, "rows"))
    if not 0 < own_usual < usual:
        return False
    own_change = own[probe.period].rows / own_usual - 1
    rest_change = (whole[probe.period].rows - own[probe.period].rows) / (usual - own_usual) - 1
    return abs(own_change) > 0.2 and rest_change / own_change > 0.5


def _movers(probe: Probe, field: Field, narrowed: bool) -> list[tuple[float, float, Field, Segment, Series]]:
    """Segments that moved while the rest stood still, each with a score by which to choose among them."""
    segments, totals = probe.segments(field, narrowed=narrowed), probe.totals(narrowed=narrowed)
    change, overall = movement(probe, totals)
    usual = median(_values(probe, totals)[1])
    rows, usual_rows = max(totals[probe.period].rows, 1), max(median(probe.past(totals, "rows")), 1)
    sizes = shifts(probe, field, narrowed=narrowed, relative=True) if probe.figure.measure else {}
    found = []
    for name, series in segments.items() if len(segments) > 1 else ():
        own, strength = movement(probe, series)
        own_usual = median(_values(probe, series)[1])
        if probe.figure.aggregate == "avg":
            weight = series[probe.period].rows / rows
            own, own_usual = own * weight, own_usual * weight
        share = own / change if change else 0
        # The rest's change, in proportion to its size, against the segment's.
        is_alone = abs(change - own) * abs(own_usual) <= 0.35 * abs(own) * abs(usual - own_usual)
        if is_alone and share >= 0.6 and abs(strength) >= (4 if abs(overall) >= MOVED else 5.5):
            found.append((abs(strength) * min(share, 1 / share) ** 3, abs(strength), field, name, series))
        size = sizes.get(name)
        if size and size.strength >= 5 and abs(size.size) >= 0.15 and size.rows >= max(3, 0.04 * usual_rows):
            found.append((size.strength * min(1, 5 * size.rows / rows), size.strength, field, name, series))
    return found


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
