"""One task's warehouse, in a database of its own: an agent's SQL has no way to the tables of the workplace."""

from collections.abc import Iterable
from functools import lru_cache

import apsw

from ..figures import quoted
from ..model import Model, Table
from .cells import Setting
from .database import Database, create, insert
from .querying import connect
from .rows import Row, Telling, background
from .story import Plot, Story


class Extract(Database):
    def __init__(self, story: Story, plot: Plot) -> None:
        super().__init__(story.model)
        self._story, self._plot = story, plot
        self._db: apsw.Connection | None = None

    def connection(self, sql: str = "") -> apsw.Connection:
        if self._db is None:
            db = connect(self._story.setting)
            db.deserialize("main", _background(self.model, self._story.setting))
            with db:
                db.execute(f"DELETE FROM {quoted(self._story.table.name)}")
                for name, rows in Telling(self._story, self._plot).rows.items():
                    _add(db, self.model.tables[name], rows)
            self._db = db
        return self._db


@lru_cache(maxsize=8)
def _background(model: Model, setting: Setting) -> bytes:
    db = connect(setting)
    db.execute("PRAGMA page_size = 1024")
    for table in model.tables.values():
        create(db, table)
        _add(db, table, background(model, setting, table))
    return db.serialize("main")


def _add(db: apsw.Connection, table: Table, rows: Iterable[Row]) -> None:
    insert(db, table, ([row[name] for name in table.columns] for row in rows))
