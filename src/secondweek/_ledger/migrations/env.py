"""Alembic runs this, on the connection that `database.migrate` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="gate_version")
context.run_migrations()
