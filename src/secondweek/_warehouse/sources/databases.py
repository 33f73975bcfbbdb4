"""Copies the tables of SQLite, DuckDB and PostgreSQL databases. Each is opened read-only."""

import itertools
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import apsw
import duckdb

from secondweek._envs.warehouse.figures import literal, quoted
from secondweek._errors import SecondweekError
from secondweek._warehouse.sources.catalogue import Catalogue, Declared

_ROWS_AT_ONCE = 50_000


def read_sqlite(catalogue: Catalogue, path: Path) -> None:
    # With no journal beside it the file is whole, and need not have one made for it.
    is_whole = not any(Path(f"{path}-{journal}").exists() for journal in ("wal", "journal"))
    address = f"file:{quote(str(path.resolve()))}?mode=ro{'&immutable=1' * is_whole}"
    try:
        with closing(apsw.Connection(address, apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)) as db:
            listing = (
                "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual', 'view')"
            )
            order = [name for (name,) in db.execute("SELECT name FROM sqlite_schema")]
            names = [name for (name,) in db.execute(listing) if not name.startswith("sqlite_")]
            for name in filter(catalogue.wants, sorted(names, key=order.index)):
                with catalogue.reading(name, apsw.Error):
                    _copy_from_sqlite(catalogue, db, name)
    except apsw.Error as error:
        raise SecondweekError(f"{path} cannot be read as a SQLite database: {error}. Copy it again.") from None


def _copy_from_sqlite(catalogue: Catalogue, db: apsw.Connection, name: str) -> None:
    columns: list[Any] = list(db.execute("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)))
    key = tuple(column for column, _, place in sorted(columns, key=lambda column: column[2]) if place)
    # CREATE TABLE ... AS gives NUM to dates and to numbers alike.
    table = Declared(name, {column: "" if kind.upper() in ("NUM", "ANY") else kind for column, kind, _ in columns}, key)
    links = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?) GROUP BY id HAVING count(*) = 1'
    table.references = {str(own): (str(parent), to and str(to)) for own, parent, to in db.execute(links, (name,))}
    cells = ", ".join(f"iif(typeof({c}) = 'blob', hex({c}), CAST({c} AS TEXT))" for c in map(quoted, table.types))
    catalogue.declare(table)
    rows: Any = db.execute(f"SELECT {cells} FROM {quoted(name)}")
    while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        catalogue.add_rows(table, list(table.types), batch)


def flat_names(tables: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A table keeps its schema in its name only where two schemas have one of that name."""
    uses = Counter(name.casefold() for _, name in tables)
    return {(schema, name): f"{schema}.{name}" if uses[name.casefold()] > 1 else name for schema, name in tables}


def read_duckdb(catalogue: Catalogue, path: Path) -> None:
    db = catalogue.db
    try:
        db.execute(f"ATTACH {literal(str(path.resolve()))} AS theirs (READ_ONLY, TYPE duckdb)")
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise SecondweekError(
            f"{path} cannot be opened: {cause} Close whatever is writing to it, or copy it."
        ) from None
    listing = (
        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = 'theirs' ORDER BY ALL"
    )
    for (schema, name), flat in flat_names(db.execute(listing).fetchall()).items():
        if not catalogue.wants(flat):
            continue
        with catalogue.reading(flat):
            address = f"theirs.{quoted(schema)}.{quoted(name)}"
            table = Declared(flat, {row[0]: row[1] for row in db.execute(f"DESCRIBE {address}").fetchall()})
            constraints = db.execute(
                "SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names "
                "FROM duckdb_constraints() WHERE database_name = 'theirs' AND schema_name = ? AND table_name = ?",
                [schema, name],
            )
            for kind, columns, parent, targets in constraints.fetchall():
                if kind == "PRIMARY KEY":
                    table.key = tuple(columns)
                elif kind == "FOREIGN KEY" and len(columns) == 1:
                    table.references[columns[0]] = (f"{schema}.{parent}", targets[0])
            is_view = db.execute(
                "FROM duckdb_views() WHERE database_name = 'theirs' AND view_name = ?", [name]
            ).fetchall()
            catalogue.use_query(catalogue.declare(table), f"FROM {address}", copy=bool(is_view))
