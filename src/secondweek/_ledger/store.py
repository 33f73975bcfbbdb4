"""Reading and appending. No lock is held while a person signs: an entry that was overtaken is simply not added."""

import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from secondweek._ledger import schema
from secondweek._ledger.database import Database
from secondweek._ledger.entries import TRAINING, Damaged, Entry, Stored, digest_of, parsed

_PAGE = 2_000
_ENTRIES = schema.entries.c
_HEAD = sa.select(schema.entries).order_by(_ENTRIES.number.desc()).limit(1)


class Ledger:
    def __init__(self, where: str, *, create: bool = False) -> None:
        self.database = Database(where, create=create)
        self.place = self.database.place

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.database.transaction() as connection:
            return list(connection.execute(query).all())

    def now(self) -> int:
        """By the server's clock where there is one, so that signers' clocks do not matter."""
        if self.database.is_sqlite:
            return int(time.time())
        return int(self.rows(sa.select(sa.extract("epoch", sa.func.now())))[0][0])

    def head(self) -> Stored | None:
        return next((Stored(*row) for row in self.rows(_HEAD)), None)

    def find(self, **columns: object) -> Stored | None:
        found = self.rows(sa.select(schema.entries).filter_by(**columns).limit(1))
        return Stored(*found[0]) if found else None

    def holds(self, hash: str) -> bool:
        """Whether an entry has this hash. It is usually among the newest."""
        query = sa.select(_ENTRIES.number).where(_ENTRIES.hash == hash)
        return bool(self.rows(query.order_by(_ENTRIES.number.desc()).limit(1)))

    def is_unbroken(self) -> bool:
        """Whether no entry is missing before the newest."""
        newest = sa.select(sa.func.max(_ENTRIES.number)).scalar_subquery()
        count, last = self.rows(
            sa.select(sa.select(sa.func.count()).select_from(schema.entries).scalar_subquery(), newest)
        )[0]
        return bool(count == (last or 0))

    def stored(
        self, *, after: int = 0, kinds: Collection[str] = (), environment: str | None = None
    ) -> Iterator[Stored]:
        """In order, a page at a time, so that a long read does not hold up writers."""
        query = sa.select(schema.entries).order_by(_ENTRIES.number).limit(_PAGE)
        query = query.where(_ENTRIES.kind.in_(kinds)) if kinds else query
        query = query if environment is None else query.where(_ENTRIES.environment == environment)
        while page := self.rows(query.where(_ENTRIES.number > after)):
            yield from (Stored(*row) for row in page)
            if len(page) < _PAGE:
                return
            after = page[-1].number

    def unchecked(self, kinds: Collection[str]) -> list[Entry]:
        """For counting and finding. Nothing is admitted on the word of an entry that was read this way."""
        query = sa.select(_ENTRIES.number, _ENTRIES.text).where(_ENTRIES.kind.in_(kinds))
        return sorted((parsed(text, number) for number, text in self.rows(query)), key=attrgetter("number"))

    def revisions_from(self, prefix: str) -> list[tuple[str, str]]:
        """Revisions that start so, each with its environment."""
        query = sa.select(_ENTRIES.revision, _ENTRIES.environment).distinct()
        query = query.where(_ENTRIES.revision.between(prefix.ljust(64, "0"), prefix.ljust(64, "f")))
        return [(revision, environment) for revision, environment in self.rows(query)]

    def environments(self) -> list[str]:
        query = sa.select(_ENTRIES.environment).where(_ENTRIES.environment > "").distinct()
        return sorted(name for (name,) in self.rows(query))

    def add(self, signed: Iterable[tuple[Entry, str]]) -> bool:
        """All of these entries with their index, or nothing. False if another writer took one of their numbers."""
        rows: dict[sa.Table, list[Mapping[str, Any]]] = {schema.entries: []}
        for entry, signature in signed:
            rows[schema.entries].append(Stored.of(entry, signature)._asdict())
            for table, values in index_rows(entry):
                rows.setdefault(table, []).append(dict(zip(table.columns.keys(), values, strict=True)))
        try:
            with self.database.transaction() as connection:
                for table, each in rows.items():
                    connection.execute(table.insert(), each)
        except IntegrityError:
            if self.find(number=rows[schema.entries][0]["number"]) is None:
                raise Damaged("its index holds a row that no entry made.") from None
            return False
        return True

    def put(self, *contents: bytes) -> list[str]:
        """Stores each under its digest, once."""
        from sqlalchemy.dialects import postgresql, sqlite

        digests = [digest_of(data) for data in contents]
        insert = (sqlite if self.database.is_sqlite else postgresql).insert(schema.contents).on_conflict_do_nothing()
        # In one order, so that two writers cannot deadlock.
        by_digest = sorted(dict(zip(digests, contents, strict=True)).items())
        if rows := [{"digest": digest, "data": zlib.compress(data)} for digest, data in by_digest]:
            with self.database.transaction() as connection:
                connection.execute(insert, rows)
        return digests

    def get(self, digest: str) -> bytes:
        found = self.rows(sa.select(schema.contents.c.data).where(schema.contents.c.digest == digest))
        if not found:
            raise Damaged(f"the content {digest[:12]} was removed.")
        try:
            data = zlib.decompress(found[0][0])
        except (zlib.error, TypeError):
            data = None
        if data is None or digest_of(data) != digest:
            raise Damaged(f"the content {digest[:12]} was edited.")
        return data

    def close(self) -> None:
        self.database.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def index_rows(entry: Entry) -> Iterator[tuple[sa.Table, tuple[Any, ...]]]:
    """They follow from the entry alone, so the index can be checked against what was signed."""
    if entry.kind == TRAINING:
        body = entry.body
        yield schema.steps, (entry.number, entry.time, body["run"], body["checkpoint"], float(body["hours"]))
        yield from ((schema.uses, (entry.number, *use)) for use in body["revisions"].items())
        yield from ((schema.links, (parent, entry.number)) for parent in body["follows"])
