"""Reads of one record are answered without SQLite, and must give what it would."""

import random
from contextlib import suppress

import pytest

from secondweek._world.base import Base
from secondweek._world.world import World

SCHEMA = """
CREATE TABLE plain (ref TEXT PRIMARY KEY, word TEXT, size INTEGER DEFAULT 1);
CREATE TABLE odd (ref TEXT PRIMARY KEY, word TEXT COLLATE NOCASE, size REAL);
"""
VALUES = ["a", "A", "1", 1, None, ("a", "1"), (1,), ()]


@pytest.mark.parametrize("seed", range(5))
def test_a_record_reads_the_same_by_ref_as_by_sql(seed):
    chance = random.Random(seed)
    rows = {table: [{"ref": f"{table}-{n}", "word": "a", "size": 1} for n in range(2)] for table in ("plain", "odd")}
    worlds = [World(Base(SCHEMA, rows))]
    for _ in range(150):
        world, table = chance.choice(worlds), chance.choice(list(rows))
        ref, value, column = (
            f"{table}-{chance.randrange(4)}",
            chance.choice(VALUES[:5]),
            chance.choice(["word", "size"]),
        )
        worlds.append(world._fork())
        with suppress(LookupError), world._transaction():
            if not world.query(f"SELECT 1 FROM {table} WHERE ref = ?", ref):
                world.insert(table, ref=ref, **{column: value})
            elif chance.random() < 0.3:
                world.delete(ref)
            else:
                world.update(ref, **{column: value})
            if chance.random() < 0.2:
                raise LookupError("undo it")
        world = chance.choice(worlds)
        by_sql = world.query(f"SELECT * FROM {table} WHERE ref = ?", ref)
        assert repr(world.get(ref, table)) == repr(by_sql[0] if by_sql else None)
        for wanted in VALUES:
            assert world.find(table, ref=ref, **{column: wanted}) == world.find(table, ref=(ref,), **{column: wanted})
        (world.get(ref) or {}).clear()  # a reader's copy is its own
