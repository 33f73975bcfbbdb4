"""Queries on the real data. Each is kept, so that a report can show where every figure came from."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import duckdb

from secondweek._envs.warehouse.causes import Answer
from secondweek._errors import SecondweekError
from secondweek._warehouse.sources.catalogue import Catalogue

AN_AGENTS = "-- SQLite"  # as a query's first line, it says where the query was run


class Live:
    def __init__(self, catalogue: Catalogue) -> None:
        self._db = catalogue.db
        self.answers: dict[str, Answer] = {}

    def ask(self, sql: str) -> Answer:
        """One SELECT in DuckDB's dialect, in full."""
        try:
            return self._keep(sql, *_fetch(self._db, sql))
        except duckdb.Error as error:
            raise SecondweekError(f"A query failed: {_cause(error)}") from None

    def keep_agents(self, sql: str, columns: list[str], rows: list[list[Any]]) -> Answer:
        return self._keep(f"{AN_AGENTS}\n{sql}", columns, rows)

    def _keep(self, sql: str, columns: list[str], rows: list[list[Any]]) -> Answer:
        ref = f"q{len(self.answers) + 1}"
        self.answers[ref] = Answer(ref, sql, columns, rows)
        return self.answers[ref]


def _fetch(db: duckdb.DuckDBPyConnection, sql: str) -> tuple[list[str], list[list[Any]]]:
    statements = db.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise SecondweekError("Only one SELECT can be run.")
    cursor = db.execute(statements[0])
    rows = cursor.fetchall()
    return [column[0] for column in cursor.description], [[_plain(cell) for cell in row] for row in rows]


def _plain(cell: object) -> object:
    """Floats are cut to the digits that do not depend on the order of a sum."""
    if isinstance(cell, float | Decimal):
        return float(f"{cell:.12g}") if math.isfinite(cell) else None
    if isinstance(cell, date | datetime):
        return str(cell)
    return cell if cell is None or isinstance(cell, int | str) else str(cell)


def _cause(error: Exception) -> str:
    return str(error).strip().split("\n")[0][:200]
