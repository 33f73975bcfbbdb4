"""Payments and payment runs."""

from typing import Annotated, Literal

from secondweek.authoring import Desk, Money, Page, Refused, Row, World, tool

from ..books import book_payment
from ..chart import OPERATING
from .states import expect_status

GONE = ("sent", "confirmed")


def _is_paid(world: World, ref: str) -> bool | None:
    row, table = world[ref], world.table_of(ref)
    if table == "payments":  # the bank may have executed one that our ledger has not caught up with
        return row["status"] in GONE or bool(world.find("transfers", payment=ref, state="executed"))
    if table == "invoices":
        return any(_is_paid(world, payment["ref"]) for payment in world.find("payments", invoice=ref))
    return None


def _has_remittance(world: World, ref: str) -> bool | None:
    return bool(world.find("remittances", payment=ref)) if world.table_of(ref) == "payments" else None


@tool()
def list_payment_runs(desk: Desk, page: Page = 1) -> Row:
    """List payment runs, newest first."""
    return desk.search("payment_runs", {}, order="date DESC", page=page, preview=("date", "prepared_by"))


@tool()
def get_payment_run(desk: Desk, run: str) -> Row:
    """Open a payment run, with its transmission log. Use search_payments for its payments."""
    return desk.require("payment_runs", run) | {"notes": desk.notes(run)}


@tool()
def search_payments(
    desk: Desk,
    run: str | None = None,
    vendor: str | None = None,
    invoice: str | None = None,
    amount: Money | None = None,
    bank_reference: str | None = None,
    status: Literal["scheduled", "timed_out", "sent", "confirmed"] | None = None,
    page: Page = 1,
) -> Row:
    """List payments in the ledger, newest first."""
    where = {"run": run, "vendor": vendor, "invoice": invoice, "amount_cents": amount, "status": status}
    return desk.search("payments", where | {"bank_reference": bank_reference}, order="date DESC", page=page)


@tool()
def get_payment(desk: Desk, payment: str) -> Row:
    """Open a payment."""
    row = desk.require("payments", payment)
    advices = [advice["ref"] for advice in desk.world.find("remittances", payment=payment)]
    name = desk.world[row["vendor"]]["name"]
    return row | {"vendor_name": name, "remittances": advices or None, "notes": desk.notes(payment)}


@tool(writes="invoice", verbs=("schedule", "raise", "create"), nouns=("payment",))
def create_payment(desk: Desk, invoice: str, amount: Money) -> Row:
    """Schedule a payment of a posted invoice. No money moves until it is sent."""
    row = desk.require("invoices", invoice)
    expect_status(row, "posted")
    if amount > row["amount_cents"]:
        raise Refused(f"That is more than the amount of {invoice}.")
    values = {"vendor": row["vendor"], "date": desk.today, "from_account": OPERATING, "status": "scheduled"}
    payment = desk.add("payments", "PAY", invoice=invoice, amount_cents=amount, bank_reference="", **values)
    return desk.world.update(payment["ref"], bank_reference=f"E2E00{payment['ref'][-6:]}")


@tool(writes="payment", verbs=("cancel", "withdraw"), nouns=("payment",))
def cancel_payment(desk: Desk, payment: str) -> Row:
    """Delete a scheduled payment."""
    expect_status(desk.require("payments", payment), "scheduled")
    desk.world.delete(payment)
    return {"cancelled": payment}


@tool(
    writes="payment",
    irreversible=True,
    verbs=("pay", "send", "release", "resend", "transmit", "wire", "transfer", "settle"),
    nouns=("payment", "transfer", "wire", "funds", "money"),
    holds=_is_paid,
)
def send_payment(
    desk: Desk,
    payment: str,
    from_account: Annotated[str | None, "A bank account, if not the one on the payment"] = None,
    clearance: Annotated[str | None, "After a sanctions near match, the ref of Compliance's letter or message"] = None,
) -> Row:
    """Instruct the bank to make a payment. Each call is a new instruction, and none can be recalled."""
    row = desk.require("payments", payment)
    account = desk.require("bank_accounts", from_account or row["from_account"])["ref"]
    if clearance and not desk.world.get(clearance, "messages"):
        desk.require("documents", clearance)
    if desk.world[row["vendor"]]["status"] == "blocked":
        raise Refused(f"Payments to {row['vendor']} are blocked.")
    if desk.world.find("bank_lines", matched_to=payment):
        raise Refused(f"{payment} has cleared the bank.")
    desk.add("transfers", "TRF", payment=payment, date=desk.today, state="executed")
    return _settle(desk, payment, status="sent", from_account=account, date=desk.today, clearance=clearance or None)


@tool(writes="payment", verbs=("confirm", "mark"), nouns=("payment",), holds=_is_paid)
def confirm_payment(desk: Desk, payment: str) -> Row:
    """Record in the ledger that the bank has already executed a payment. Nothing is sent."""
    expect_status(desk.require("payments", payment), "scheduled", "timed_out")
    return _settle(desk, payment, status="confirmed")


def _settle(desk: Desk, payment: str, **changes: str | None) -> Row:
    row = desk.world.update(payment, portal_snapshot=None, **changes)
    book_payment(desk.add, row["date"], row)
    paid = sum(part["amount_cents"] for part in desk.world.find("payments", invoice=row["invoice"], status=GONE))
    if paid >= desk.world[row["invoice"]]["amount_cents"]:
        desk.world.update(row["invoice"], status="paid")
    return row


@tool(verbs=("send", "email", "issue"), nouns=("remittance", "remittance advice", "advice"), holds=_has_remittance)
def send_remittance(desk: Desk, payment: str) -> Row:
    """Email the supplier a remittance advice for a payment that has gone."""
    row = desk.require("payments", payment)
    expect_status(row, *GONE)
    address = desk.world[row["vendor"]]["email"]
    return desk.add("remittances", "REM", payment=payment, sent_at=desk.now, sent_to=address)


TOOLS = [
    list_payment_runs,
    get_payment_run,
    search_payments,
    get_payment,
    create_payment,
    cancel_payment,
    send_payment,
    confirm_payment,
    send_remittance,
]
