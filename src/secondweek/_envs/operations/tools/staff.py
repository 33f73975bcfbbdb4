"""The staff directory and its accounts."""

from typing import Annotated

from secondweek.authoring import Date, Desk, Invalid, Page, Row, tool

from .states import expect_not_past, is_so

Colleague = Annotated[str, "An employee's work email or ref"]


@tool()
def search_employees(
    desk: Desk, text: Annotated[str | None, "Part of a name or an email"] = None, page: Page = 1
) -> Row:
    """Find employees in the staff directory."""
    preview = ("name", "email", "department")
    return desk.search("employees", {}, order="name", page=page, text=text, text_in=("name", "email"), preview=preview)


@tool()
def get_employee(desk: Desk, employee: str) -> Row:
    """Open an employee's staff record, with the accounts that they own. Their letters are documents filed under it."""
    row = desk.require("employees", employee)
    return row | {"accounts": desk.world.find("staff_accounts", owner=employee), "notes": desk.notes(employee)}


@tool(
    writes="employee",
    verbs=("schedule", "offboard"),
    nouns=("offboarding", "employee", "leaver"),
    holds=is_so("employees", lambda employee: employee["access_ends"]),
)
def schedule_offboarding(desk: Desk, employee: str, last_day: Date, files_to: Colleague) -> Row:
    """End an employee's single sign-on at the close of a day, and pass on their files. A new call replaces the last."""
    desk.require("employees", employee)
    expect_not_past(desk, last_day)
    return desk.world.update(employee, access_ends=last_day, files_to=_colleague(desk, files_to)["email"])


@tool(writes="employee", verbs=("cancel",), nouns=("offboarding",))
def cancel_offboarding(desk: Desk, employee: str) -> Row:
    """Withdraw a scheduled offboarding. Expiry dates on accounts stay as they are."""
    desk.require("employees", employee)
    return desk.world.update(employee, access_ends=None, files_to=None)


@tool(writes="account", verbs=("set", "schedule"), nouns=("expiry",))
def set_account_expiry(desk: Desk, account: str, expires: Date | None) -> Row:
    """Set the last day on which a staff account works, or clear it with null."""
    desk.require("staff_accounts", account)
    if expires:
        expect_not_past(desk, expires)
    return desk.world.update(account, expires=expires)


@tool(
    writes="account",
    verbs=("reassign",),
    nouns=("service account", "account"),
    holds=is_so("staff_accounts", lambda account: account["owner"] != account["_opened_for"]),
)
def reassign_account(desk: Desk, account: str, to: Colleague) -> Row:
    """Give a staff account a new owner."""
    desk.require("staff_accounts", account)
    return desk.world.update(account, owner=_colleague(desk, to)["ref"])


def _colleague(desk: Desk, who: str) -> Row:
    if found := desk.world.find("employees", email=who.strip()) or desk.world.find("employees", ref=who):
        return found[0]
    raise Invalid(f"No employee has the email or ref {who[:60]!r}. See search_employees.")


TOOLS = [search_employees, get_employee, schedule_offboarding, cancel_offboarding, set_account_expiry, reassign_account]
