"""Queries on the real data. Each is kept, so that a report can show where every figure came from."""

import math
import threading
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from secondweek._envs.warehouse.causes import Answer
from secondweek._envs.warehouse.data.querying import MOST_ROWS, Result
from secondweek._envs.warehouse.figures import quoted
from secondweek._envs.warehouse.model import Model
from secondweek._errors import SecondweekError
from secondweek._warehouse.sources.catalogue import Catalogue
from secondweek.authoring import Invalid

AGENT_SECONDS = 30.0


class Live:
    def __init__(self, catalogue: Catalogue) -> None:
        self._db = catalogue.db
        self.answers: dict[str, Answer] = {}

    def ask(self, sql: str) -> Answer:
        """One SELECT in DuckDB's dialect, in full."""
        try:
            return self.keep(sql, *fetch(self._db, sql))
        except duckdb.Error as error:
            raise SecondweekError(f"A query failed: {_cause(error)}") from None

    def keep(self, sql: str, columns: list[str], rows: list[list[Any]]) -> Answer:
        ref = f"q{len(self.answers) + 1}"
        self.answers[ref] = Answer(ref, sql, columns, rows)
        return self.answers[ref]


class ForAnAgent:
    """Takes SQLite's dialect, as in training. It shows the model's tables alone, with personal columns empty."""

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        self._db, self._tables = catalogue.db.cursor(), {name.casefold(): name for name in model.tables}
        self._db.execute("CREATE SCHEMA IF NOT EXISTS shown")
        for table in model.tables.values():
            columns = [f"{'NULL AS ' * (name in table.personal)}{quoted(name)}" for name in table.columns]
            select = f"SELECT {', '.join(columns)} FROM main.{quoted(table.name)}"
            self._db.execute(f"CREATE OR REPLACE VIEW shown.{quoted(table.name)} AS {select}")

    def translated(self, sql: str) -> str:
        """As anyone can run it again."""
        return self._parsed(sql).sql("duckdb", pretty=True)

    def run(self, sql: str) -> Result:
        query = self._parsed(sql)
        tables = self._own_tables(query)
        for table in tables:
            table.set("db", exp.to_identifier("shown"))
        timer = threading.Timer(AGENT_SECONDS, self._db.interrupt)
        timer.start()
        try:
            columns, rows = fetch(self._db, query.sql("duckdb"), MOST_ROWS + 1)
        except duckdb.InterruptException:
            raise Invalid("The query takes too long. Narrow it.") from None
        except (duckdb.Error, SecondweekError) as error:
            raise Invalid(f"The query failed: {_cause(error)}") from None
        finally:
            timer.cancel()
        reads = frozenset((self._tables[table.name.casefold()], "") for table in tables)
        return Result(columns, rows[:MOST_ROWS], reads, len(rows) > MOST_ROWS)

    def comes_from_the_data(self, sql: str, column: int, value: float) -> bool:
        """Real data cannot be altered to see, so this goes by the query's text."""
        query = self._parsed(sql)
        selects = query.selects if query.is_star else query.selects[column : column + 1]
        return bool(self._own_tables(query)) and any(each.find(exp.Column, exp.Star, exp.Count) for each in selects)

    def _parsed(self, sql: str) -> exp.Query:
        try:
            statements = [each for each in sqlglot.parse(sql, "sqlite") if each and not isinstance(each, exp.Semicolon)]
        except (sqlglot.errors.SqlglotError, RecursionError) as error:
            raise Invalid(f"The query failed: {_cause(error)}") from None
        if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
            raise Invalid("Only a SELECT on the warehouse's tables can be run, one at a time.")
        for call in query.find_all(exp.Anonymous):
            if call.name.casefold() == "total":  # which DuckDB lacks
                call.replace(exp.func("coalesce", exp.func("sum", *call.expressions), exp.Literal.number("0.0")))
        return query

    def _own_tables(self, query: exp.Query) -> list[exp.Table]:
        """Anything else that is named as a table must be a step of the query itself."""
        steps = {
            id(table)
            for scope in traverse_scope(query)
            for table in scope.tables
            if table.name.casefold() in map(str.casefold, scope.cte_sources) and not table.db
        }
        tables = [table for table in query.find_all(exp.Table) if id(table) not in steps]
        is_odd = any(not isinstance(each.this, exp.Subquery) for each in query.find_all(exp.Lateral))
        if is_odd or not all(isinstance(t.this, exp.Identifier) and not t.db for t in tables):
            raise Invalid("Only a SELECT on the warehouse's tables can be run.")
        for table in (table for table in tables if table.name.casefold() not in self._tables):
            raise Invalid(f"The query failed: no such table: {table.name[:100]}")
        return tables


def fetch(db: duckdb.DuckDBPyConnection, sql: str, most_rows: int | None = None) -> tuple[list[str], list[list[Any]]]:
    statements = db.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise SecondweekError("Only one SELECT can be run.")
    cursor = db.execute(statements[0])
    rows = cursor.fetchall() if most_rows is None else cursor.fetchmany(most_rows)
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
