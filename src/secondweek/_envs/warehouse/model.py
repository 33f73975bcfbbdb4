"""What is known of a warehouse: its tables, how they join, and what each column is for. It holds no rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["integer", "number", "text", "date", "timestamp", "boolean"]
Encoding = Literal["yyyymmdd", "seconds", "milliseconds", "microseconds", "nanoseconds"]
Path = tuple[str, ...]  # the referring columns that lead from one table to another

TICKS_A_SECOND = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    encoding: Encoding | None = None  # how an integer stands for a date
    typical: float | None = None  # a measure's size, to one significant figure
    length: int | None = None
    values: tuple[str, ...] = ()  # those that the schema allows, never those of the rows

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "timestamp") or self.encoding is not None

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "number") and self.encoding is None


@dataclass(frozen=True)
class Table:
    """`dated_by` is for a table, such as an order's lines, that takes its date from the row that it refers to."""

    name: str
    columns: Mapping[str, Column]
    key: tuple[str, ...] = ()
    references: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    date: str | None = None
    dated_by: str | None = None
    measures: tuple[str, ...] = ()
    dimensions: tuple[str, ...] = ()
    personal: tuple[str, ...] = ()

    @property
    def is_calendar(self) -> bool:
        return len(self.key) == 1 and self.columns[self.key[0]].is_time and not self.measures


@dataclass(frozen=True)
class Field:
    """A column, as reached from a table of facts."""

    path: Path
    table: str
    column: str

    def __str__(self) -> str:
        return f"{self.table}.{self.column}"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    tables: Mapping[str, Table]

    def table_at(self, table: str, path: Path) -> Table:
        for column in path:
            table = self.tables[table].references[column][0]
        return self.tables[table]

    def column(self, of: Field) -> Column:
        return self.tables[of.table].columns[of.column]

    def date_of(self, name: str) -> Field | None:
        table = self.tables[name]
        if table.date:
            return Field((), name, table.date)
        parent = self.table_at(name, (table.dated_by,)) if table.dated_by else None
        return Field((table.dated_by,), parent.name, parent.date) if table.dated_by and parent and parent.date else None

    def facts(self) -> list[Table]:
        """The tables whose figures can be followed through time."""
        return [table for table in self.tables.values() if self.date_of(table.name)]

    def paths(self, name: str, depth: int = 2, *, calendars: bool = False) -> list[Path]:
        """The joins from a table, nearest first. None leads back to a table on its way."""
        found: list[Path] = [()]
        for path in found:
            passed = {self.table_at(name, path[:n]).name for n in range(len(path) + 1)}
            for column, (parent, _) in self.table_at(name, path).references.items():
                is_time = self.table_at(name, path).columns[column].is_time or self.tables[parent].is_calendar
                if len(path) < depth and parent not in passed and (calendars or not is_time):
                    found.append((*path, column))
        return found[1:]

    def breakdowns(self, name: str, depth: int = 2) -> Iterator[Field]:
        for path in ((), *self.paths(name, depth)):
            table = self.table_at(name, path)
            yield from (Field(path, table.name, column) for column in table.dimensions)
