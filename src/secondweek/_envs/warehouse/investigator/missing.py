"""Days, or a segment's days, that lack their rows."""

import math
from datetime import date
from statistics import mean, median

from ..causes import Conclusion
from ..figures import Period
from ..model import Field
from .probe import Probe, Segment, Series, spoken
from .usual import RARE, chance_of_an_empty_day, unusual_silences


def _gap(probe: Probe, series: Series, span: Period) -> list[date]:
    """The days of the period that lack rows which the table's rhythm calls for."""
    present = {day: series.cells[day].rows for day in probe.loads or series.cells if day in span}
    rate = sum(present.values()) / max(len(span.days), 1)
    missing = []
    for run in probe.session.once(("gaps", probe.table.name, span), lambda: unusual_silences(present, span)):
        inside = [day for day in run if day in probe.period]
        if inside and rate * len(run) >= 2.5 and len(inside) >= min(len(run), len(probe.period.days)) / 3:
            missing += inside
    # Where rows are few, any loss of them opens gaps. Then the gaps must be most of the loss.
    rows = sum(cell.rows for day, cell in series.cells.items() if day in probe.period)
    return missing if rate >= 3 or len(missing) >= 0.5 * (len(probe.period.days) - rows / max(rate, 1e-9)) else []


def missing_days(probe: Probe) -> Conclusion | None:
    days, span = probe.days, probe.span
    # A table that is filled daily should reach the end of a period that is asked about, or nearly.
    is_cut_short = probe.period.stop - span.stop > (probe.period.stop - probe.period.start) / 20
    stop = (
        max(span.stop, probe.period.stop)
        if is_cut_short and probe.loads is None and probe.expects_the_period_to_be_whole
        else span.stop
    )
    missing = _gap(probe, days, Period(span.start, stop))
    why = "The table has no rows for days on which it always has some."
    if missing and missing[-1] >= span.last:
        why = "The table stops before the period does: its last days have not arrived."
    if not missing and (missing := thin_days(probe)):
        why = "Some days have a fraction of their usual rows, as when a load stops part-way."
    if not missing:
        return None
    figures = probe.cite(probe.totals(narrowed=False), "rows") + probe.cite(probe.totals())
    return Conclusion("late_partition", probe.table.name, why, figures, days=Period.covering(missing))


def thin_days(probe: Probe) -> list[date]:
    """In a table whose days are steady, a few that are far below their like, with the rest of the period whole."""
    rows = {day: cell.rows for day, cell in probe.days.cells.items() if probe.loads is None or day in probe.loads}
    inside = [day for day in rows if day in probe.period and day not in (probe.span.start, probe.span.last)]
    thin = []
    for day in inside:
        alike = [other for other in rows if other != day and (probe.loads or other.weekday() == day.weekday())]
        near = sorted(rows[other] for other in sorted(alike, key=lambda other: abs(other - day))[:8])
        if len(near) >= 4 and (low := near[len(near) // 4]) >= 0.75 * median(near):
            is_short = rows[day] < 0.6 * low and low - rows[day] > 4 * math.sqrt(low)
            thin += [day] * is_short
    return thin if len(thin) <= max(len(probe.period.days) / 2, 1) else []


def missing_segment(probe: Probe) -> Conclusion | None:
    """A segment that falls silent and comes back. One that never does has really stopped."""
    found = []
    for field in probe.question.breakdowns:
        for segment, series in probe.segments(field).items():
            past = probe.past(series, "rows")
            usual, now = median(past), series[probe.period].rows
            if usual >= 4 and sorted(past)[len(past) // 6] >= 0.7 * usual and now < 0.85 * usual:
                found.append((usual - now, now / usual, field, segment, series))
    for _, _, field, segment, series in sorted(found, key=lambda each: (each[1] > 0, -round(math.log2(each[0]))))[:3]:
        if missing := _silent_days(probe, field, segment):
            why = f"Rows for {spoken(segment)} are missing on days when the rest of the table has its own."
            figures = probe.cite(series, "rows", spoken(segment)) + probe.cite(probe.totals())
            return Conclusion(
                "late_partition", field.table, why, figures, field.column, segment, Period.covering(missing)
            )
    return None


def _silent_days(probe: Probe, field: Field, segment: Segment) -> list[date]:
    own = probe.by_day((field, segment)).cells
    if not own:
        return []
    open_days = [day for day in sorted(probe.loads or probe.days.cells) if day >= min(own)]
    silent = [day for day in open_days if day in probe.period and day not in own]
    others = [day in own for day in open_days if day not in probe.period and day <= max(own)]
    if not silent or len(others) < 5 or sum(others) < 0.97 * len(others):
        return []
    left = [cell.rows for day, cell in own.items() if day in probe.period]
    usual = [cell.rows for day, cell in own.items() if day not in probe.period]
    is_otherwise_whole = not left or mean(left) >= 0.9 * median(usual)
    if chance_of_an_empty_day(usual) ** len(silent) * math.comb(len(left) + len(silent), len(silent)) > RARE / 100:
        return []
    comes_back = max(own) > silent[-1] or open_days[-1] in probe.period
    return silent if is_otherwise_whole and comes_back else []
