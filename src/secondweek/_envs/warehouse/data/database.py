"""A SQLite database that an agent queries, and the test of whether a number really came from its rows."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import apsw

from secondweek.authoring import Invalid

from ..citing import is_rounding_of, number_in
from ..figures import quoted
from ..model import TICKS_A_SECOND, Column, Field, Model, Table
from .querying import Limits, Result, select

_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}


class Database:
    """Subclasses say where the rows come from."""

    limits = Limits()

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lock = threading.RLock()
        self._results: dict[str, Result] = {}
        self._altered: dict[tuple[str, tuple[str, ...]], Result | None] = {}

    def connection(self, sql: str) -> apsw.Connection:
        """One that holds whatever this query needs."""
        raise NotImplementedError

    def run(self, sql: str) -> Result:
        with self._lock:
            if sql not in self._results:
                if len(self._results) > 500:
                    self._results.clear()
                    self._altered.clear()
                self._results[sql] = select(self.connection(sql), sql, self.model, self.limits)
            return self._results[sql]

    def rows_if_any(self, sql: str) -> list[list[Any]]:
        """For a query that was written for other data, and may fail on this."""
        try:
            return self.run(sql).rows
        except Invalid:
            return []

    def comes_from_the_data(self, sql: str, row: Sequence[Any], column: int, cited: float) -> bool:
        """Whether the figure, as it was cited, goes away when the data is altered. One that the query made up does not.

        It is looked for in the rows that have the same words as its own, such as its day, or failing those in all.
        """
        tables = [self.model.tables[name] for name in sorted({name for name, _ in self.run(sql).reads})]
        for changes in zip(*map(_alterations, tables), strict=True):
            if (result := self._on_altered_data(sql, changes)) and not result.has_more:
                alike = [other for other in result.rows if _words(other) == _words(row)] or result.rows
                cells = [other[column] for other in alike if not _is_empty(other[column])]
                if cells and not any(is_rounding_of(cited, cell) for cell in cells):
                    return True
        return False

    def depends_on(self, sql: str, field: Field) -> bool:
        """Whether what the query showed would be different were that column empty."""
        emptied = self._on_altered_data(sql, (f"UPDATE {quoted(field.table)} SET {quoted(field.column)} = NULL",))
        return emptied is None or emptied.rows[: self.limits.rows] != self.run(sql).rows

    def _on_altered_data(self, sql: str, alteration: tuple[str, ...]) -> Result | None:
        with self._lock:
            db = self.connection(sql)
            if (sql, alteration) not in self._altered:
                db.execute("SAVEPOINT altered")
                try:
                    for change in alteration:
                        db.execute(change)
                    wider = replace(self.limits, rows=10_000, steps=max(self.limits.steps, 40_000_000))
                    self._altered[sql, alteration] = select(db, sql, self.model, wider)
                except Invalid:
                    self._altered[sql, alteration] = None
                finally:
                    db.execute("ROLLBACK TO altered; RELEASE altered")
            return self._altered[sql, alteration]


def create(db: apsw.Connection, table: Table) -> None:
    """As in most warehouses, keys are not enforced, which is how a row comes to be there twice."""
    columns = ", ".join(f"{quoted(c.name)} {_TYPES.get(c.kind, 'TEXT')}" for c in table.columns.values())
    db.execute("PRAGMA writable_schema = ON")  # a table's name may start with sqlite_
    db.execute(f"CREATE TABLE {quoted(table.name)} ({columns}); PRAGMA writable_schema = OFF")


def insert(db: apsw.Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    db.executemany(f"INSERT INTO {quoted(table.name)} VALUES ({', '.join('?' * len(table.columns))})", rows)


def _is_empty(cell: object) -> bool:
    """`printf` writes NULL as a zero."""
    return cell is None or (isinstance(cell, str) and number_in(cell) == 0)


def _words(row: Sequence[Any]) -> list[str]:
    return [cell for cell in row if isinstance(cell, str)]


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
