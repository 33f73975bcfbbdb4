"""The real data as an agent meets it: in SQLite, as in training, with the model's tables alone and nothing personal."""

from collections.abc import Sequence
from typing import Any

import apsw

from secondweek._envs.warehouse.data.database import Database, create, insert
from secondweek._envs.warehouse.data.querying import Limits
from secondweek._envs.warehouse.figures import quoted
from secondweek._envs.warehouse.model import Column, Model, Table
from secondweek._warehouse.sources.catalogue import Catalogue

_MOST_ROWS_TO_ALTER, _ROWS_AT_ONCE = 200_000, 20_000


class AgentsCopy(Database):
    """A table is copied, to a temporary file, when a query first names it."""

    limits = Limits(steps=1_000_000_000, value_bytes=1_000_000)

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        super().__init__(model)
        self._catalogue = catalogue
        self._sizes: dict[str, int] = {}
        self._db = apsw.Connection("", statementcachesize=0)
        self._db.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
        for table in model.tables.values():
            create(self._db, table)

    def connection(self, sql: str) -> apsw.Connection:
        for table in self.model.tables.values():
            if table.name not in self._sizes and _letters(table.name) in _letters(sql):
                self._sizes[table.name] = self._copy(table)
        return self._db

    def comes_from_the_data(self, sql: str, row: Sequence[Any], column: int, cited: float) -> bool:
        """A large table would take too long to alter, so it is enough that the query read it."""
        is_large = any(self._sizes[table] > _MOST_ROWS_TO_ALTER for table, _ in self.run(sql).reads)
        return is_large or super().comes_from_the_data(sql, row, column, cited)

    def _copy(self, table: Table) -> int:
        columns = ("NULL" if name in table.personal else _stored(column) for name, column in table.columns.items())
        cursor, count = self._catalogue.db.execute(f"SELECT {', '.join(columns)} FROM main.{quoted(table.name)}"), 0
        with self._db:
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                insert(self._db, table, rows)
                count += len(rows)
        return count


def _letters(text: str) -> str:
    """Quotes in a name are written in more than one way."""
    return "".join(filter(str.isalnum, text.casefold()))


def _stored(column: Column) -> str:
    stored = {"integer": "BIGINT", "boolean": "BIGINT", "number": "DOUBLE"}.get(column.kind, "VARCHAR")
    return f"TRY_CAST({quoted(column.name)} AS {stored})"
