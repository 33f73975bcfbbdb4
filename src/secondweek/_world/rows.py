"""Rows, changes to rows, and descriptions of rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Change:
    """One record before and after. `before` is None for a new record, `after` for a deleted one."""

    table: str
    ref: str
    before: Row | None
    after: Row | None

    @property
    def fields(self) -> list[str]:
        """The columns whose value differs."""
        if self.before is None or self.after is None:
            return list(self.before or self.after or ())
        return [name for name, value in self.after.items() if self.before[name] != value]


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """One change for each record, leaving out records that ended as they began."""
    merged: dict[str, Change] = {}
    for change in changes:
        first = merged.get(change.ref)
        merged[change.ref] = Change(change.table, change.ref, first.before, change.after) if first else change
    return [change for change in merged.values() if change.before != change.after]


class Rows:
    """The rows of a table whose columns have these values. A tuple means any one of its values."""

    __slots__ = ("table", "where")

    def __init__(self, table: str, /, **where: object) -> None:
        self.table = table
        self.where = where

    def matches(self, row: Row) -> bool:
        return all(
            row[name] in wanted if isinstance(wanted, tuple) else row[name] == wanted
            for name, wanted in self.where.items()
        )

    def __repr__(self) -> str:
        conditions = ", ".join(f"{name}={wanted!r}" for name, wanted in self.where.items())
        return f"{self.table}({conditions})"


# A record named by its ref or, where it does not exist yet, by what it will hold.
Clue = str | Rows


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def where_clause(table: str, where: Mapping[str, object]) -> tuple[str, list[object]]:
    """SQL and parameters. Columns are qualified, or SQLite would read a misspelt one as a string."""
    terms: list[str] = []
    values: list[object] = []
    for name, wanted in where.items():
        column = f"{quoted(table)}.{quoted(name)}"
        if isinstance(wanted, tuple):
            terms.append(f"{column} IN ({','.join('?' * len(wanted))})")
            values.extend(wanted)
        else:
            terms.append(f"{column} IS ?")
            values.append(wanted)
    return " AND ".join(terms) or "1", values
