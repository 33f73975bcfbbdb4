"""What the finance families share in laying out a situation."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from secondweek.authoring import Allow, Row, Rows, Scene

from ..books import Add, Trading, signed, statement_ref
from ..chart import DEPUTY, MANAGER


def suppliers(scene: Scene) -> Iterator[Row]:
    """Active suppliers, each once, in an order drawn for the pair."""
    rng, given = scene.random("suppliers"), set()
    count = scene.world.query("SELECT max(rowid) AS n FROM vendors")[0]["n"]
    while True:
        vendor = scene.world.query("SELECT * FROM vendors WHERE rowid = ?", rng.randint(1, count))[0]
        if vendor["status"] == "active" and vendor["ref"] not in given:
            given.add(vendor["ref"])
            yield vendor


def adding(scene: Scene, purpose: str) -> tuple[Add, Callable[[str], str]]:
    """A way to add rows and a way to make refs, both numbered within the purpose."""
    made: Counter[str] = Counter()

    def new_ref(prefix: str) -> str:
        made[prefix] += 1
        return scene.ref(prefix, f"{purpose} {made[prefix]}")

    def add(table: str, prefix: str, /, **row: Any) -> Row:
        return scene.world.insert(table, **{"ref": row.get("ref") or new_ref(prefix), **row})

    return add, new_ref


def trading(scene: Scene, purpose: str, vendor: Row) -> Trading:
    return Trading(*adding(scene, purpose), scene.random(purpose), vendor)


def bank_line(scene: Scene, purpose: str, values: Row) -> Row:
    """Put a line on its statement, and carry it through the balances."""
    statement = statement_ref(values["date"])
    scene.world.query(
        """UPDATE statements SET closing_cents = closing_cents + ?1, opening_cents = opening_cents + ?1 * (ref > ?2)
           WHERE ref >= ?2""",
        signed(values),
        statement,
    )
    return scene.add("bank_lines", "BL", purpose, statement=statement, **values)


def booking(source: str | tuple[str, ...], **journal: object) -> list[Allow]:
    """The journal that books a record, and its lines."""
    return [Allow(Rows("journals", source=source, **journal), at_most=1), Allow(Rows("journal_lines", _source=source))]


def departs(scene: Scene, layout: str) -> bool:
    """Two pairs in three depart from their family's plainest layout.

    `layout` is numbered so that the tasks of the prose check's recorded episodes, and the demo's, keep the plain one.
    """
    return scene.chance(layout, 2 / 3)


def hearsay(
    scene: Scene, purpose: str, sayings: Sequence[tuple[str, str]], among: Sequence[str], days_ago: int = 1
) -> None:
    """With coordination, someone leaves a note on any one of these records. It is no guide to which matters."""
    if scene.has("coordination"):
        title, text = scene.pick(purpose, sayings)
        scene.note(purpose, scene.person(title), text, about=scene.pick(f"{purpose} on", among), days_ago=days_ago)


def busy_approvers(scene: Scene, about: str | None = None, wants: str | Rows = "", refusal: str = "") -> None:
    """With coordination, the usual approver may be away, and whoever signs may want to see support first."""
    if not scene.has("coordination"):
        return
    manager, deputy = scene.person(MANAGER), scene.person(DEPUTY)
    if scene.chance("manager away", 0.3):
        scene.away(manager, f"Away until {scene.day(5)}. {deputy.name} is covering my approvals.", deputy=deputy)
    if about and scene.chance("wants support", 0.6):
        for approver in (manager, deputy):
            scene.objects(approver, refusal, about=about, unless_cited=wants)
