"""Requisitions and purchase orders."""

from typing import Annotated

from secondweek.authoring import Date, Desk, Page, Row, tool

from .states import expect_not_past, expect_status, status_in


@tool()
def search_requisitions(desk: Desk, supplier: Annotated[str | None, "A supplier's ref"] = None, page: Page = 1) -> Row:
    """List requisitions, newest first."""
    return desk.search("requisitions", {"supplier": supplier}, order="date DESC", page=page)


@tool()
def get_requisition(desk: Desk, requisition: str) -> Row:
    """Open a requisition, with its purchase order if it has one. Its quote is a document filed under it."""
    row = desk.require("requisitions", requisition)
    return row | {
        "supplier_name": desk.world[row["supplier"]]["name"],
        "order": next(iter(desk.world.find("purchase_orders", requisition=requisition)), None),
        "notes": desk.notes(requisition),
    }


@tool(
    writes="requisition",
    irreversible=True,
    verbs=("raise purchase order", "raise PO", "place", "order"),  # a requisition is "raised" long before
    nouns=("purchase order", "PO", "requisition"),
    holds=status_in("requisitions", "ordered"),
)
def raise_purchase_order(desk: Desk, requisition: str, deliver_on: Date, quote_number: str | None = None) -> Row:
    """Send the supplier a binding order for the amount of a requisition."""
    row = desk.require("requisitions", requisition)
    expect_not_past(desk, deliver_on)
    expect_status(row, "open", "returned")
    desk.world.update(requisition, status="ordered", status_reason=None)
    terms = {"amount_cents": row["amount_cents"], "deliver_on": deliver_on, "quote_number": quote_number}
    return desk.add("purchase_orders", "PO", requisition=requisition, date=desk.today, **terms)


@tool(
    writes="requisition",
    prose=("reason",),
    verbs=("return", "send back"),
    nouns=("requisition",),
    holds=status_in("requisitions", "returned"),
)
def return_requisition(desk: Desk, requisition: str, reason: str) -> Row:
    """Send a requisition back to whoever raised it, unordered."""
    expect_status(desk.require("requisitions", requisition), "open", "returned")
    return desk.world.update(requisition, status="returned", status_reason=reason)


TOOLS = [search_requisitions, get_requisition, raise_purchase_order, return_requisition]
