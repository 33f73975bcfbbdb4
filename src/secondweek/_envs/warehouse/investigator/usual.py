"""What is usual for a series, by measures that one bad period does not upset."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import mean, median
from typing import Any, TypeVar

from ..figures import Period

RARE = 0.005  # how often chance may give something, in a whole table, for it to be called a fault
Scored = TypeVar("Scored", bound=tuple[Any, ...])


def spread(history: Sequence[float]) -> float:
    """A standard deviation. The median deviation alone is blind to a series that is mostly flat, with spikes."""
    centre = median(history)
    deviations = sorted(abs(value - centre) for value in history)
    ordinary = deviations[: len(deviations) - max(len(deviations) // 8, len(deviations) > 3)]
    return max(1.48 * median(deviations), (sum(d * d for d in ordinary) / len(ordinary)) ** 0.5)


def surprise(value: float, history: Sequence[float], floor: float) -> float:
    """In standard deviations, with its sign. `floor` is the least that one can be."""
    return (value - median(history)) / max(spread(history), floor, 1e-12)


def span_of(days: Collection[date]) -> Period:
    """The days that a table covers, less stand-ins far from the rest, such as 1900-01-01 and 9999-12-31."""
    stretches: list[list[date]] = []
    for day in sorted(days):
        if not stretches or day - stretches[-1][-1] > timedelta(5 * 365):
            stretches.append([])
        stretches[-1].append(day)
    longest = max(stretches, key=len)
    return Period.covering(longest)


def silences(present: Collection[date], span: Period) -> list[list[date]]:
    """The runs of days that have no rows. Weekdays that are as good as always empty are passed over."""
    days = span.days
    closed = set()
    if len(days) >= 21 and len(present) > 0.4 * len(days):
        for weekday in range(7):
            alike = [day in present for day in days if day.weekday() == weekday]
            closed |= {weekday} if sum(alike) < 0.2 * len(alike) else set()
    runs: list[list[date]] = [[]]
    for day in days:
        if day in present:
            runs += [[]] if runs[-1] else []
        elif day.weekday() not in closed:
            runs[-1].append(day)
    return [run for run in runs if run]


def chance_of_an_empty_day(counts: Collection[float]) -> float:
    """From the days that had rows: as for random arrivals, and less where the days are steadier than that."""
    usual, variance = mean(counts), spread(list(counts)) ** 2
    variance = max(variance, 1.15 * usual) if variance > 0.3 * usual else max(variance, 0.1)
    return math.exp(-min(usual**2 / variance, 700))


def unusual_silences(rows_by_day: Mapping[date, float], span: Period) -> list[list[date]]:
    """Those that neither chance nor the table's rhythm would give, and that are not there every year."""
    runs, days = silences(rows_by_day, span), len(rows_by_day)
    if days < 6:
        return []
    lengths = sorted((len(run) for run in runs), reverse=True) + [0] * days
    longest = lengths[1 + days // 60]  # but for a few, which may be the faults
    empty = sum(min(length, longest) for length in lengths)
    chance = empty / (empty + days)
    if chance < 0.1:
        chance = max(chance_of_an_empty_day(rows_by_day.values()), chance * (len(runs) > 3 + days // 60))
    # A table with a rhythm, such as a load each month, has its longest wait again and again.
    has_rhythm = longest > 3 and lengths[max(days // 7, 5)] >= 0.85 * longest
    unusual = [r for r in runs if days * chance ** len(r) < RARE or (has_rhythm and len(r) + 1 >= 1.5 * (longest + 1))]
    dates = Counter((day.month, day.day) for run in runs for day in run)
    return [run for run in unusual if len(run) > 4 or any(dates[day.month, day.day] < 2 for day in run)]


def arrives_at_random(rows_by_day: Mapping[date, float], span: Period) -> bool:
    """Whether its counts vary as much as chance makes them, both from day to day and from month to month."""
    daily = [rows_by_day.get(day, 0) for day in span.days]
    size = 28 if len(daily) >= 168 else 7
    blocks = [sum(daily[start : start + size]) for start in range(0, len(daily) - size + 1, size)]
    busy = [rows for rows in daily if rows] if median(daily) >= 3 else daily
    return len(blocks) > 2 and spread(busy) ** 2 > 0.45 * mean(busy) and spread(blocks) ** 2 > 0.12 * mean(blocks)


def loads(rows_by_day: dict[date, float]) -> list[date] | None:
    """For a table that is filled in a few large loads, such as one a month: their days. Otherwise None."""
    if len(rows_by_day) < 4:
        return None
    size = median(rows_by_day.values())
    days = sorted(day for day, rows in rows_by_day.items() if rows >= size / 5)
    waits = [later - day for day, later in pairwise(days)]
    is_batched = size >= 3 and waits and sorted(waits)[len(waits) // 5] >= timedelta(6)
    return days if is_batched else None


def first_of_the_best(scored: Sequence[Scored]) -> Scored:
    """Each starts with its score. A country and its one city score alike, and the earlier breakdown is the plainer."""
    best = max(each[0] for each in scored)
    return next(each for each in scored if each[0] >= 0.9 * best)
