"""One task's warehouse, in a database of its own: an agent's SQL has no way to the tables of the workplace."""

import itertools
import math
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

import apsw

from secondweek.authoring import Invalid

from ..figures import quoted
from ..model import Model, Table
from .cells import AWAY, HOME, Setting
from .rows import Row, Telling, background
from .story import Plot, Story

MOST_ROWS, MOST_STEPS, _LONGEST_VALUE = 100, 2_000_000, 3_000
_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}
_BARRED = re.compile(r"random|sqlite_|fts|rtree|geopoly|load_ext|(total_)?changes$|last_insert|zeroblob")
_TIME_ZONE = re.compile(r"'(?:localtime|utc)'", re.IGNORECASE)


@dataclass(frozen=True)
class Result:
    """`reads` are the tables and columns that the query touched."""

    columns: list[str]
    rows: list[list[Any]]
    reads: frozenset[tuple[str, str]]
    has_more: bool = False


class Extract:
    def __init__(self, story: Story, plot: Plot) -> None:
        self._story, self._plot = story, plot
        self._lock = threading.RLock()
        self._results: dict[str, Result] = {}
        self._altered: dict[tuple[str, int], Result | None] = {}

    @cached_property
    def _db(self) -> apsw.Connection:
        db = _connect(self._story.setting)
        db.deserialize("main", _background(self._story.model, self._story.setting))
        with db:
            db.execute(f"DELETE FROM {quoted(self._story.table.name)}")
            for name, rows in Telling(self._story, self._plot).rows.items():
                _insert(db, self._story.model.tables[name], rows)
        return db

    def image(self) -> bytes:
        """As the bytes of a SQLite file."""
        with self._lock:
            return self._db.serialize("main")

    def run(self, sql: str) -> Result:
        with self._lock:
            if sql not in self._results:
                if len(self._results) > 500:
                    self._results.clear()
                    self._altered.clear()
                self._results[sql] = _select(self._db, sql, self._story.model, MOST_STEPS, MOST_ROWS)
            return self._results[sql]

    def rows_if_any(self, sql: str) -> list[list[Any]]:
        """For a query that was written for other data, and may fail on this."""
        try:
            return self.run(sql).rows
        except Invalid:
            return []

    def comes_from_the_data(self, sql: str, column: int, value: float) -> bool:
        """Whether the value goes away when the data is altered. One that the query made up does not."""
        for alteration in range(3):
            result = self._on_altered_data(sql, alteration)
            cells = [row[column] for row in result.rows if row[column] is not None] if result else []
            if result and cells and value not in cells and not result.has_more:
                return True
        return False

    def _on_altered_data(self, sql: str, alteration: int) -> Result | None:
        with self._lock:
            tables = sorted({table for table, _ in self.run(sql).reads})
            if (sql, alteration) not in self._altered:
                self._db.execute("SAVEPOINT altered")
                try:
                    for table in tables:
                        self._db.execute(_alterations(self._story.model.tables[table])[alteration])
                    self._altered[sql, alteration] = _select(self._db, sql, self._story.model, 20 * MOST_STEPS, 10_000)
                except Invalid:
                    self._altered[sql, alteration] = None
                finally:
                    self._db.execute("ROLLBACK TO altered; RELEASE altered")
            return self._altered[sql, alteration]


def _alterations(table: Table) -> tuple[str, str, str]:
    """Every row three times; every amount changed; and half of the rows gone."""
    name = quoted(table.name)
    amounts = [quoted(c.name) for c in table.columns.values() if c.is_number and c.name not in table.references]
    amounts = [each for each in amounts if each not in map(quoted, table.key)]
    changes = ", ".join(f"{each} = {each} * (1.37 + _rowid_ % 5)" for each in amounts)
    return (
        f"INSERT INTO {name} SELECT t.* FROM {name} AS t, (SELECT 1 UNION SELECT 2)",
        f"UPDATE {name} SET {changes}" if changes else "",
        f"DELETE FROM {name} WHERE _rowid_ % 2 OR _rowid_ > (SELECT 0.8 * max(_rowid_) FROM {name})",
    )


class _StoppedClock(apsw.VFS):
    """Makes 'now' the same in every run, however a query spells it."""

    def __init__(self, today: date) -> None:
        self.name = f"secondweek {today}"
        self._julian_day = today.toordinal() + 1_721_424.875  # at nine in the morning
        super().__init__(self.name, "")

    def xCurrentTime(self) -> float:
        return self._julian_day

    def xCurrentTimeInt64(self) -> int:
        return round(self._julian_day * 86_400_000)


_CLOCKS = {setting: _StoppedClock(setting.today) for setting in (HOME, AWAY)}


def _connect(setting: Setting) -> apsw.Connection:
    # With no cache, since steps are counted from the start of a statement's life.
    db = apsw.Connection(":memory:", vfs=_CLOCKS[setting].name, statementcachesize=0)
    db.execute("PRAGMA temp_store = MEMORY")
    db.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
    return db


@lru_cache(maxsize=8)
def _background(model: Model, setting: Setting) -> bytes:
    """As in most warehouses, keys are not enforced, which is how a row comes to be there twice."""
    db = _connect(setting)
    db.execute("PRAGMA page_size = 1024; PRAGMA writable_schema = ON")  # a table's name may start with sqlite_
    for table in model.tables.values():
        columns = ", ".join(f"{quoted(c.name)} {_TYPES.get(c.kind, 'TEXT')}" for c in table.columns.values())
        db.execute(f"CREATE TABLE {quoted(table.name)} ({columns})")
        _insert(db, table, background(model, setting, table))
    return db.serialize("main")


def _insert(db: apsw.Connection, table: Table, rows: Sequence[Row]) -> None:
    sql = f"INSERT INTO {quoted(table.name)} VALUES ({', '.join('?' * len(table.columns))})"
    db.executemany(sql, ([row[name] for name in table.columns] for row in rows))


def _select(db: apsw.Connection, sql: str, model: Model, most_steps: int, most_rows: int) -> Result:
    if _TIME_ZONE.search(sql):
        raise Invalid("Times have no zone here. Leave out 'localtime' and 'utc'.")
    reads: set[tuple[str, str]] = set()
    names: list[str] = []

    def authorize(operation: int, table: str | None, name: str | None, *_: object) -> int:
        if operation == apsw.SQLITE_READ and table in model.tables:
            reads.add((str(table), name or ""))
        elif operation == apsw.SQLITE_READ:
            return apsw.SQLITE_DENY if (table or "").startswith(("pragma_", "dbstat")) else apsw.SQLITE_OK
        elif operation == apsw.SQLITE_FUNCTION:
            return apsw.SQLITE_DENY if _BARRED.match((name or "").lower()) else apsw.SQLITE_OK
        elif operation not in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE):
            return apsw.SQLITE_DENY
        return apsw.SQLITE_OK

    def only_one(cursor: apsw.Cursor, *_: object) -> bool:
        if cursor.has_vdbe and names:
            raise Invalid("Send one statement at a time.")
        names.extend(name for name, _ in cursor.get_description())
        return True

    longest = db.limit(apsw.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    db.authorizer = authorize
    db.set_progress_handler(lambda: True, most_steps)
    cursor = db.cursor()
    cursor.exec_trace = only_one
    try:
        rows = [list(row) for row in itertools.islice(cursor.execute(sql), most_rows + 1)]
    except apsw.AuthError:
        raise Invalid("Only a SELECT on the warehouse's tables can be run.") from None
    except apsw.InterruptError:
        raise Invalid("The query takes too long. Narrow it.") from None
    except (apsw.Error, ValueError) as error:
        raise Invalid(f"The query failed: {str(error)[:200]}") from None
    finally:
        cursor.close(force=True)
        db.set_progress_handler(None)
        db.authorizer = None
        db.limit(apsw.SQLITE_LIMIT_LENGTH, longest)
    if not names:
        raise Invalid("Give a SELECT.")
    return Result(
        names, [[_plain(cell) for cell in row] for row in rows[:most_rows]], frozenset(reads), len(rows) > most_rows
    )


def _plain(cell: object) -> object:
    if isinstance(cell, float):
        return float(f"{cell:.10g}") if math.isfinite(cell) else None
    return cell.hex() if isinstance(cell, bytes) else cell
