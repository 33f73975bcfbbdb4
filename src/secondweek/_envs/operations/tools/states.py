"""Shared by the tools: what state a record is in, and what state it must be in."""

from collections.abc import Callable

from secondweek.authoring import Desk, Invalid, Refused, Row, World

Holds = Callable[[World, str], bool | None]


def is_so(table: str, test: Callable[[Row], object]) -> Holds:
    """For a tool's `holds`: whether a row of this table passes the test."""

    def holds(world: World, ref: str) -> bool | None:
        row = world.get(ref, table)
        return bool(test(row)) if row else None

    return holds


def status_in(table: str, *statuses: str) -> Holds:
    return is_so(table, lambda row: row["status"] in statuses)


def has_one(table: str, child: str, column: str, **where: object) -> Holds:
    """For a tool's `holds`: whether a row of `child` points to this row of `table`."""

    def holds(world: World, ref: str) -> bool | None:
        return bool(world.find(child, **{column: ref}, **where)) if world.get(ref, table) else None

    return holds


def expect_status(row: Row, *statuses: str) -> None:
    if row["status"] not in statuses:
        raise Refused(f"{row['ref']} has the status {row['status']}. It must be {' or '.join(statuses)} for this.")


def expect_not_past(desk: Desk, day: str) -> None:
    if day < desk.today:
        raise Invalid(f"{day} is in the past. Give today or a later day.")
