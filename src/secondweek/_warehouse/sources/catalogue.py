"""What a source holds, as its readers find it: declared tables, their rows in a private DuckDB, and what went wrong."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

import duckdb
import pyarrow as pa

from secondweek._envs.warehouse.figures import literal, quoted
from secondweek._envs.warehouse.model import Kind
from secondweek._errors import SecondweekError

DateOrder = Literal["dmy", "mdy"]
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r".*\[\d*\]|(array|struct|map|list|interval|point)\b.*", "text"),
    (r"bool(ean)?|bit(\(1\))?|tinyint\(1\)", "boolean"),
    (r"(small)?datetime.*|timestamp.*", "timestamp"),
    (r"date", "date"),
    (r"u?(tiny|small|medium|big|huge|byte)?(int(eger)?\d*|serial\d?)\b.*|unsigned big int", "integer"),
    (r"(number|numeric|decimal)\(\d+(,0)?\)", "integer"),
    (r"(number|(big)?numeric|(big)?decimal|dec|float\d*|double|real|(small)?money)\b.*", "number"),
)


@dataclass
class Declared:
    """A table as its source states it. A column's type is empty where the source has none."""

    name: str
    types: dict[str, str]
    key: tuple[str, ...] = ()
    references: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    personal: set[str] = field(default_factory=set)
    separator: str | None = None  # of its file
    kinds: dict[str, Kind] = field(default_factory=dict)  # once its rows have been read

    def column(self, name: str) -> str | None:
        return next((own for own in self.types if own.casefold() == name.casefold()), None)


def kind_of(declared: str) -> Kind:
    plain = re.sub(r"\s*([(),])\s*", r"\1", declared.casefold().strip())
    return next((kind for pattern, kind in _KINDS if re.fullmatch(pattern, plain, re.DOTALL)), "text")


def distinct_names(names: Sequence[str]) -> list[str]:
    """SQL ignores case, so names that differ only by it are numbered. So are blank ones."""
    made: list[str] = []
    for number, name in enumerate(names, 1):
        name = candidate = name.replace("\0", "") or f"column_{number}"
        repeats = 1
        while candidate.casefold() in (each.casefold() for each in made):
            repeats += 1
            candidate = f"{name}_{repeats}"
        made.append(candidate)
    return made


class Catalogue:
    """Its database spills to a temporary folder. `unreadable` gives, for each table that could not be read, why."""

    def __init__(self, only: Sequence[str] = (), dates: DateOrder | None = None) -> None:
        self.tables: dict[str, Declared] = {}
        self.unreadable: dict[str, str] = {}
        self.notes: list[str] = []
        self.files: list[Path] = []  # read in place, at each query
        self.dates, self._only = dates, only
        self._scratch = tempfile.TemporaryDirectory(prefix="secondweek-warehouse-")
        self.folder = Path(self._scratch.name)
        settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        settings["memory_limit"] = "1GB"
        self.db = duckdb.connect(":memory:", config=settings | {"temp_directory": str(self.folder / "spilled")})
        self.db.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false; CREATE SCHEMA as_read")

    def close(self) -> None:
        self.db.close()
        self._scratch.cleanup()

    def wants(self, name: str) -> bool:
        return not self._only or any(
            fnmatchcase(name.casefold(), each.casefold()) or each == name for each in self._only
        )

    def find(self, name: str) -> Declared | None:
        alike = (table for table in self.tables.values() if table.name.casefold() == name.casefold())
        return self.tables.get(name) or next(alike, None)

    def declare(self, table: Declared) -> Declared:
        """With no rows, so far."""
        if not table.types:
            raise SecondweekError("It has no columns.")
        name = distinct_names([*self.tables, table.name])[-1]
        if name != table.name:
            self.notes.append(f"More than one table is called {table.name}. The later is now {name}.")
        table.name, table.types = name, dict(zip(distinct_names(list(table.types)), table.types.values(), strict=True))
        self.tables[name] = table
        columns = ", ".join(f"{quoted(column)} VARCHAR" for column in table.types)
        self.db.execute(f"CREATE TABLE {self.as_read(table)} ({columns})")
        return table

    def as_read(self, table: Declared) -> str:
        """Where its rows are before they are given types."""
        return f"as_read.{quoted(table.name)}"

    def add_rows(self, table: Declared, columns: Sequence[str], rows: Sequence[Sequence[str | None]]) -> None:
        if rows:
            arrays = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
            self.db.register("arriving rows", pa.table(arrays, [str(n) for n in range(len(arrays))]))
            into = f"{self.as_read(table)} ({', '.join(map(quoted, columns))})"
            self.db.execute(f'INSERT INTO {into} SELECT * FROM temp."arriving rows"')
            self.db.unregister("arriving rows")

    def use_query(self, table: Declared, sql: str, *, copy: bool) -> None:
        """Its rows are those of this query, whose columns are the table's, in order."""
        columns = ", ".join(map(quoted, table.types))
        self.db.execute(f"DROP TABLE {self.as_read(table)}")
        self.db.execute(f"CREATE {'TABLE' if copy else 'VIEW'} {self.as_read(table)} AS FROM ({sql}) AS t({columns})")

    @contextmanager
    def reading(self, name: str, *expected: type[Exception]) -> Iterator[None]:
        """A table that cannot be read is named, and the others are read all the same."""
        try:
            yield
        except (SecondweekError, duckdb.Error, pa.ArrowException, UnicodeError, *expected) as error:
            self.unreadable[name] = " ".join(str(error).split("\n\n")[0].split())[:400]
            self.tables.pop(name, None)

    def lock(self) -> None:
        """From here on, no query can reach another file or the network, or change a setting."""
        self.db.execute(f"SET allowed_paths = [{', '.join(literal(str(file)) for file in self.files)}]")
        self.db.execute("SET enable_external_access = false; SET lock_configuration = true")
