"""A figure, a period, and the SQL for them. The SQL is kept to what SQLite, DuckDB and PostgreSQL all take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from .model import TICKS_A_SECOND, Field, Model, Path

Aggregate = Literal["sum", "avg", "count"]
EPOCH = date(1970, 1, 1)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(frozen=True, order=True)
class Period:
    """From `start` up to `stop`, which is left out."""

    start: date
    stop: date

    def __contains__(self, day: date) -> bool:
        return self.start <= day < self.stop

    def __str__(self) -> str:
        return str(self.start) if len(self.days) == 1 else f"{self.start} to {self.last}"

    @classmethod
    def covering(cls, days: Iterable[date]) -> "Period":
        ordered = sorted(days)
        return cls(ordered[0], min(ordered[-1], date(9999, 12, 30)) + timedelta(1))

    @property
    def last(self) -> date:
        return self.stop - timedelta(1)

    @property
    def days(self) -> list[date]:
        return [self.start + timedelta(n) for n in range((self.stop - self.start).days)]

    def shifted(self, times: int) -> "Period":
        """Whole months move by months. Under a week moves by weeks, so that weekdays are compared with their like."""
        if self.start.day == self.stop.day == 1:
            months = times * (12 * (self.stop.year - self.start.year) + self.stop.month - self.start.month)
            return Period(_months_on(self.start, months), _months_on(self.stop, months))
        step = timedelta(times * max((self.stop - self.start).days, 7))
        return Period(self.start + step, self.stop + step)


def _months_on(first: date, months: int) -> date:
    year, month = divmod(12 * first.year + first.month - 1 + months, 12)
    return date(min(max(year, 1), 9999), month + 1, 1)


@dataclass(frozen=True)
class Figure:
    """`only` limits it to one segment. `joins` are those that its report makes, if they are known."""

    table: str
    measure: str | None = None
    aggregate: Aggregate = "count"
    only: tuple[Field, str] | None = None
    joins: tuple[Path, ...] | None = None

    def __str__(self) -> str:
        what = {"sum": f"total {self.measure}", "avg": f"average {self.measure}", "count": "number of rows"}
        where = f" where {self.only[0]} is {self.only[1]}" if self.only else ""
        return f"{what[self.aggregate]} in {self.table}{where}"


class Select:
    """Writes one query of a table of facts, joining whatever its parts mention."""

    def __init__(self, model: Model, table: str) -> None:
        self._model, self._table = model, table
        self._aliases: dict[Path, str] = {(): "f"}
        when = model.date_of(table)
        assert when is not None
        self._when, self._encoding = when, model.column(when).encoding

    def join(self, path: Path) -> str:
        if path not in self._aliases:
            self.join(path[:-1])
            self._aliases[path] = f"j{len(self._aliases)}"
        return self._aliases[path]

    def own(self, column: str) -> str:
        return f"f.{quoted(column)}"

    def column(self, field: Field) -> str:
        return f"{self.join(field.path)}.{quoted(field.column)}"

    def label(self, field: Field) -> str:
        is_text = self._model.column(field).kind == "text"
        return self.column(field) if is_text else f"CAST({self.column(field)} AS TEXT)"

    def matches(self, field: Field, value: str | None) -> str:
        return f"{self.label(field)} {'IS NULL' if value is None else f'= {literal(value)}'}"

    @property
    def time(self) -> str:
        return self.column(self._when)

    @property
    def day(self) -> str:
        """`as_day` reads its values."""
        if self._encoding in TICKS_A_SECOND:
            return f"CAST(floor({self.time} / {86_400 * TICKS_A_SECOND[self._encoding]}.0) AS INTEGER)"
        return self.time if self._encoding else f"date({self.time})"

    def as_day(self, value: object) -> date | None:
        try:
            if self._encoding in TICKS_A_SECOND:
                return EPOCH + timedelta(int(str(value)))
            return date.fromisoformat(str(value)[:10])
        except (ValueError, OverflowError):  # such as -1 for "unknown"
            return None

    def within(self, period: Period) -> str:
        return f"{self.time} >= {self._bound(period.start)} AND {self.time} < {self._bound(period.stop)}"

    def period(self, periods: Sequence[Period]) -> str:
        """The first day of whichever of these periods a row is in."""
        return "CASE" + "".join(f"\n    WHEN {self.within(p)} THEN '{p.start}'" for p in periods) + " END"

    def value(self, figure: Figure) -> str:
        return f"{figure.aggregate}({self.own(figure.measure)})" if figure.measure else "count(*)"

    def sql(self, columns: Sequence[str], where: Sequence[str] = (), groups: int = 0) -> str:
        """Grouped and ordered by the first `groups` columns."""
        lines = ["SELECT " + ",\n  ".join(columns), f"FROM {quoted(self._table)} AS f"]
        for path, alias in list(self._aliases.items())[1:]:
            parent, key = self._model.table_at(self._table, path[:-1]).references[path[-1]]
            on = f"{alias}.{quoted(key)} = {self._aliases[path[:-1]]}.{quoted(path[-1])}"
            lines.append(f"LEFT JOIN {quoted(parent)} AS {alias} ON {on}")
        if where:
            lines.append("WHERE " + "\n  AND ".join(where))
        if places := ", ".join(str(n + 1) for n in range(groups)):
            lines.append(f"GROUP BY {places} ORDER BY {places}")
        return "\n".join(lines)

    def _bound(self, day: date) -> str:
        if self._encoding in TICKS_A_SECOND:
            return str((day - EPOCH).days * 86_400 * TICKS_A_SECOND[self._encoding])
        return day.isoformat().replace("-", "") if self._encoding else f"'{day}'"


def definition(model: Model, figure: Figure, period: Period) -> str:
    """The query behind the figure, as its report has it."""
    select = Select(model, figure.table)
    for path in figure.joins or ():
        select.join(path)
    only = [select.matches(*figure.only)] if figure.only else []
    return select.sql([select.value(figure)], [select.within(period), *only])
