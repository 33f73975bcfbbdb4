"""The state of one episode: a shared base, and the changes laid over it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import apsw

from secondweek._errors import AuthoringError
from secondweek._world.base import Base, Copy, update_sql
from secondweek._world.rows import Change, Clue, Row, Rows, net_changes, quoted, where_clause


class World:
    """Tables of rows, each with a `ref` that no other row has."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._changes: tuple[Change, ...] = ()
        self._table_of: dict[str, str] = {}
        # While grading: the calls so far, of the tools that a check asks about.
        self._calls: dict[str, tuple[Any, ...]] = {}

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """Run one SQL statement. Pass every value as a `?` parameter."""
        copy = self._copy()
        if copy.captured is None:
            return self._read(copy, sql, parameters)
        return self._write(copy, sql, parameters)

    def get(self, ref: str | None, table: str | None = None) -> Row | None:
        """The row with this ref, if there is one (in this table)."""
        table = table or self.table_of(ref)
        if table is None:
            return None
        rows = self.query(f"SELECT * FROM {quoted(table)} WHERE ref = ?", ref)
        return rows[0] if rows else None

    def __getitem__(self, ref: str) -> Row:
        if (row := self.get(ref)) is None:
            raise KeyError(ref)
        return row

    def find(self, table: str, /, **where: object) -> list[Row]:
        """The rows whose columns have these values, in order of ref."""
        clause, values = where_clause(table, where)
        # The plus keeps SQLite from walking the whole table in key order to save a sort.
        return self.query(f"SELECT * FROM {quoted(table)} WHERE {clause} ORDER BY +ref", *values)

    def table_of(self, ref: str | None) -> str | None:
        """The table that has, or once had, this ref."""
        if ref is None:
            return None
        return self._table_of.get(ref) or self._base.table_of.get(ref)

    def insert(self, table: str, /, **row: Any) -> Row:
        if self.table_of(row["ref"]) not in (None, table):
            raise AuthoringError(f"{row['ref']} is already in {self.table_of(row['ref'])!r}.")
        copy = self._copy()
        captured = _must_be_writing(copy)
        mark = len(captured)
        self._write(copy, self._base.insert_sql(table, row), tuple(row.values()))
        return dict(captured[mark].after or {})

    def update(self, ref: str, /, **fields: Any) -> Row:
        table = self.table_of(ref)
        if table is None:
            raise KeyError(ref)
        self.query(update_sql(table, tuple(fields)), *fields.values(), ref)
        return self[ref]

    def delete(self, ref: str) -> None:
        table = self.table_of(ref)
        if table is None:
            raise KeyError(ref)
        self.query(f"DELETE FROM {quoted(table)} WHERE ref = ?", ref)

    def _resolve(self, clue: Clue) -> set[str]:
        if isinstance(clue, Rows):
            return {row["ref"] for row in self.find(clue.table, **clue.where)}
        return {clue}

    @contextmanager
    def _transaction(self) -> Iterator[list[Change]]:
        """All or nothing. The list holds the net changes once the block has ended well."""
        copy = self._copy()
        changes: list[Change] = []
        known = dict(self._table_of)
        copy.db.execute("SAVEPOINT call")
        captured: list[Change] = []
        copy.captured = captured
        try:
            yield changes
            if captured and copy.db.status(apsw.SQLITE_DBSTATUS_DEFERRED_FKS)[0]:
                raise apsw.ConstraintError("a record would point to one that does not exist")
        except BaseException:
            copy.db.execute("ROLLBACK TO call")
            self._table_of = known
            raise
        else:
            if captured:
                changes += net_changes(captured)
                copy.applied = self._changes = (*self._changes, *changes)
        finally:
            copy.captured = None
            copy.db.execute("RELEASE call")

    def _apply(self, changes: Iterable[Change]) -> None:
        changes = tuple(changes)
        if changes:
            self._changes += changes
            self._table_of.update((change.ref, change.table) for change in changes)

    def _fork(self) -> "World":
        twin = World(self._base)
        twin._changes, twin._table_of, twin._calls = self._changes, dict(self._table_of), self._calls
        return twin

    def _copy(self) -> Copy:
        copy = self._base.copy_for_thread()
        if copy.applied is not self._changes:
            copy.show(self._changes)
        return copy

    def _read(self, copy: Copy, sql: str, parameters: Sequence[Any]) -> list[Row]:
        before = copy.db.total_changes()
        rows = _fetch(copy, sql, parameters)
        if copy.db.total_changes() != before:
            copy.spoil()
            _must_be_writing(copy)
        return rows

    def _write(self, copy: Copy, sql: str, parameters: Sequence[Any]) -> list[Row]:
        captured = _must_be_writing(copy)
        mark = len(captured)
        try:
            rows = _fetch(copy, sql, parameters)
        except apsw.Error:
            del captured[mark:]  # SQLite has undone the statement
            raise
        for change in captured[mark:]:
            if change.after and change.after["ref"] != change.ref:
                raise AuthoringError(f"The ref of {change.ref} cannot be changed.")
            self._table_of[change.ref] = change.table
        return rows


def _fetch(copy: Copy, sql: str, parameters: Sequence[Any]) -> list[Row]:
    cursor = copy.db.execute(sql, parameters)
    try:
        names = _names(cursor.get_description())
    except apsw.ExecutionCompleteError:
        return []
    return [dict(zip(names, row)) for row in cursor]  # noqa: B905 (a keyword halves the speed of zip)


def _names(description: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    return next(zip(*description))  # noqa: B905


def _must_be_writing(copy: Copy) -> list[Change]:
    if copy.captured is None:
        raise AuthoringError("Only a tool, an event or a family's build function may change the world.")
    return copy.captured
