"""One task's warehouse, in a database of its own: an agent's SQL has no way to the tables of the workplace."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import apsw

from secondweek.authoring import Invalid

from ..figures import quoted
from ..model import TICKS_A_SECOND, Column, Model, Table
from .cells import Setting
from .querying import MOST_ROWS, MOST_STEPS, Result, connect, select
from .rows import Row, Telling, background
from .story import Plot, Story

_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}


class Extract:
    def __init__(self, story: Story, plot: Plot) -> None:
        self._story, self._plot = story, plot
        self._lock = threading.RLock()
        self._results: dict[str, Result] = {}
        self._altered: dict[tuple[str, int], Result | None] = {}

    @cached_property
    def _db(self) -> apsw.Connection:
        db = connect(self._story.setting)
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
                self._results[sql] = select(self._db, sql, self._story.model, MOST_STEPS, MOST_ROWS)
            return self._results[sql]

    def rows_if_any(self, sql: str) -> list[list[Any]]:
        """For a query that was written for other data, and may fail on this."""
        try:
            return self.run(sql).rows
        except Invalid:
            return []

    def comes_from_the_data(self, sql: str, column: int, value: float) -> bool:
        """Whether the value goes away when the data is altered. One that the query made up does not."""
        for alteration in range(4):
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
                    self._altered[sql, alteration] = select(self._db, sql, self._story.model, 20 * MOST_STEPS, 10_000)
                except Invalid:
                    self._altered[sql, alteration] = None
                finally:
                    self._db.execute("ROLLBACK TO altered; RELEASE altered")
            return self._altered[sql, alteration]


def _alterations(table: Table) -> tuple[str, ...]:
    """Every row three times; every amount changed; half of the rows gone; and every date three days on."""
    name, fixed = quoted(table.name), (*table.references, *table.key)
    amounts = [quoted(c.name) for c in table.columns.values() if c.is_number and c.name not in fixed]
    changes = ", ".join(f"{each} = {each} * (1.37 + _rowid_ % 5)" for each in amounts)
    delays = ", ".join(f"{quoted(c.name)} = {_three_days_on(c)}" for c in table.columns.values() if c.is_time)
    return (
        f"INSERT INTO {name} SELECT t.* FROM {name} AS t, (SELECT 1 UNION SELECT 2)",
        f"UPDATE {name} SET {changes}" if changes else "",
        f"DELETE FROM {name} WHERE _rowid_ % 2 OR _rowid_ > (SELECT 0.8 * max(_rowid_) FROM {name})",
        f"UPDATE {name} SET {delays}" if delays else "",
    )


def _three_days_on(column: Column) -> str:
    name = quoted(column.name)
    if column.encoding in TICKS_A_SECOND:
        return f"{name} + {3 * 86_400 * TICKS_A_SECOND[column.encoding]}"
    if column.encoding:
        day = f"printf('%d-%02d-%02d', {name} / 10000, {name} / 100 % 100, {name} % 100)"
        return f"strftime('%Y%m%d', {day}, '+3 days')"
    return f"{'date' if column.kind == 'date' else 'datetime'}({name}, '+3 days')"


@lru_cache(maxsize=8)
def _background(model: Model, setting: Setting) -> bytes:
    """As in most warehouses, keys are not enforced, which is how a row comes to be there twice."""
    db = connect(setting)
    db.execute("PRAGMA page_size = 1024; PRAGMA writable_schema = ON")  # a table's name may start with sqlite_
    for table in model.tables.values():
        columns = ", ".join(f"{quoted(c.name)} {_TYPES.get(c.kind, 'TEXT')}" for c in table.columns.values())
        db.execute(f"CREATE TABLE {quoted(table.name)} ({columns})")
        _insert(db, table, background(model, setting, table))
    return db.serialize("main")


def _insert(db: apsw.Connection, table: Table, rows: Sequence[Row]) -> None:
    sql = f"INSERT INTO {quoted(table.name)} VALUES ({', '.join('?' * len(table.columns))})"
    db.executemany(sql, ([row[name] for name in table.columns] for row in rows))
