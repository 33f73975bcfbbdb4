"""Changes in the size of the amounts, as opposed to their number."""

import math
from dataclasses import dataclass, replace
from datetime import date
from statistics import median

from ..causes import Citation, Conclusion
from ..figures import Period
from ..model import Field
from .probe import Cell, Probe, Segment, Series, spoken
from .usual import first_of_the_best, spread

# Prices and volumes seldom change fivefold overnight, nor all at once twofold. Units and currencies do.
LEAP, COMMON_LEAP = math.log(5), math.log(2)


@dataclass(frozen=True)
class Shift:
    """How far a series' amounts are from their usual size, as a logarithm, and how far they usually stray."""

    size: float
    noise: float
    rows: float

    @property
    def strength(self) -> float:
        return abs(self.size) / self.noise


def scatter(probe: Probe) -> float:
    """Of single amounts."""
    totals = probe.totals(narrowed=False)
    return _scatter([totals[period] for period in probe.history])


def _scatter(cells: list[Cell]) -> float:
    variances = [c.level_squared - c.level**2 for c in cells if c.level is not None and c.level_squared is not None]
    return math.sqrt(max(median(variances or [0]), 0))


def shift(probe: Probe, series: Series, less: dict[Period, float] | None = None) -> Shift | None:
    """`less` is what all segments had in common in each period."""
    levels = {p: level - (less or {}).get(p, 0) for p in probe.periods if (level := series[p].level) is not None}
    now, rows = levels.pop(probe.period, None), series[probe.period].rows
    if now is None or not levels:
        return None
    past = list(levels.values())
    is_steady = len(past) >= max(4, 0.75 * len(probe.history)) and rows >= min(
        median(probe.past(series, "rows")) / 2, 8
    )
    noise = max(spread(past), (0.18 if is_steady else max(1.3 * scatter(probe), 0.18)) / math.sqrt(rows), 0.02)
    # Each period may be a fresh draw of rows, however steady the last few happened to be.
    if probe.is_random or len(past) < 6:
        noise = max(noise, _scatter([series[period] for period in probe.history]) / math.sqrt(rows))
    return Shift(now - median(past), noise, rows)


def shifts(probe: Probe, field: Field, *, narrowed: bool, relative: bool = False) -> dict[Segment, Shift]:
    segments = probe.segments(field, narrowed=narrowed)
    common = _common(probe, list(segments.values())) if relative else None
    found = {name: shift(probe, series, common) for name, series in segments.items()}
    return {name: each for name, each in found.items() if each}


def _common(probe: Probe, segments: list[Series]) -> dict[Period, float]:
    strays: dict[Period, list[float]] = {period: [] for period in probe.periods}
    for series in segments:
        levels = {p: level for p in probe.periods if (level := series[p].level) is not None}
        if past := [level for period, level in levels.items() if period != probe.period]:
            for period, level in levels.items():
                strays[period].append(level - median(past))
    return {period: median(values) for period, values in strays.items() if len(values) >= 3}


def is_common_to_all(probe: Probe, whole: Shift) -> bool:
    """Whether the segments of every dimension moved as the whole did."""
    for field in probe.question.breakdowns:
        each = shifts(probe, field, narrowed=False).values()
        along = sum(s.rows for s in each if abs(s.size - whole.size) <= max(abs(whole.size) / 3, 2 * s.noise))
        if along < 0.75 * sum(s.rows for s in each):
            return False
    return True


def leaping_days(levels: dict[date, tuple[float, float]], asked: Period, noise: float) -> list[date]:
    """Given each day's rows and level: the days of the period whose amounts are of another order of size."""
    others = sorted(
        (day for day in levels if day not in asked), key=lambda day: (day > asked.start, abs(day - asked.start))
    )
    past = [levels[day][1] for day in others[:60]]
    if len(past) < 5:
        return []
    usual, stray = median(past), spread(past)
    gaps = {day: level - usual for day, (_, level) in levels.items() if day in asked}
    days = [day for day, gap in gaps.items() if abs(gap) >= max(LEAP, 3.5 * stray, 3.5 * noise / levels[day][0] ** 0.5)]
    return days if len({gaps[day] > 0 for day in days}) == 1 and sum(levels[day][0] for day in days) >= 2 else []


def unit_change(probe: Probe) -> Conclusion | None:
    measure, totals = probe.figure.measure, probe.totals(narrowed=False)
    if not measure or not (whole := shift(probe, totals)):
        return None
    if in_part := _in_one_segment(probe):
        return in_part
    levels = {day: (c.rows, c.level) for day, c in probe.days.cells.items() if c.level is not None}
    levels = {day: each for day, each in levels.items() if probe.loads is None or day in probe.loads}
    days = leaping_days(levels, probe.period, scatter(probe))
    is_whole = abs(whole.size) >= COMMON_LEAP and whole.strength >= 5 and is_common_to_all(probe, whole)
    if not is_whole and not days:
        return None
    inside = sorted(day for day in levels if day in probe.period)
    if not days or (is_whole and len(days) < len(inside) and abs(whole.size) < LEAP):
        days = _since_the_step(levels, inside, whole.size, totals[probe.period].level or 0)
    figures = (*probe.cite(totals), *probe.cite(totals, "rows"))
    figures += (Citation(f"total {measure} on {days[0]}", probe.days.cells[days[0]].total, probe.days.ref),)
    why = f"The values of {measure} are of another size in every segment, though the rows are as usual."
    return Conclusion(
        "unit_change", probe.table.name, why, figures, measure, None, Period.covering(days), whole.strength
    )


def _since_the_step(levels: dict[date, tuple[float, float]], inside: list[date], size: float, now: float) -> list[date]:
    moved = [day for day in inside if (levels[day][1] - (now - size)) / size > 0.6]
    return [day for day in inside if day >= min(moved or inside)]


def _in_one_segment(probe: Probe) -> Conclusion | None:
    found = []
    for field in probe.question.breakdowns:
        each = shifts(probe, field, narrowed=False)
        for name, one in (leap for leap in each.items() if abs(leap[1].size) >= LEAP):
            rest = [other for other_name, other in each.items() if other_name != name]
            rest_moved = abs(sum(s.rows * s.size for s in rest)) / max(sum(s.rows for s in rest), 1)
            steadier = max(one, shifts(probe, field, narrowed=False, relative=True)[name], key=lambda s: s.strength)
            if rest and is_leap(replace(one, noise=steadier.noise), scatter(probe)) and rest_moved < abs(one.size) / 4:
                found.append((one.rows * abs(one.size), one.strength, field, name))
    if not found:
        return None
    _, strength, field, name = first_of_the_best(found)
    series = probe.segments(field, narrowed=False)[name]
    figures = probe.cite(series, "total", spoken(name)) + probe.cite(series, "rows", spoken(name))
    why = f"The values of {probe.figure.measure} are of another size where {field} is {spoken(name)}, and nowhere else."
    return Conclusion(
        "unit_change", probe.table.name, why, figures, probe.figure.measure, name, strength=strength, by=field
    )


def is_leap(one: Shift, of_single_amounts: float) -> bool:
    """A small account can jump a hundredfold for real. So its past must be steady, or the leap unheard of."""
    if abs(one.size) >= math.log(20):
        return one.strength >= 10 or (one.strength >= 3 and abs(one.size) >= 3 * of_single_amounts)
    return abs(one.size) >= LEAP and one.strength >= 10 and one.rows >= 10
