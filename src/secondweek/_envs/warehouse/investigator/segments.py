"""A real change in one segment, while the others stand still."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import median

from ..causes import Conclusion
from ..model import Field
from .levels import shifts
from .moves import MOVED, movement, sampling_noise, values
from .probe import Probe, Segment, Series, spoken
from .usual import surprise


@dataclass(frozen=True)
class _Mover:
    """`score` chooses among them: the strength, less for one that accounts for little."""

    score: float
    strength: float
    field: Field
    name: Segment
    series: Series


def segment_change(probe: Probe) -> Conclusion | None:
    only = probe.figure.only
    fields = [f for f in probe.question.breakdowns if not only or (f != only[0] and not _the_rest_moved_too(probe))]
    found = [each for field in fields for each in _movers(probe, field, narrowed=True)]
    if only and not found:
        found = [each for each in _movers(probe, only[0], narrowed=False) if each.name == only[1]]
    if not found:
        return None
    best = max(found, key=lambda each: each.score)
    name, field = spoken(best.name), best.field
    figures = (
        probe.cite(best.series, "total", name) + probe.cite(best.series, "rows", name) + probe.cite(probe.totals())
    )
    why = f"{name} changed, and the other values of {field.column} did not. Its rows show no fault."
    return Conclusion("segment_change", field.table, why, figures, field.column, best.name, strength=best.strength)


def _the_rest_moved_too(probe: Probe) -> bool:
    """Whether the rows outside the figure's own segment rose or fell with it. Then no part of it is the cause."""
    own, whole = probe.totals(), probe.totals(narrowed=False)
    own_usual, usual = median(probe.past(own, "rows")), median(probe.past(whole, "rows"))
    if not 0 < own_usual < usual:
        return False
    own_change = own[probe.period].rows / own_usual - 1
    rest_change = (whole[probe.period].rows - own[probe.period].rows) / (usual - own_usual) - 1
    return abs(own_change) > 0.2 and rest_change / own_change > 0.5


def _movers(probe: Probe, field: Field, *, narrowed: bool) -> Iterator[_Mover]:
    segments, totals = probe.segments(field, narrowed=narrowed), probe.totals(narrowed=narrowed)
    if len(segments) < 2:
        return
    rows, usual_rows = max(totals[probe.period].rows, 1), max(median(probe.past(totals, "rows")), 1)
    whole = (*movement(probe, totals), median(values(probe, totals)[1]))
    a_row = abs(whole[2]) / (1 if probe.figure.aggregate == "avg" else usual_rows)
    lumps = max(_lumps(probe, segments.values()), a_row)
    sizes = shifts(probe, field, narrowed=narrowed, relative=True) if probe.figure.measure else {}
    for name, series in segments.items():
        is_sparse = 3 * sum(not series[period].rows for period in probe.history) >= len(probe.history)
        if is_sparse and not series[probe.period].rows:
            continue
        weight = series[probe.period].rows / rows
        score, strength = _accounts_for_it(probe, series, whole, weight, lumps if is_sparse else 0)
        if not is_sparse and name is not None and max(weight, median(probe.past(series, "rows")) / usual_rows) >= 0.04:
            size = sizes.get(name)
            by_size = size.strength if size and abs(size.size) >= 0.15 and size.rows >= 3 else 0
            if (against := max(by_size, _against_the_rest(probe, series, totals))) >= 4.5:
                score, strength = score + against, max(strength, against)
        if score:
            yield _Mover(score * (0.5 if name is None else 1), strength, field, name, series)


def _accounts_for_it(
    probe: Probe, series: Series, whole: tuple[float, float, float], weight: float, least_spread: float
) -> tuple[float, float]:
    """A score and a strength, if this segment's change is most of the whole's."""
    change, overall, usual = whole
    (own, strength), own_usual = movement(probe, series, least_spread), median(values(probe, series)[1])
    if probe.figure.aggregate == "avg":
        own, own_usual = own * weight, own_usual * weight
    share = own / change if change else 0
    # The rest's change, in proportion to its size, against the segment's.
    is_alone = abs(change - own) * abs(own_usual) <= 0.35 * abs(own) * abs(usual - own_usual)
    if (
        not is_alone
        or share < 0.6
        or abs(own) < 0.12 * abs(own_usual)
        or abs(strength) < (4 if abs(overall) >= MOVED else 5.5)
    ):
        return 0, 0
    return abs(strength) * min(share, 1 / share) ** 3, abs(strength)


def _against_the_rest(probe: Probe, series: Series, totals: Series) -> float:
    """The strength of a change in its ratio to the others, which leaves out a season that they all share."""
    own = [series[probe.period].total, *probe.past(series)]
    rest = [whole - part for whole, part in zip([totals[probe.period].total, *probe.past(totals)], own, strict=True)]
    if probe.figure.aggregate == "avg" or min(*own, *rest) <= 0:
        return 0
    now, *past = (math.log(part / others) for part, others in zip(own, rest, strict=True))
    own_change, rest_change = (abs(math.log(each[0] / median(each[1:]))) for each in (own, rest))
    if abs(now - median(past)) < 0.25 or own_change < rest_change:
        return 0
    return abs(surprise(now, past, 1.2 * sampling_noise(probe, series)))


def _lumps(probe: Probe, segments: Collection[Series]) -> float:
    """Where segments come and go, any of them may get what one has had before, such as one large order."""
    pasts = [values(probe, series)[1] for series in segments]
    return 0.35 * max((max(map(abs, past)) for past in pasts if 3 * past.count(0) >= len(past)), default=0)
