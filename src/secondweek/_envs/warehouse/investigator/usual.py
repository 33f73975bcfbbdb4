"""What is usual for a series, by measures that one bad period does not upset."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import Any, TypeVar

from ..figures import Period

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


def unusual_silences(present: Collection[date], span: Period) -> list[list[date]]:
    """Those well beyond what the table's rhythm allows: every day, most days, or once a month."""
    runs = silences(present, span)
    waits = sorted([len(run) + 1 for run in runs] + [1] * max(len(present) - len(runs), 0))
    if len(waits) < 6:
        return []
    usual = waits[int(0.93 * (len(waits) - 1))]
    is_regular = sum(wait >= 0.8 * usual for wait in waits) >= 0.08 * len(waits) and usual > 5
    limit = 2 if usual == 1 else 1.6 * usual if is_regular else 3.5 * usual
    return [run for run in runs if len(run) + 1 >= limit]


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
