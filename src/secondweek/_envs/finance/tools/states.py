"""Shared by the tools: what state a record is in, and what state it must be in."""

from collections.abc import Callable

from secondweek.authoring import Refused, Row, World


def status_in(table: str, *statuses: str) -> Callable[[World, str], bool | None]:
    """For a tool's `holds`."""

    def holds(world: World, ref: str) -> bool | None:
        row = world.get(ref, table)
        return row["status"] in statuses if row else None

    return holds


def expect_status(row: Row, *statuses: str) -> None:
    if row["status"] not in statuses:
        raise Refused(f"{row['ref']} has the status {row['status']}. It must be {' or '.join(statuses)} for this.")
