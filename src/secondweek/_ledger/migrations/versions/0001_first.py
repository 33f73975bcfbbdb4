"""Entries, contents and the index of training, none of which can be updated or deleted by accident."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "gate_entries",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("kind", "environment", "revision", "text", "signature", "hash")
        ),
    )
    op.create_index("gate_entries_by_kind", "gate_entries", ["kind", "number"])
    op.create_index("gate_entries_by_environment", "gate_entries", ["environment", "number"])
    op.create_index("gate_entries_by_revision", "gate_entries", ["revision"])
    op.create_table(
        "gate_contents",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "gate_steps",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("checkpoint", sa.Text),
        sa.Column("hours", sa.Double, nullable=False),
    )
    op.create_index("gate_steps_by_run", "gate_steps", ["run", "number"])
    op.create_index("gate_steps_by_checkpoint", "gate_steps", ["checkpoint"], unique=True)
    op.create_table(
        "gate_uses",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("revision", sa.Text, primary_key=True),
        sa.Column("standing", sa.Text, nullable=False),
    )
    op.create_index("gate_uses_by_revision", "gate_uses", ["revision", "number"])
    op.create_index("gate_uses_by_standing", "gate_uses", ["standing", "number"])
    op.create_table(
        "gate_links",
        sa.Column("parent", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    )
    op.create_index("gate_links_by_child", "gate_links", ["number", "parent"])
    _append_only("gate_entries", "gate_contents", "gate_steps", "gate_uses", "gate_links")


def _append_only(*tables: str) -> None:
    if op.get_bind().dialect.name == "sqlite":
        for table in tables:
            for act in ("update", "delete"):
                op.execute(
                    f"CREATE TRIGGER {table}_no_{act} BEFORE {act} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
                )
        return
    op.execute(
        "CREATE FUNCTION gate_append_only() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE EXCEPTION 'the ledger is append-only'; END $$"
    )
    for table in tables:
        op.execute(
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION gate_append_only()"
        )
