"""Runs SQL that an agent wrote. It can only read, and its limits are counted, not timed, so a replay is exact."""

import itertools
import math
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import apsw

from secondweek.authoring import Invalid

from ..model import Model
from .cells import AWAY, HOME, Setting

_BARRED = re.compile(r"random|sqlite_|fts|rtree|geopoly|load_ext|(total_)?changes$|last_insert|zeroblob")
_TIME_ZONE = re.compile(r"'(?:localtime|utc)'", re.IGNORECASE)


@dataclass(frozen=True)
class Limits:
    rows: int = 100
    steps: int = 2_000_000
    value_bytes: int = 3_000


@dataclass(frozen=True)
class Result:
    """`reads` are the tables and columns that the query touched."""

    columns: list[str]
    rows: list[list[Any]]
    reads: frozenset[tuple[str, str]]
    has_more: bool = False


class _StoppedClock(apsw.VFS):
    """Makes 'now' the same in every run, however a query spells it."""

    def __init__(self, today: date) -> None:
        self.name = f"secondweek {today}"
        self._julian_day = today.toordinal() + 1_721_424.875  # at nine in the morning
        super().__init__(self.name, "")

    def xCurrentTime(self) -> float:
        return self._julian_day

    def xCurrentTimeInt64(self) -> int:
        return round(self._julian_day * 86_400_000)


_CLOCKS = {setting: _StoppedClock(setting.today) for setting in (HOME, AWAY)}


def connect(setting: Setting) -> apsw.Connection:
    # With no cache, since steps are counted from the start of a statement's life.
    db = apsw.Connection(":memory:", vfs=_CLOCKS[setting].name, statementcachesize=0)
    db.execute("PRAGMA temp_store = MEMORY")
    db.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
    return db


def select(db: apsw.Connection, sql: str, model: Model, limits: Limits) -> Result:
    if _TIME_ZONE.search(sql):
        raise Invalid("Times have no zone here. Leave out 'localtime' and 'utc'.")
    reads: set[tuple[str, str]] = set()
    names: list[str] = []

    def authorize(operation: int, table: str | None, name: str | None, *_: object) -> int:
        if operation == apsw.SQLITE_READ and table in model.tables:
            reads.add((str(table), name or ""))
        elif operation == apsw.SQLITE_READ:
            return apsw.SQLITE_DENY if (table or "").startswith(("pragma_", "dbstat")) else apsw.SQLITE_OK
        elif operation == apsw.SQLITE_FUNCTION:
            return apsw.SQLITE_DENY if _BARRED.match((name or "").lower()) else apsw.SQLITE_OK
        elif operation not in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE):
            return apsw.SQLITE_DENY
        return apsw.SQLITE_OK

    def only_one(cursor: apsw.Cursor, *_: object) -> bool:
        if cursor.has_vdbe and names:
            raise Invalid("Send one statement at a time.")
        names.extend(name for name, _ in cursor.get_description())
        return True

    longest = db.limit(apsw.SQLITE_LIMIT_LENGTH, limits.value_bytes)
    db.authorizer = authorize
    db.set_progress_handler(lambda: True, limits.steps)
    cursor = db.cursor()
    cursor.exec_trace = only_one
    try:
        rows = [list(row) for row in itertools.islice(cursor.execute(sql), limits.rows + 1)]
    except apsw.AuthError:
        raise Invalid("Only a SELECT on the warehouse's tables can be run.") from None
    except apsw.InterruptError:
        raise Invalid("The query takes too long. Narrow it.") from None
    except (apsw.Error, ValueError) as error:
        raise Invalid(f"The query failed: {str(error)[:200]}") from None
    finally:
        cursor.close(force=True)
        db.set_progress_handler(None)
        db.authorizer = None
        db.limit(apsw.SQLITE_LIMIT_LENGTH, longest)
    if not names:
        raise Invalid("Give a SELECT.")
    return Result(
        names,
        [[_plain(cell) for cell in row] for row in rows[: limits.rows]],
        frozenset(reads),
        len(rows) > limits.rows,
    )


def _plain(cell: object) -> object:
    if isinstance(cell, float):
        return float(f"{cell:.10g}") if math.isfinite(cell) else None
    return cell.hex() if isinstance(cell, bytes) else cell
