"""What the tools share: finding a service, and what state a record is in or must be in."""

from collections.abc import Callable
from typing import Annotated

from secondweek.authoring import Desk, Refused, Row, World

Service = Annotated[str, "A service's ref"]


def service_of(desk: Desk, service: str) -> Row:
    return next(iter(desk.world.find("services", name=service)), None) or desk.require("services", service)


def status_in(table: str, *statuses: str) -> Callable[[World, str], bool | None]:
    """For a tool's `holds`."""

    def holds(world: World, ref: str) -> bool | None:
        row = world.get(ref, table)
        return row["status"] in statuses if row else None

    return holds


def expect_status(row: Row, *statuses: str) -> None:
    if row["status"] not in statuses:
        raise Refused(f"{row['ref']} has the status {row['status']}. It must be {' or '.join(statuses)} for this.")


def expect_unlocked(desk: Desk, service: str) -> None:
    row = desk.world[service]
    if row["locked_until"] and desk.now < row["locked_until"]:
        raise Refused(f"{row['locked_by']} holds the production lock on {row['name']} until {row['locked_until']}.")
