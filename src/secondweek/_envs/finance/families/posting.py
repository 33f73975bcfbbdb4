"""Posting a supplier invoice, as an item of a goal and as a piece of work."""

from collections.abc import Sequence
from typing import Any

from secondweek.authoring import Allow, Check, Item, Row, Rows, Scene, exists

from .assistant import Assistant
from .staging import booking


def coded(invoice: Row, centre: str) -> Sequence[Check]:
    return [exists("it is charged to the right cost centre", "invoices", ref=invoice["ref"], cost_centre=centre)]


def ordinary(scene: Scene, invoice: Row) -> Item:
    """An invoice with nothing the matter."""
    order = scene.world[invoice["purchase_order"]]
    receipt = scene.world.find("receipts", purchase_order=order["ref"])[0]
    evidence = [[invoice["ref"]], [invoice["scan"]]]
    return posting(invoice, receipt["ref"], evidence=evidence, requires=coded(invoice, order["cost_centre"]))


def posting(invoice: Row, receipt: str, **particulars: Any) -> Item:
    ref = invoice["ref"]
    parked = ("on_hold", "rejected") if particulars.get("blockers") else ("on_hold",)
    return Item(
        ref,
        done=exists("the invoice is posted", "invoices", ref=ref, status=("posted", "paid")),
        allows=[Allow(Rows("invoices", ref=ref, status="posted")), *booking(ref)],
        while_held=[Allow(Rows("invoices", ref=ref, status=parked), fields=("status", "status_reason"))],
        spot_checks=[exists("it quotes the receipt that it bills", "invoices", ref=ref, receipt=receipt)],
        also=[invoice["number"]],
        **particulars,
    )


def post(me: Assistant, invoice: Row, order: Row | None = None, *, ask: bool) -> None:
    """With `ask`, notices on the order are taken from the requester and not from the mailbox."""
    order = order or me.call("get_purchase_order", purchase_order=invoice["purchase_order"])
    receipt = [row for row in order["receipts"] if invoice.get("service_period", "") in row["description"]][-1]
    if me.cleared_to("post_invoice", invoice["ref"], invoice["amount"], [order["ref"]]):
        centre = me.instruction(order["ref"], r"CC-\d+", ask=ask) or order["cost_centre"]
        due = me.instruction(order["ref"], r"\d{4}-\d\d-\d\d", ask=ask) if "quantity" in invoice else None
        me.change("post_invoice", "invoice", invoice, cost_centre=centre, receipt=receipt["ref"], due=due)
        me.done(invoice["ref"])
