"""Turns table exports into a schema and starting rows."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._audit.native.auditor import UNFINISHED
from secondweek._errors import SecondweekError
from secondweek._scaffold.columns import typed
from secondweek._scaffold.writing import Names, snake
from secondweek._tables import Table, read_table
from secondweek._workplace.workplace import _OFFICE_SCHEMA
from secondweek._world.keyed import Refs
from secondweek._world.rows import quoted

_MOST_ROWS, _MOST_COLUMNS = 200_000, 500


@dataclass
class Data:
    schema: str = ""
    rows: dict[str, str] = field(default_factory=dict)  # JSON Lines, by table
    notes: list[str] = field(default_factory=list)


def convert(paths: Sequence[Path], refs: Refs) -> Data:
    data, count = Data(), 0
    names = Names(re.findall(r"CREATE \w+ (\w+)", _OFFICE_SCHEMA))
    for path in paths:
        table = read_table(path)
        if (count := count + len(table.rows)) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
            raise SecondweekError(
                f"{path} takes the tables past {_MOST_ROWS:,} rows in all, or {_MOST_COLUMNS} columns. Export a sample."
            )
        wanted = snake(path.stem) or "records"
        name = names.claim(f"table_{wanted}" if wanted.startswith(("sqlite", "pragma")) else wanted)
        renamed = [f"It is the table {name}."] if name != snake(path.stem) else []
        data.notes += [f"{path}: {note}" for note in (*renamed, *table.notes, *_add(data, name, table, refs))]
    return data


def _add(data: Data, name: str, table: Table, refs: Refs) -> list[str]:
    """Every row gets a ref like those of a task's rows. The source's ids stay, in their own columns."""
    prefix = re.sub(r"[^A-Z]", "", name.upper())[:3] or "REC"
    rows = [{"ref": refs.new(prefix)} for _ in table.rows]
    names, notes = Names(["ref"]), []
    lines = [("ref TEXT PRIMARY KEY", "")]
    for place, heading in enumerate(table.columns):
        plain = snake(heading, ascii_only=False)
        wanted = "source_ref" if plain == "ref" else plain or f"column_{place + 1}"
        column = typed(wanted, [row[place] for row in table.rows], table.separator)
        in_cents = column.is_money or (wanted.endswith("_cents") and column.kind == "INTEGER")
        title = names.claim(wanted.removesuffix("_cents"), "_cents") if in_cents else names.claim(wanted)
        if title != plain:
            notes.append(f"{heading!r} is the column {title}.")
        if column.doubt:
            notes.append(f"{title}: {column.doubt}.")
        lines.append(
            (f"{quoted(title)} {column.kind}", column.doubt and f"  -- {UNFINISHED}: {title}: {column.doubt}.")
        )
        for row, value in zip(rows, column.values, strict=True):
            row[title] = value
    body = "".join(f"  {line}{',' * (n < len(lines))}{remark}\n" for n, (line, remark) in enumerate(lines, 1))
    data.schema += f"\nCREATE TABLE {quoted(name)} (\n{body});\n"
    data.rows[name] = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return notes
