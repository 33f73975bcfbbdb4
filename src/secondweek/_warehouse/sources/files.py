"""Reads CSV and Parquet files, alone or as the rows of a table that some DDL declares."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from secondweek._envs.warehouse.figures import literal, quoted
from secondweek._errors import SecondweekError
from secondweek._tables import Table, read_table, read_text
from secondweek._warehouse.names import squashed
from secondweek._warehouse.sources.catalogue import Catalogue, Declared, distinct_names
from secondweek._warehouse.sources.headers import ROWS_COMPARED, is_data
from secondweek._warehouse.sources.statements import CREATES_A_TABLE

_LARGEST_IN_MEMORY = 20_000_000  # bytes


def _pattern(file: Path) -> str:
    """DuckDB takes a path for a glob."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(file.resolve())))


def read_parquet(catalogue: Catalogue, name: str, files: Sequence[Path]) -> None:
    """In place: the file may be larger than memory."""
    is_partitioned = all("=" in file.parent.name for file in files)
    paths = ", ".join(map(_pattern, files))
    sql = f"FROM read_parquet([{paths}], union_by_name = true, hive_partitioning = {is_partitioned})"
    types = {row[0]: row[1] for row in catalogue.db.execute(f"DESCRIBE {sql}").fetchall()}
    table = catalogue.find(name) or catalogue.declare(Declared(name, types))
    table.types = types
    # A path that had to be escaped cannot be put on the list of those that queries may open.
    catalogue.use_query(table, sql, copy=any(re.search(r"[*?\[]", str(file.resolve())) for file in files))
    catalogue.files += [file.resolve() for file in files]


def ddl_in(file: Path) -> str | None:
    """Catalogues are often exported as a CSV with each table's CREATE statement in a column."""
    if file.stat().st_size > _LARGEST_IN_MEMORY or file.suffix.lower() == ".gz":
        return None
    try:
        text = read_text(file)
    except SecondweekError:  # it is met again when the file is read as rows
        return None
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in ",;|\t" if CREATES_A_TABLE.search(text) else ():
        rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        statements = [cell.strip() for row in rows for cell in row if re.match(r"\s*CREATE\s", cell, re.IGNORECASE)]
        if 2 * len(statements) >= sum(any(row) for row in rows) - 4 and any(map(CREATES_A_TABLE.match, statements)):
            return ";\n".join(statements)
    return None


def read_separated(catalogue: Catalogue, name: str, file: Path) -> None:
    """Adds the file's rows to the table, which it declares if need be."""
    declared = catalogue.find(name)
    if file.stat().st_size > _LARGEST_IN_MEMORY or file.suffix.lower() == ".gz":
        _read_large(catalogue, name, file, declared)
        return
    read = (declared and _without_a_header(file, declared)) or read_table(file)
    if not declared and read.separator and is_data(read.columns, read.rows):
        raise SecondweekError(f"{file} starts with what looks like data. Put a row of column names above it.")
    catalogue.notes += [f"{file.name}: {note}" for note in read.notes]
    columns = _columns(catalogue, name, read.columns, declared)
    rows = [[cell or None if isinstance(cell, str) else _as_text(cell) for cell in row] for row in read.rows]
    table = declared or catalogue.tables[name]
    table.separator = read.separator
    catalogue.add_rows(table, columns, rows)


def _as_text(cell: object) -> str | None:
    return None if cell is None else json.dumps(cell)


def _columns(catalogue: Catalogue, name: str, header: Sequence[str], declared: Declared | None) -> list[str]:
    if declared is None:
        if distinct_names(header) != list(header):
            catalogue.notes.append(f"{name} has blank or repeated column names, which were numbered.")
        return list(catalogue.declare(Declared(name, dict.fromkeys(distinct_names(header), ""))).types)
    known = {squashed(column): column for column in declared.types}
    for column in (column for column in header if not declared.column(column) and squashed(column) not in known):
        raise SecondweekError(f"Its file has a column {column!r} that the table has not. Make the two agree.")
    return [declared.column(column) or known[squashed(column)] for column in header]


def _is_header(cells: Sequence[str], table: Declared) -> bool:
    return 2 * len(set(map(squashed, cells)) & set(map(squashed, table.types))) >= len(table.types)


def _without_a_header(file: Path, table: Declared) -> Table | None:
    """None if it has one. The separator is whichever gives the table's number of columns."""
    text, width = read_text(file), len(table.types)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    best: tuple[int, str, list[tuple[int, list[str]]]] = (-1, "", [])
    for separator in ",|\t;":
        for is_quoted in (True, False) if '"' in text else (True,):
            quoting: Any = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
            reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting)
            lines = [(reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells)]
            if any(_is_header(cells, table) for _, cells in lines[:20]):
                return None
            lines = [(n, cells[:width] if not "".join(cells[width:]).strip() else cells) for n, cells in lines]
            best = max(
                best, (sum(len(cells) == width for _, cells in lines), separator, lines), key=lambda each: each[0]
            )
    _, separator, lines = best
    notes = []
    while len(lines) > 1 and width > 2 and len([cell for cell in lines[0][1] if cell.strip()]) == 1:
        notes.append(f"Left out the title on line {lines.pop(0)[0]}.")
    for number, cells in (line for line in lines if len(line[1]) != width):
        raise SecondweekError(f"{file}, line {number}, has {len(cells)} values for the table's {width} columns.")
    return Table(list(table.types), [cells for _, cells in lines], separator, notes)


def _read_large(catalogue: Catalogue, name: str, file: Path, declared: Declared | None) -> None:
    db = catalogue.db
    separator, skipped = db.execute(f"SELECT Delimiter, SkipRows FROM sniff_csv({_pattern(file)})").fetchall()[0]
    if skipped:
        catalogue.notes.append(f"{file.name}: Left out what is above line {skipped + 1}.")
    reading = f"FROM read_csv({_pattern(file)}, all_varchar = true, hive_partitioning = false"
    top = db.execute(f"{reading}, header = false) LIMIT {ROWS_COMPARED}").fetchall()
    first, below = [cell or "" for cell in top[0]], [row for row in top if row != top[0]]
    has_header = not declared or _is_header(first, declared)
    if not declared and (any(re.fullmatch(r"[-+]?[\d.,/:-]+", cell) for cell in first) or is_data(first, below)):
        raise SecondweekError(f"{file}, line {skipped + 1}, looks like data. Put a row of column names above it.")
    columns = _columns(catalogue, name, first, declared) if has_header or not declared else list(declared.types)
    table = declared or catalogue.tables[name]
    table.separator = separator
    into = f"{catalogue.as_read(table)} ({', '.join(map(quoted, columns))})"
    db.execute(f"INSERT INTO {into} {reading}, header = {has_header})")
