"""A company's starting data, built once and shared by every episode.

Each thread has one in-memory copy, inside a transaction that is never committed. A world is only a
list of changes: the copy is rolled back and that list replayed when another world needs it. So a live
episode holds no connection or file, and costs what it changed, whatever the size of the company.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from operator import indexOf, is_
from typing import Any

import apsw

from secondweek._errors import AuthoringError
from secondweek._world import keyed
from secondweek._world.rows import Change, Row, quoted

_STATEMENTS_KEPT = 512


class Base:
    def __init__(self, schema: str, tables: Mapping[str, Iterable[Row]]) -> None:
        db = apsw.Connection(":memory:")
        db.execute("PRAGMA page_size = 1024")  # every savepoint copies the pages that it touches
        try:
            db.execute(schema).fetchall()
        except apsw.Error as error:
            raise AuthoringError(f"The schema is not valid SQLite: {error}") from error
        self.columns = _columns(db)
        self.has_triggers = bool(db.execute("SELECT 1 FROM sqlite_schema WHERE type = 'trigger'").fetchall())
        self.plain_tables = frozenset(filter(partial(_is_plain, db), self.columns))
        self.rows: dict[str, Row | None] = {}  # those that have been read so far
        self._inserts: dict[tuple[str, ...], str] = {}
        with db:
            for table, rows in tables.items():
                self._load(db, table, rows)
        for child, _, parent, _ in db.execute("PRAGMA foreign_key_check").fetchall():
            raise AuthoringError(f"A row of {child!r} points to a row of {parent!r} that does not exist.")
        self.table_of: dict[str, str] = {}
        for table in self.columns:
            for (ref,) in db.execute(f"SELECT ref FROM {quoted(table)}"):
                if self.table_of.setdefault(ref, table) != table:
                    raise AuthoringError(f"{ref} is in {table!r} and {self.table_of[ref]!r}. Make refs unique.")
        self._image = db.serialize("main")
        self._local = threading.local()

    def _load(self, db: apsw.Connection, table: str, rows: Iterable[Row]) -> None:
        for row in rows:
            try:
                db.execute(self.insert_sql(table, row), tuple(row.values()))
            except (apsw.Error, TypeError) as error:
                raise AuthoringError(f"Row {row.get('ref')!r} does not fit {table!r}: {error}") from error

    def insert_sql(self, table: str, row: Row) -> str:
        key = (table, *row)
        if (sql := self._inserts.get(key)) is None:
            names, marks = ",".join(map(quoted, row)), ",".join("?" * len(row))
            sql = self._inserts[key] = f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})"
        return sql

    @cached_property
    def digest(self) -> str:
        """Of the content: the bytes of the database would differ between SQLite versions."""
        db = self.connect()
        return keyed.digest(
            [
                (table, columns, db.execute(f"SELECT * FROM {quoted(table)} ORDER BY ref").fetchall())
                for table, columns in self.columns.items()
            ]
        )

    def connect(self) -> apsw.Connection:
        db = apsw.Connection(":memory:", statementcachesize=_STATEMENTS_KEPT)
        db.deserialize("main", self._image)
        return db

    def copy_for_thread(self) -> "Copy":
        try:
            copy: Copy = self._local.copy
        except AttributeError:
            copy = self._local.copy = Copy(self)
        return copy


class Copy:
    """One thread's connection, showing the base with `applied` laid over it."""

    def __init__(self, base: Base) -> None:
        self.db = base.connect()
        self.applied: Sequence[Change] = ()
        self.captured: list[Change] | None = None
        self.names: dict[str, tuple[str, ...]] = {}  # of each statement's columns
        self._base = base
        self.db.execute("PRAGMA foreign_keys = ON; PRAGMA journal_mode = MEMORY").fetchall()
        self.db.execute("PRAGMA temp_store = MEMORY; PRAGMA cache_spill = OFF; PRAGMA cache_size = -65536")
        # Deferred, so that a replay may come in any order. World.transaction checks after each write.
        self.db.execute("BEGIN; PRAGMA defer_foreign_keys = ON; SAVEPOINT base")
        self.db.preupdate_hook(self._capture)

    def show(self, changes: Sequence[Change]) -> None:
        if self.captured is not None:
            raise AuthoringError("A world was read while another was being written.")
        kept = _common_start(self.applied, changes)
        undo = [Change(c.table, c.ref, c.after, c.before) for c in reversed(self.applied[kept:])] if kept else []
        if len(undo) >= kept:
            self.db.execute("ROLLBACK TO base")
            kept, undo = 0, []
        self.spoil()  # in case the replay is interrupted
        self._be_live(False)
        try:
            for change in (*undo, *changes[kept:]):
                self._replay(change)
        finally:
            self._be_live(True)
        self.applied = changes

    def remember(self, sql: str, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(self.names) > _STATEMENTS_KEPT:
            self.names.clear()
        self.names[sql] = names
        return names

    def spoil(self) -> None:
        """Match no world, so that the next use starts again from the base."""
        self.applied = (Change("", "", None, None),)

    def _be_live(self, on: bool) -> None:
        """A replay is not captured again, and already holds whatever its triggers did."""
        self.db.preupdate_hook(self._capture if on else None)
        if self._base.has_triggers:  # the switch empties the statement cache
            self.db.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, int(on))

    def _replay(self, change: Change) -> None:
        if change.after is None:
            self.db.execute(f"DELETE FROM {quoted(change.table)} WHERE ref = ?", (change.ref,))
        elif change.before is None:
            self.db.execute(self._base.insert_sql(change.table, change.after), tuple(change.after.values()))
        elif fields := change.fields:
            self.db.execute(update_sql(change.table, tuple(fields)), (*(change.after[f] for f in fields), change.ref))

    def _capture(self, update: Any) -> None:
        if self.captured is None:
            return
        table, operation = update.table_name, update.op
        names = self._base.columns[table]
        before = dict(zip(names, update.old, strict=True)) if operation != "INSERT" else None
        after = dict(zip(names, update.new, strict=True)) if operation != "DELETE" else None
        self.captured.append(Change(table, (before or after or {})["ref"], before, after))


def _common_start(old: Sequence[Change], new: Sequence[Change]) -> int:
    """How many changes both begin with. It runs at every move between worlds, so it has no Python loop."""
    return indexOf(chain(map(is_, old, new), [False]), False)


@lru_cache(maxsize=1024)
def update_sql(table: str, fields: tuple[str, ...]) -> str:
    return f"UPDATE {quoted(table)} SET {','.join(f'{quoted(name)} = ?' for name in fields)} WHERE ref = ?"


def _is_plain(db: apsw.Connection, table: str) -> bool:
    """Whether a captured row is just what SELECT would give, and its text compares as it does in Python."""
    columns = db.execute("SELECT upper(type), hidden FROM pragma_table_xinfo(?)", (table,)).fetchall()
    ((definition,),) = db.execute("SELECT upper(sql) FROM sqlite_schema WHERE name = ?", (table,)).fetchall()
    return "COLLATE" not in str(definition) and all(kind in ("TEXT", "INTEGER") and not hid for kind, hid in columns)


def _columns(db: apsw.Connection) -> dict[str, tuple[str, ...]]:
    columns = {}
    listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
    for (table,) in db.execute(listing).fetchall():
        info = db.execute("SELECT name, upper(type), pk FROM pragma_table_info(?)", (table,)).fetchall()
        if [(name, kind) for name, kind, key in info if key] != [("ref", "TEXT")]:
            raise AuthoringError(f"Table {table!r} needs `ref TEXT PRIMARY KEY` as its only key.")
        columns[str(table)] = tuple(str(name) for name, _, _ in info)
    return columns
