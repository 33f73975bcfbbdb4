"""A shop whose grader crashes once the order has been shipped."""

from datetime import date

from secondweek.authoring import (
    Allow,
    Check,
    Company,
    Desk,
    Environment,
    Family,
    Goal,
    Item,
    Person,
    Role,
    Rows,
    tool,
)

OWNER = Person("EMP-1", "Shop Owner", "Owner")


@tool(writes="order", reliable=True)
def ship(desk: Desk, order: str):
    """Send an order out."""
    desk.world.update(order, open=0)
    return {"shipped": order}


def build(scene):
    order = scene.add("orders", "ORD", "order", open=1)["ref"]
    note = scene.note("note", OWNER, "Cancelled." if scene.hold else "Paid.", about=order)
    scene.request(OWNER, f"Please ship {order}.")
    done = Check("it is shipped", lambda world: 1 / world.get(order)["open"] > 1)
    blockers = [note] if scene.hold else []
    return Goal([Item(order, done=done, evidence=[[note]], allows=[Allow(Rows("orders"))], blockers=blockers)])


environment = Environment(
    "broken",
    schema="CREATE TABLE orders (ref TEXT PRIMARY KEY, open INTEGER);",
    company=Company("The Shop", date(2026, 3, 2), [OWNER], dict),
    role=Role("a packer"),
    tools=[ship],
    families=[Family("parcel", build, reference=print, alternative=print)],
)
