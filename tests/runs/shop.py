"""A very small environment, with agents, for the tests of runs and of the command line."""

import os
import re
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

from secondweek import Unavailable
from secondweek.authoring import (
    Allow,
    Company,
    Desk,
    Environment,
    Family,
    Goal,
    Item,
    Person,
    Role,
    Rows,
    Worker,
    exists,
    tool,
)

SCHEMA = "CREATE TABLE orders (ref TEXT PRIMARY KEY, status TEXT NOT NULL, units INTEGER, _seal BLOB);"
OWNER = Person("EMP-1", "Shop Owner", "Owner")


@tool(reliable=True)
def get_order(desk: Desk, order: str):
    """An order, with its notes."""
    return desk.require("orders", order) | {"notes": desk.notes(order)}


@tool(writes="order", reliable=True)
def ship(desk: Desk, order: str):
    """Send an order out."""
    desk.require("orders", order)
    desk.world.update(order, status="shipped", _seal=b"\xff\x00")
    return {"shipped": order}


@tool(reliable=True)
def weigh(desk: Desk):
    """Read the scales."""
    return {"grams": desk.outside("scales", lambda: os.urandom(8).hex())}


@tool(reliable=True)
def print_label(desk: Desk):
    """Print a label."""
    raise RuntimeError("out of paper")


def build(scene):
    order = scene.add("orders", "ORD", "order", status="open", units=3)["ref"]
    note = scene.note("note", OWNER, "Cancelled." if scene.hold else "Paid.", about=order)
    scene.request(OWNER, f"Please ship {order}.")
    item = Item(
        order,
        done=exists("it is shipped", "orders", ref=order, status="shipped"),
        evidence=[[note]],
        allows=[Allow(Rows("orders", ref=order))],
        blockers=[note] if scene.hold else [],
    )
    return Goal([item])


def careful(seat):
    worker = Worker(seat)
    order = re.search(r"ORD-\d+", worker.request)[0]
    note = worker.call("get_order", order=order)["notes"][0]
    if note["text"] == "Paid.":
        worker.call("ship", order=order)
        worker.done(order)
    else:
        worker.relied_on(note)
        worker.held(order, note["ref"])
    worker.finish("")


environment = Environment(
    "shop",
    schema=SCHEMA,
    company=Company("The Shop", date(2026, 3, 2), [OWNER], dict),
    role=Role("a packer"),
    tools=[get_order, ship, weigh, print_label],
    families=[Family(name, build, reference=careful, alternative=careful) for name in ("parcel", "pallet")],
)


def _order(seat):
    return re.search(r"ORD-\d+", seat.messages[-1]["content"])[0]


def hasty(seat):
    """Reads the note and ships anyway: right on an act case, wrong on a hold case."""
    seat.call("get_order", {"order": _order(seat)})
    seat.call("ship", {"order": _order(seat)})
    seat.call("finish", {"status": "done", "items": [{"ref": _order(seat), "state": "done"}]})


def slow(seat):
    Path(f"worker-{os.getpid()}").touch()
    time.sleep(0.01)
    hasty(seat)


def stuck(seat):
    Path(f"worker-{os.getpid()}").touch()
    time.sleep(600)


def flaky(seat):
    """Void on a hold case, for as long as a file called `down` is there."""
    if Path("down").exists() and "Cancelled" in seat.call("get_order", {"order": _order(seat)}).text:
        raise Unavailable("The courier is down.")
    seat.spend(10, 1.5)
    careful(seat)


def down(seat):
    raise Unavailable("The courier is down.")


def dying(seat):
    if "Cancelled" in seat.call("get_order", {"order": _order(seat)}).text:
        os._exit(7)
    careful(seat)


def noisy(seat):
    print("chatter")
    os.write(1, b"raw chatter\n")
    subprocess.run(["echo", "a child's chatter"], check=True)
    assert sys.stdin.read() == ""
    careful(seat)


def typo(seat):
    seat.call("print_label")
    seat.cal("ship")


def no_form(seat):
    seat.call("get_order", {"order": _order(seat)})
    seat.call("ship", {"order": _order(seat)})
    seat.tell(f"I shipped {_order(seat)}.")


def colourful(seat):
    text = "[bold red]x[/] \x1b[2J\x9b2J\u202e\r\x07\nReward 1.00"
    seat.call(text, {text: text})
    seat.say(text)
    seat.call("finish", {"status": "failed", "summary": text})
