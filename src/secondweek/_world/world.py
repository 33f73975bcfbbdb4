"""The state of one episode: a shared base, and the changes laid over it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
        self._latest: dict[str, Change] = {}  # the last change to each ref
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
        if type(ref) is str and table in self._base.plain_tables:
            row = self._kept_row(ref, table)
            return row and dict(row)
        return self._select(ref, table)

    def __getitem__(self, ref: str) -> Row:
        if (row := self.get(ref)) is None:
            raise KeyError(ref)
        return row

    def find(self, table: str, /, **where: object) -> list[Row]:
        """The rows whose columns have these values, in order of ref."""
        if type(ref := where.get("ref")) is str and table in self._base.plain_tables:
            row = self._kept_row(ref, table)
            if row and (is_match := _matches_plainly(row, where)) is not None:
                return [dict(row)] if is_match else []
        clause, values = where_clause(table, where)
        # The plus keeps SQLite from walking the whole table in key order to save a sort.
        return self.query(f"SELECT * FROM {quoted(table)} WHERE {clause} ORDER BY +ref", *values)

    def table_of(self, ref: str | None) -> str | None:
        """The table that has, or once had, this ref."""
        if ref is None:
            return None
        change = self._latest.get(ref)
        return change.table if change else self._base.table_of.get(ref)

    def insert(self, table: str, /, **row: Any) -> Row:
        if self.table_of(row["ref"]) not in (None, table):
            raise AuthoringError(f"{row['ref']} is already in {self.table_of(row['ref'])!r}.")
        copy = self._copy()
        captured = _must_be_writing(copy)
        mark = len(captured)
        sql = self._base.insert_sql(table, row)
        copy.names[sql] = ()
        self._write(copy, sql, tuple(row.values()))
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

    def _kept_row(self, ref: str, table: str) -> Row | None:
        """Most reads are of one record. Answering them here saves moving the database to this world."""
        if change := self._latest.get(ref):
            return change.after if change.table == table else self._select(ref, table)
        if self._base.table_of.get(ref) != table:
            return None
        if ref not in self._base.rows:
            self._base.rows[ref] = self._select(ref, table)
        return self._base.rows[ref]

    def _select(self, ref: str | None, table: str) -> Row | None:
        rows = self.query(f"SELECT * FROM {quoted(table)} WHERE ref = ?", ref)
        return rows[0] if rows else None

    def _resolve(self, clue: Clue) -> set[str]:
        if isinstance(clue, Rows):
            return {row["ref"] for row in self.find(clue.table, **clue.where)}
        return {clue}

    @contextmanager
    def _transaction(self) -> Iterator[list[Change]]:
        """All or nothing. The list holds the net changes once the block has ended well."""
        copy = self._copy()
        changes: list[Change] = []
        known = dict(self._latest)
        copy.db.execute("SAVEPOINT call")
        captured: list[Change] = []
        copy.captured = captured
        try:
            yield changes
            if captured and copy.db.status(apsw.SQLITE_DBSTATUS_DEFERRED_FKS)[0]:
                raise apsw.ConstraintError("a record would point to one that does not exist")
        except BaseException:
            copy.db.execute("ROLLBACK TO call")
            self._latest = known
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
            self._latest.update((change.ref, change) for change in changes)

    def _fork(self) -> "World":
        twin = World(self._base)
        twin._changes, twin._latest, twin._calls = self._changes, dict(self._latest), self._calls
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
            self._latest[change.ref] = change
        return rows


def _matches_plainly(row: Row, where: Mapping[str, object]) -> bool | None:
    """None unless text meets text and an integer an integer, since SQLite has its own rules for the rest."""
    is_match = True
    for name, wanted in where.items():
        if (kind := type(value := row.get(name))) not in (str, int):
            return None
        options = wanted if isinstance(wanted, tuple) else (wanted,)
        for option in options:
            if type(option) is not kind:
                return None
        is_match = is_match and value in options
    return is_match


def _fetch(copy: Copy, sql: str, parameters: Sequence[Any]) -> list[Row]:
    cursor = copy.db.execute(sql, parameters)
    if (names := copy.names.get(sql)) is None:
        try:
            names = copy.remember(sql, next(zip(*cursor.get_description(), strict=True)))
        except apsw.ExecutionCompleteError:  # it gave no rows
            return []
    return [dict(zip(names, row)) for row in cursor]  # noqa: B905 (a keyword halves the speed of zip)


def _must_be_writing(copy: Copy) -> list[Change]:
    if copy.captured is None:
        raise AuthoringError("Only a tool, an event or a family's build function may change the world.")
    return copy.captured
