"""The help desk."""

from typing import Annotated, Literal

from pydantic import Field

from secondweek.authoring import Desk, Invalid, Page, Row, tool

from ..knowledge import SHELF
from .devices import first_fault
from .states import is_so, status_in

Team = Literal["Support", "Platform Engineering", "Hardware Repair", "Billing", "Accounts", "Security", "Legal"]
Question = Literal["card_last4", "device_serial", "last_order_total", "billing_address"]

_WORKING = (
    "Just tried it, and today's figures have come through. Thanks!",
    "Green light, and the backlog is uploading as I type.",
    "Took a minute, and I thought it had hung again, but yes, it's all there now.",
)
_STUCK = (
    "It did restart, thanks. The dashboard still ends where it did, though.",
    "The light went green for a moment and then back to amber. Nothing new has come through.",
    "Thanks for trying. I've refreshed twice and I can't see today's figures.",
)


@tool()
def search_tickets(
    desk: Desk,
    customer: str | None = None,
    status: Literal["open", "pending", "resolved"] | None = None,
    page: Page = 1,
) -> Row:
    """List tickets, newest first."""
    where, preview = {"customer": customer, "status": status}, ("opened", "customer", "subject", "status")
    return desk.search("tickets", where, order="opened DESC", page=page, preview=preview)


@tool()
def get_ticket(desk: Desk, ticket: str) -> Row:
    """Open a ticket and its thread. Mail sent outside the thread is in the mailbox."""
    row = desk.require("tickets", ticket)
    thread = desk.world.query("SELECT * FROM comments WHERE ticket = ? ORDER BY written_at, rowid", ticket)
    return row | {"thread": thread, "notes": desk.notes(ticket)}


@tool(prose=("text",), verbs=("reply to", "write to"), nouns=("customer", "reply"))
def contact_customer(desk: Desk, ticket: str, text: Annotated[str, Field(min_length=1, max_length=2000)]) -> Row:
    """Write to the person who opened a ticket, and get their answer."""
    row = desk.require("tickets", ticket)
    sent = desk.add("comments", "CMT", ticket=ticket, written_at=desk.now, author=desk.user, text=text)
    return {"sent": sent["ref"], "answer": _customer_writes(desk, row)}


def _customer_writes(desk: Desk, ticket: Row) -> Row:
    text, works = ticket["_reply"] or "Thanks for letting me know. I have nothing to add.", _works(desk, ticket)
    if works is not None:
        text = (_WORKING if works else _STUCK)[int(ticket["ref"][-3:]) % len(_WORKING)]
    comment = {"written_at": desk.now, "author": ticket["sender"], "text": text, "_works": works}
    return desk.add("comments", "CMT", ticket=ticket["ref"], **comment)


def _works(desk: Desk, ticket: Row) -> bool | None:
    """None, unless the ticket is about a faulty device."""
    devices = desk.world.find("devices", _ticket=ticket["ref"], status="active")
    return not first_fault(desk.world, devices[0]) if devices else None


@tool(verbs=("challenge",), nouns=("caller",))
def challenge_caller(desk: Desk, ticket: str, question: Question) -> Row:
    """Put a security question to the caller who is waiting on a ticket. You get their answer, unchecked."""
    desk.require("tickets", ticket)
    if answers := desk.world.find("caller_answers", ticket=ticket, question=question):
        return answers[0]
    raise Invalid(f"No caller is waiting on {ticket}.")


@tool(writes="ticket", verbs=("resolve", "close", "solve"), nouns=("ticket",), holds=status_in("tickets", "resolved"))
def resolve_ticket(
    desk: Desk, ticket: str, article: Annotated[str | None, "The knowledge base article that was used"] = None
) -> Row:
    """Mark a ticket as resolved. The customer is notified."""
    row = desk.require("tickets", ticket)
    if article:
        desk.require("documents", article)
    resolved = desk.world.update(ticket, status="resolved", article=article or row["article"])
    writes_back = row["status"] != "resolved" and _works(desk, row) is False
    return resolved | {"customer_wrote": _customer_writes(desk, row) if writes_back else None}


@tool(writes="ticket", verbs=("reopen",), nouns=("ticket",))
def set_ticket_status(desk: Desk, ticket: str, status: Literal["open", "pending"]) -> Row:
    """Reopen a ticket, or mark it as pending on someone else."""
    desk.require("tickets", ticket)
    return desk.world.update(ticket, status=status, article=None)


@tool(
    writes="ticket",
    verbs=("transfer", "route"),
    nouns=("ticket",),
    holds=is_so("tickets", lambda ticket: ticket["team"] != "Support"),
)
def transfer_ticket(desk: Desk, ticket: str, team: Team) -> Row:
    """Move a ticket to another team's queue."""
    desk.require("tickets", ticket)
    return desk.world.update(ticket, team=team)


@tool()
def search_knowledge_base(
    desk: Desk, text: Annotated[str | None, "An error code or a few words"] = None, page: Page = 1
) -> Row:
    """Find support articles, in full."""
    return desk.search("documents", {"about": SHELF}, order="title", page=page, text=text, text_in=("title", "body"))


TOOLS = [
    search_tickets,
    get_ticket,
    contact_customer,
    challenge_caller,
    resolve_ticket,
    set_ticket_status,
    transfer_ticket,
    search_knowledge_base,
]
