"""The tables as they are now. Every change to them is a new file in migrations/versions."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

VERSIONS = ("0001",)  # oldest first
metadata = MetaData()

entries = Table(
    "gate_entries",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("environment", Text, nullable=False),
    Column("revision", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("gate_entries_by_kind", "kind", "number"),
    Index("gate_entries_by_environment", "environment", "number"),
    Index("gate_entries_by_revision", "revision"),
)
contents = Table(
    "gate_contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# The rest index the entries about training. Each such entry is a step of a run, and `number` is the entry's.
steps = Table(
    "gate_steps",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("time", BigInteger, nullable=False),
    Column("run", Text, nullable=False),
    Column("checkpoint", Text),
    Column("hours", Double, nullable=False),
    Index("gate_steps_by_run", "run", "number"),
    Index("gate_steps_by_checkpoint", "checkpoint", unique=True),
)
uses = Table(
    "gate_uses",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("revision", Text, primary_key=True),
    Column("standing", Text, nullable=False),
    Index("gate_uses_by_revision", "revision", "number"),
    Index("gate_uses_by_standing", "standing", "number"),
)
links = Table(
    "gate_links",
    metadata,
    Column("parent", Integer, primary_key=True, autoincrement=False),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Index("gate_links_by_child", "number", "parent"),
)
