"""Rows that are there twice, are missing, or have changed their name."""

import math
from datetime import date
from statistics import mean, median

from ..causes import Citation, Conclusion
from ..figures import Period, Select, quoted
from ..model import Field, Model, Path, Table
from .probe import Probe, Segment, Series, spoken
from .renames import renames
from .usual import unusual_silences


def identities(select: Select, table: Table) -> list[list[str]]:
    """What two copies of a row would share: its key; or all but its key and the times at which it was loaded."""
    own_key = table.key if len(table.key) == 1 and not table.columns[table.key[0]].is_time else ()
    skipped = {*own_key, table.dated_by}
    content = [select.own(c.name) for c in table.columns.values() if c.name not in skipped and not c.is_time]
    return [[select.own(name) for name in table.key]] * bool(table.key) + [[select.time, *content]]


def repeated_days(counts: dict[date, tuple[float, float]], asked: Period) -> list[date]:
    """Given each day's rows and repeats: the days with far more repeats than chance gives in this table."""
    others = [day for day in counts if day not in asked]
    elsewhere = sorted(
        (counts[day][1] / counts[day][0], *counts[day]) for day in (others if len(others) > 4 else counts)
    )
    ordinary = elsewhere[: math.ceil(0.7 * len(elsewhere))]
    # Other incidents are left out of what is usual, and the odd repeat that comes by chance is not.
    is_by_chance = ordinary and ordinary[-1][2] > 0
    sample = elsewhere if is_by_chance else [day for day in elsewhere if day[0] < 0.3 or (day[2] == 1 and day[1] > 2)]
    seen = sum(rows for _, rows, _ in sample)
    rate = (sum(extra for _, _, extra in sample) + 0.3) / (seen + 1)
    usual_rows = seen / len(sample) if sample else 1
    days, repeats, expected = [], 0.0, 0.0
    for day, (rows, extra) in counts.items():
        by_chance = rate * rows * max((rows - extra) / usual_rows, 1)  # rows collide more on a busy day
        if day in asked:
            expected += by_chance
            if extra >= max(3 * by_chance, 0.02 * rows, 1) and (extra > 1 or rows < 5):
                days.append(day)
                repeats += extra
    return days if repeats >= max(2, expected + 5 * math.sqrt(expected) + 1) else []


def duplicate_load(probe: Probe) -> Conclusion | None:
    for number in range(1 + bool(probe.table.key)):
        select = probe.select()
        identity = identities(select, probe.table)[number]
        columns = [f"{select.day} AS day", *(f"{part} AS c{n}" for n, part in enumerate(identity))]
        inner = select.sql([*columns, "count(*) AS copies"], [select.within(probe.nearby)], len(columns))
        answer = probe.ask(
            "SELECT day, sum(copies) AS n, sum(copies - 1) AS repeats\n"
            f"FROM (\n{inner.rpartition(' ORDER BY')[0]}\n) AS alike GROUP BY 1 ORDER BY 1"
        )
        counts = {day: (rows, extra) for when, rows, extra in answer.rows if (day := select.as_day(when))}
        if days := repeated_days(counts, probe.period):
            worst = max(days, key=lambda day: counts[day][1])
            figures = (
                Citation(f"rows that repeat another on {worst}", counts[worst][1], answer.ref),
                Citation(f"all rows on {worst}", counts[worst][0], answer.ref),
                *probe.cite(probe.totals()),
            )
            how = "with the same key" if probe.table.key and not number else "alike in all but their key"
            why = f"Rows were loaded more than once: they are {how if probe.table.key else 'alike in every column'}."
            return Conclusion("duplicate_load", probe.table.name, why, figures, days=Period.covering(days))
    return None


def new_fanout(probe: Probe) -> Conclusion | None:
    return _fanout(probe, only_new=True)


def standing_fanout(probe: Probe) -> Conclusion | None:
    return _fanout(probe, only_new=False)


def repeated_keys(model: Model, table: str, path: Path) -> str:
    parent, key = model.table_at(table, path[:-1]).references[path[-1]]
    return f"SELECT count({quoted(key)}) - count(DISTINCT {quoted(key)}) AS repeated_keys FROM {quoted(parent)}"


def _fanout(probe: Probe, *, only_new: bool) -> Conclusion | None:
    name = probe.table.name
    for path in probe.model.paths(name) if probe.figure.joins is None else probe.figure.joins:
        keys = probe.ask(repeated_keys(probe.model, name, path))
        if not keys.rows[0][0]:
            continue
        child, select = probe.model.table_at(name, path[:-1]), probe.select()
        parent, key = child.references[path[-1]]
        twice = f"SELECT {quoted(key)} FROM {quoted(parent)} GROUP BY 1 HAVING count(*) > 1"
        hit = f"sum(CASE WHEN {select.column(Field(path[:-1], child.name, path[-1]))} IN ({twice}) THEN 1 ELSE 0 END)"
        columns = [f"{probe.bucket(select)[0]} AS period", "count(*) AS n", f"{hit} AS matching_several"]
        answer = probe.ask(select.sql(columns, (), 1))
        shares = {start: (rows, hits) for start, rows, hits in answer.rows}
        rows, hits = shares.pop(str(probe.period.start), (1, 0))
        earlier = {str(period.start) for period in probe.history}
        usual = median([h / r for start, (r, h) in shares.items() if start in earlier] or [0])
        if hits >= max(0.005 * rows, 1) and (not only_new or hits / rows > 2 * usual):
            figures = (
                Citation(f"rows that match more than one row of {parent}, {probe.period}", hits, answer.ref),
                Citation(f"extra rows in {parent} for keys that it already has", keys.rows[0][0], keys.ref),
            )
            why = f"{parent} has some values of {key} more than once, so a join from {child.name} repeats rows."
            return Conclusion(
                "join_fanout", parent, why + " Earlier periods are inflated too." * (not only_new), figures, key
            )
    return None


def _gap(probe: Probe, series: Series, span: Period) -> list[date]:
    """The days of the period that lack rows which the table's rhythm calls for."""
    present = {day for day in series.cells if day in span}
    if probe.loads is not None:
        present &= set(probe.loads)
    rate = sum(series.cells[day].rows for day in present) / max(len(span.days), 1)
    for run in unusual_silences(present, span):
        inside = [day for day in run if day in probe.period]
        if inside and rate * len(run) >= 2.5 and len(inside) >= min(len(run), len(probe.period.days)) / 3:
            return inside
    return []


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
    for _, _, field, segment, series in sorted(found, key=lambda each: (each[1] > 0, -each[0]))[:3]:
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
    if len(silent) == 1 and median(usual) < 8 and min(usual) < max(usual):  # one quiet day is chance
        return []
    comes_back = max(own) > silent[-1] or probe.span.stop <= probe.period.stop
    return silent if is_otherwise_whole and comes_back else []


def own_category_renamed(probe: Probe) -> Conclusion | None:
    return _renamed(probe, *probe.figure.only) if probe.figure.only else None


def any_category_renamed(probe: Probe) -> Conclusion | None:
    fields = () if probe.figure.only else probe.question.breakdowns
    return next(filter(None, (_renamed(probe, field, None) for field in fields)), None)


def _renamed(probe: Probe, field: Field, only: str | None) -> Conclusion | None:
    for found in probe.session.once(("renames", probe.table.name, field), lambda: list(renames(probe, field))):
        is_about_it = only in (found.old, found.new) and found.days.start < probe.period.stop
        starts_here = found.days.start in probe.period or found.old_until in probe.period
        if (is_about_it and (found.days.stop > probe.period.start or starts_here)) or (not only and starts_here):
            why = f"Rows that were called {found.old} are now called {found.new}."
            figures = found.figures + probe.cite(probe.totals())
            return Conclusion("renamed_category", field.table, why, figures, field.column, found.old, found.days)
    return None
