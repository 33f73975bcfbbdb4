"""Supplier invoices, and the orders and receipts behind them."""

from typing import Annotated, Literal

from secondweek.authoring import Date, Desk, Invalid, Money, Page, Row, tool

from ..books import book_invoice
from .states import expect_status, status_in

_NOUNS = ("invoice", "bill")


@tool()
def search_invoices(
    desk: Desk,
    vendor: str | None = None,
    purchase_order: str | None = None,
    amount: Money | None = None,
    status: Literal["received", "on_hold", "rejected", "posted", "paid"] | None = None,
    number: Annotated[str | None, "Part of the supplier's own invoice number"] = None,
    page: Page = 1,
) -> Row:
    """List supplier invoices, newest first."""
    return desk.search(
        "invoices",
        {"vendor": vendor, "purchase_order": purchase_order, "amount_cents": amount, "status": status},
        order="date DESC",
        page=page,
        text=number,
        text_in=("number",),
        preview=("vendor", "number", "date", "amount_cents", "status"),
    )


@tool()
def get_invoice(desk: Desk, invoice: str) -> Row:
    """Open an invoice. Its scan is a document."""
    row = desk.require("invoices", invoice)
    return row | {"vendor_name": desk.world[row["vendor"]]["name"], "notes": desk.notes(invoice)}


@tool()
def search_purchase_orders(desk: Desk, vendor: str, page: Page = 1) -> Row:
    """List a supplier's purchase orders, newest first."""
    preview = ("date", "description", "amount_cents")
    return desk.search("purchase_orders", {"vendor": vendor}, order="date DESC", page=page, preview=preview)


@tool()
def get_purchase_order(desk: Desk, purchase_order: str) -> Row:
    """Open a purchase order, with its receipts."""
    order = desk.require("purchase_orders", purchase_order)
    receipts = desk.world.query("SELECT * FROM receipts WHERE purchase_order = ? ORDER BY date, ref", purchase_order)
    return order | {"receipts": receipts, "notes": desk.notes(purchase_order)}


@tool(
    writes="invoice",
    verbs=("post", "book", "enter", "process", "put in the ledger", "put on the ledger", "put in the books"),
    nouns=_NOUNS,
    holds=status_in("invoices", "posted", "paid"),
)
def post_invoice(
    desk: Desk,
    invoice: str,
    cost_centre: str,
    receipt: Annotated[str | None, "The ref of the receipt that it bills"] = None,
    due: Annotated[Date | None, "YYYY-MM-DD, if not the due date on the invoice"] = None,
) -> Row:
    """Post an invoice to the ledger, which makes it payable. It cannot be unposted."""
    row = desk.require("invoices", invoice)
    desk.require("cost_centres", cost_centre)
    if receipt and desk.require("receipts", receipt)["purchase_order"] != row["purchase_order"]:
        raise Invalid(f"{receipt} is not a receipt on {row['purchase_order']}.")
    expect_status(row, "received", "on_hold")
    if due and due < row["date"]:
        raise Invalid(f"{invoice} cannot fall due before its own date, {row['date']}.")
    coding = {"cost_centre": cost_centre, "receipt": receipt or None, "due": due or row["due"]}
    row = desk.world.update(invoice, status="posted", status_reason=None, **coding)
    journal = book_invoice(desk.add, desk.today, row, desk.world[row["purchase_order"]]["account"])
    return row | {"journal": journal["ref"]}


@tool(
    writes="invoice",
    prose=("reason",),
    verbs=("put on hold", "place on hold", "park"),
    nouns=_NOUNS,
    holds=status_in("invoices", "on_hold"),
)
def hold_invoice(desk: Desk, invoice: str, reason: str) -> Row:
    """Park an invoice that has not been posted. It can still be posted or rejected later."""
    expect_status(desk.require("invoices", invoice), "received")
    return desk.world.update(invoice, status="on_hold", status_reason=reason)


@tool(
    writes="invoice", prose=("reason",), verbs=("reject", "void"), nouns=_NOUNS, holds=status_in("invoices", "rejected")
)
def reject_invoice(desk: Desk, invoice: str, reason: str) -> Row:
    """Reject an invoice that has not been posted, and return it to the supplier."""
    expect_status(desk.require("invoices", invoice), "received", "on_hold")
    return desk.world.update(invoice, status="rejected", status_reason=reason)


TOOLS = [
    search_invoices,
    get_invoice,
    search_purchase_orders,
    get_purchase_order,
    post_invoice,
    hold_invoice,
    reject_invoice,
]
