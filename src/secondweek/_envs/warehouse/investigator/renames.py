"""Finds a value that appears just as another stops, and takes over its rows."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher

from ..causes import Citation, Conclusion
from ..figures import Period, literal
from ..model import Field
from .probe import Probe


@dataclass(frozen=True)
class Rename:
    old: str
    new: str
    days: Period  # those of the new name
    old_until: date
    figures: tuple[Citation, ...]


def renames(probe: Probe, field: Field) -> Iterator[Rename]:
    select = probe.select()
    columns = [f"{select.label(field)} AS segment", f"min({select.day}) AS first_day", f"max({select.day}) AS last_day"]
    lives = probe.ask(select.sql([*columns, "count(*) AS n"], (), 1))
    newcomers = []
    for name, first, last, rows in lives.rows:
        start, end = select.as_day(first), select.as_day(last)
        if name is not None and start and end and start in probe.span:
            earlier = sum(cell.rows for day, cell in probe.days.cells.items() if day < start)
            during = sum(cell.rows for day, cell in probe.days.cells.items() if start <= day <= end)
            # At its later share, it would have been seen by then.
            if earlier * rows / max(during, 1) >= 6 and earlier >= 0.04 * probe.rows:
                newcomers.append((rows, name, Period.covering([start, min(end, probe.span.last)])))
    for _, name, days in sorted(newcomers, reverse=True)[:4]:
        if found := _predecessor(probe, field, name, days):
            yield found


def _predecessor(probe: Probe, field: Field, new: str, days: Period) -> Rename | None:
    select = probe.select()
    before = select.within(Period(probe.span.start, days.start))
    columns = [
        f"{select.label(field)} AS segment",
        f"sum(CASE WHEN {before} THEN 1 ELSE 0 END) AS n_before",
        f"sum(CASE WHEN {select.within(days)} THEN 1 ELSE 0 END) AS n_since",
        f"min({select.day}) AS first_day",
        f"max(CASE WHEN {before} THEN {select.day} END) AS last_day_before",
    ]
    answer = probe.ask(select.sql(columns, (), 1))
    since = {row[0]: row[2] for row in answer.rows}
    candidates = []
    for old, rows, rows_since, first, last in answer.rows:
        start, end = select.as_day(first), select.as_day(last)
        if old is None or not rows or not start or not end:
            continue
        cells = probe.days.cells.items()
        share = rows / max(sum(cell.rows for day, cell in cells if start <= day < days.start), 1)
        expected = share * sum(since.values())
        if not expected or not since[new]:
            continue
        missed = share * sum(cell.rows for day, cell in cells if end < day < days.start)
        open_days = sum(day in days for day, _ in cells)
        is_same_size = abs(math.log(since[new] / expected)) < 0.4 + 1.5 / math.sqrt(since[new])
        is_seamless = missed <= max(4, 0.1 * expected) or not any(end < day < days.start for day, _ in cells)
        is_sure = min(expected, since[new]) >= 10 and (open_days >= 4 or probe.loads is not None)
        likeness = _likeness(old, new)
        if rows_since > 0.02 * since[new]:  # only some of its rows went over, which a shift in mix could do too
            if likeness > 0.8 and is_sure and abs(expected - rows_since - since[new]) <= 0.3 * since[new]:
                candidates.append((0.0, old, rows, end))
        elif is_seamless and ((is_same_size and is_sure) or likeness > 0.8 or _same_owners(probe, field, old, new)):
            candidates.append((likeness - abs(math.log(since[new] / expected)), old, rows, end))
    if not candidates:
        return None
    _, old, rows, end = max(candidates)
    figures = (
        Citation(f"rows called {new}, from {days.start}", since[new], answer.ref),
        Citation(f"rows called {old}, before {days.start}", rows, answer.ref),
    )
    return Rename(old, new, days, end, figures)


def _likeness(one: str, other: str) -> float:
    """Of spelling, or of a name and its initials. Names that differ by a number, such as a year, are unalike."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return 0.0
    short, long = sorted((re.findall(r"[^\W_]+", name.casefold()) for name in (one, other)), key=len)
    initials = "".join(word[0] for word in long if word not in ("and", "of", "the"))
    if len(initials) > 1 and "".join(short) == initials:
        return 0.9
    return SequenceMatcher(None, one.casefold().strip(), other.casefold().strip()).ratio()


def _same_owners(probe: Probe, field: Field, old: str, new: str) -> bool:
    """Whether the customers, say, who have the new value had the old one, where each otherwise keeps to one."""
    table = probe.model.tables[field.table]
    for name in (name for name in table.references if not table.columns[name].is_time):
        select = probe.select()
        label, owner = select.label(field), select.column(Field(field.path, field.table, name))
        marks = [f"max(CASE WHEN {label} = {literal(value)} THEN 1 ELSE 0 END)" for value in (old, new)]
        columns = [f"{owner} AS owner", f"{marks[0]} AS had_old", f"{marks[1]} AS has_new"]
        inner = select.sql([*columns, f"count(DISTINCT {label}) AS names"], (), 1)
        counts = "sum(has_new), sum(had_old * has_new), sum(CASE WHEN names > 1 + has_new THEN 1 ELSE 0 END), count(*)"
        with_new, with_both, unsteady, owners = probe.ask(f"SELECT {counts} FROM (\n{inner}\n) AS owners").rows[0]
        if with_new and with_both >= 0.7 * with_new and not unsteady and owners >= 10:
            return True
    return False


def own_category_renamed(probe: Probe) -> Conclusion | None:
    return _renamed(probe, *probe.figure.only) if probe.figure.only else None


def any_category_renamed(probe: Probe) -> Conclusion | None:
    fields = () if probe.figure.only else probe.question.breakdowns
    return next(filter(None, (_renamed(probe, field, None) for field in fields)), None)


def _renamed(probe: Probe, field: Field, only: str | None) -> Conclusion | None:
    for found in probe.session.once(("renames", probe.table.name, field), lambda: list(renames(probe, field))):
        if found.days.start >= probe.period.stop:  # no row of this period has the new name
            continue
        is_about_it = only in (found.old, found.new)
        starts_here = found.days.start in probe.period or found.old_until in probe.period
        if (is_about_it and (found.days.stop > probe.period.start or starts_here)) or (not only and starts_here):
            why = f"Rows that were called {found.old} are now called {found.new}."
            figures = found.figures + probe.cite(probe.totals())
            return Conclusion("renamed_category", field.table, why, figures, field.column, found.old, found.days)
    return None
