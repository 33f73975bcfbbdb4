"""Rows that are there twice, or that a join makes so."""

import math
from datetime import date
from statistics import median

from ..causes import Citation, Conclusion
from ..figures import Period, Select, quoted
from ..model import Field, Model, Path, Table
from .probe import Probe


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
            how = "have the same key" if probe.table.key and not number else "are alike in all but their key"
            why = f"Rows were loaded more than once: they {how if probe.table.key else 'are alike in every column'}."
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
    for path in probe.model.paths(name, calendars=True) if probe.figure.joins is None else probe.figure.joins:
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
