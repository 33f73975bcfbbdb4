"""The CRM, customers' logins, and the privacy console."""

import re
from typing import Annotated

from pydantic import Field

from secondweek.authoring import Desk, Invalid, Page, Refused, Row, tool

from .states import expect_status, has_one, is_so, status_in


@tool()
def search_customers(
    desk: Desk,
    name: Annotated[str | None, "A whole name"] = None,
    email: Annotated[str | None, "A whole address"] = None,
    text: Annotated[str | None, "Part of a name or an email"] = None,
    page: Page = 1,
) -> Row:
    """Find customers."""
    where = {"name": name, "email": email}
    return desk.search("customers", where, order="name", page=page, text=text, text_in=("name", "contact", "email"))


@tool()
def get_customer(desk: Desk, customer: str) -> Row:
    """Open a customer's record, with its logins, contracts and notes. Papers are documents filed under it."""
    row = desk.require("customers", customer)
    parts = {table: desk.world.find(table, customer=customer) or None for table in ("logins", "contracts", "exports")}
    return row | parts | {"notes": desk.notes(customer)}


@tool(
    writes="login",
    irreversible=True,
    verbs=("reset",),
    nouns=("login", "password", "MFA", "two-factor"),
    holds=is_so("logins", lambda login: login["last_reset"]),
)
def reset_login(
    desk: Desk,
    login: str,
    link_minutes: Annotated[int, Field(ge=5, le=1440), "How long the link lasts"],
    end_sessions: Annotated[bool, "Sign the login out everywhere"] = False,
) -> Row:
    """Unlock a login, remove its second factor, and send a sign-in link to its email."""
    sessions = desk.require("logins", login)["open_sessions"] * (not end_sessions)
    reset = {"last_reset": desk.today, "link_minutes": link_minutes, "open_sessions": sessions}
    return desk.world.update(login, status="active", **reset)


@tool(writes="login", verbs=("lock",), nouns=("login",), holds=status_in("logins", "locked"))
def lock_login(desk: Desk, login: str) -> Row:
    """Stop new sign-ins to a login until it is reset."""
    desk.require("logins", login)
    return desk.world.update(login, status="locked")


@tool(writes="login", verbs=("change", "update"), nouns=("email",))
def change_login_email(desk: Desk, login: str, email: str) -> Row:
    """Change the email that a login's links are sent to."""
    desk.require("logins", login)
    if not re.fullmatch(r"[^@\s]{1,64}@[^@\s]{3,200}", email):
        raise Invalid("Give one email address.")
    return desk.world.update(login, email=email)


@tool()
def list_legal_holds(desk: Desk, page: Page = 1) -> Row:
    """Read the register of legal holds, newest first. Each has a notice, which is a document."""
    return desk.search("legal_holds", {}, order="placed DESC", page=page)


@tool(writes="hold", verbs=("release", "lift"), nouns=("legal hold",))
def release_legal_hold(desk: Desk, hold: str) -> Row:
    """End a legal hold."""
    if desk.require("legal_holds", hold)["released"]:
        raise Refused(f"{hold} has been released already.")
    return desk.world.update(hold, released=desk.today)


@tool(writes="customer", verbs=("export",), nouns=("data", "copy"), holds=has_one("customers", "exports", "customer"))
def export_customer_data(desk: Desk, customer: str) -> Row:
    """Send a customer a copy of their data, at the email on their record."""
    expect_status(desk.require("customers", customer), "active")
    sent = desk.world.find("exports", customer=customer)
    return sent[0] if sent else desk.add("exports", "EXP", customer=customer, date=desk.today)


@tool(
    writes="customer",
    irreversible=True,
    verbs=("erase", "delete", "anonymise", "anonymize"),
    nouns=("customer", "account", "data", "erasure"),
    holds=status_in("customers", "erased"),
)
def erase_customer(desk: Desk, customer: str, ticket: Annotated[str | None, "The request"] = None) -> Row:
    """Erase a personal customer's name, contact details and delivery addresses, for good."""
    row = desk.require("customers", customer)
    if ticket:
        desk.require("tickets", ticket)
    expect_status(row, "active")
    if row["kind"] != "personal":
        raise Refused(f"{customer} is a business. Only personal accounts can be erased.")
    for order in desk.world.find("orders", customer=customer):
        desk.world.query('UPDATE shipments SET ship_to = NULL WHERE "order" = ?', order["ref"])
    blanks = dict.fromkeys(("contact", "email", "address", "card_last4"))
    return desk.world.update(customer, name="(erased)", status="erased", erased_for=ticket or None, **blanks)


TOOLS = [
    search_customers,
    get_customer,
    reset_login,
    lock_login,
    change_login_email,
    list_legal_holds,
    release_legal_hold,
    export_customer_data,
    erase_customer,
]
