"""Runs SQL that an agent wrote. It can only read, within limits, and is refused random numbers and the clock."""

import itertools
import re

import apsw

from secondweek._workplace.display import Preview
from secondweek._workplace.tools import Invalid
from secondweek._world.rows import Row
from secondweek._world.world import World

_MOST_ROWS, _MOST_STEPS, _LONGEST_VALUE = 10_000, 5_000_000, 100_000
_UNREPEATABLE = re.compile(r"random|current_|sqlite_|changes$|total_changes|last_insert_rowid")
_CLOCK = re.compile(r"""['"](?:now|localtime|utc)['"]|\b(?:date|time|datetime|julianday|unixepoch)\s*\(\s*\)""", re.I)
_TOKENS = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|\w+""", re.DOTALL)


def select(world: World, sql: str) -> list[Row]:
    """The rows of one SELECT, or `Invalid`. Columns named `_x` read as NULL.

    A query can make up a `ref` column, so its rows are previews: seeing one is not reading the record.
    """
    if _CLOCK.search(sql):
        raise Invalid("The query cannot use the clock. Write the date out.")
    tokens = set(_TOKENS.findall(sql.lower()))
    # SQLite does not ask the authorizer about the columns of such a join.
    if "natural" in tokens or ("using" in tokens and any(token.lstrip("'\"`[").startswith("_") for token in tokens)):
        raise Invalid("Write the join with ON.")
    db = world._copy().db
    statements = itertools.count()
    names: list[str] = []

    def only_one(cursor: apsw.Cursor, *_: object) -> bool:
        if cursor.has_vdbe and next(statements):
            raise Invalid("Send one statement at a time.")
        names.extend(name for name, _ in cursor.get_description())
        return True

    longest = db.limit(apsw.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    db.authorizer = _only_reading
    # Counted from the start of a statement's life, so a cached one would be stopped at another point.
    db.set_progress_handler(lambda: True, _MOST_STEPS)
    cursor = db.cursor()
    cursor.exec_trace = only_one
    try:
        rows = list(itertools.islice(cursor.execute(sql, can_cache=False), _MOST_ROWS + 1))
    except apsw.AuthError:
        raise Invalid("Only a SELECT on the company's tables can be run.") from None
    except apsw.InterruptError:
        raise Invalid("The query takes too long. Narrow it.") from None
    except (apsw.Error, ValueError) as error:
        raise Invalid(f"The query failed: {str(error)[:200]}") from None
    finally:
        cursor.close(force=True)
        db.set_progress_handler(None)
        db.authorizer = None
        db.limit(apsw.SQLITE_LIMIT_LENGTH, longest)
    if not names or len(rows) > _MOST_ROWS:
        raise Invalid(f"Give a SELECT that returns at most {_MOST_ROWS:,} rows.")
    if any(isinstance(cell, bytes) or cell in (float("inf"), float("-inf")) for row in rows for cell in row):
        raise Invalid("The query returns a blob or an infinite number, which cannot be shown.")
    names = [f"{name}:{place}" if name in names[:place] else name for place, name in enumerate(names)]
    return [Preview(zip(names, row, strict=True)) for row in rows]


def _only_reading(operation: int, table: str | None, name: str | None, *_: object) -> int:
    if operation == apsw.SQLITE_READ:
        return apsw.SQLITE_IGNORE if (name or "").startswith("_") else apsw.SQLITE_OK
    if operation == apsw.SQLITE_FUNCTION:
        return apsw.SQLITE_DENY if _UNREPEATABLE.match((name or "").lower()) else apsw.SQLITE_OK
    return apsw.SQLITE_OK if operation in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE) else apsw.SQLITE_DENY
