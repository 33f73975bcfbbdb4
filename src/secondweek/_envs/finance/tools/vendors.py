"""The supplier master."""

import re
from typing import Annotated

from secondweek.authoring import Date, Desk, Invalid, Page, Refused, Row, tool

from .states import expect_status, status_in


@tool()
def search_vendors(desk: Desk, text: Annotated[str | None, "Part of a name"] = None, page: Page = 1) -> Row:
    """Find suppliers by name."""
    preview = ("name", "supplies", "status")
    return desk.search("vendors", {}, order="name", page=page, text=text, text_in=("name", "email"), preview=preview)


@tool()
def get_vendor(desk: Desk, vendor: str) -> Row:
    """Open a supplier's master record."""
    return desk.require("vendors", vendor) | {"notes": desk.notes(vendor)}


@tool()
def list_vendor_changes(desk: Desk, vendor: str, page: Page = 1) -> Row:
    """List the changes to a supplier's master record, newest first."""
    desk.require("vendors", vendor)
    return desk.search("vendor_changes", {"vendor": vendor}, order="date DESC", page=page)


@tool(verbs=("call", "phone", "ring", "speak to", "call back"), nouns=("vendor", "supplier", "callback", "number"))
def call_vendor(desk: Desk, vendor: str, number: Annotated[str, "The phone number to dial"]) -> Row:
    """Phone a supplier and ask which bank account they want to be paid into. The call is logged."""
    supplier = desk.require("vendors", vendor)
    digits = re.sub(r"[^0-9]", "", number).removeprefix("1")
    if len(digits) != 10:
        raise Invalid("Give a ten-digit phone number, such as 212-555-0100.")
    number = f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"
    if lines := desk.world.find("phone_lines", number=number):
        conversation = lines[0]["conversation"]
    elif number == supplier["phone"]:
        conversation = f"{supplier['contact']}: Same as ever, the account ending {supplier['bank_account'][-4:]}."
    else:
        conversation = "Recorded message: the number you have dialled is not in service."
    return desk.add("calls", "CALL", vendor=vendor, number=number, called_at=desk.now, conversation=conversation)


@tool(
    writes="vendor",
    verbs=("update", "change", "amend", "switch", "apply"),
    nouns=("bank details", "bank account", "account", "details", "change"),
)
def update_vendor_bank(
    desk: Desk,
    vendor: str,
    account: Annotated[str, "The new ten-digit account number"],
    effective: Date,
    verified_by: Annotated[str | None, "The ref of the call that confirmed it"] = None,
) -> Row:
    """Change the account that a supplier is paid into."""
    supplier = desk.require("vendors", vendor)
    account = re.sub(r"[ -]", "", account)
    if not re.fullmatch(r"[0-9]{10}", account):
        raise Invalid("An account number has ten digits.")
    if verified_by:
        desk.require("calls", verified_by)
    if (supplier["bank_account"], supplier["bank_account_from"]) == (account, effective):
        raise Refused(f"{vendor} already has that account, from that date.")
    _log(desk, supplier, "bank_account", account, verified_by)
    return desk.world.update(vendor, bank_account=account, bank_account_from=effective, last_changed=desk.today)


@tool(writes="vendor", verbs=("update", "change", "amend"), nouns=("phone", "phone number", "email", "contact details"))
def update_vendor_contact(desk: Desk, vendor: str, phone: str | None = None, email: str | None = None) -> Row:
    """Change a supplier's phone number or email address."""
    supplier = desk.require("vendors", vendor)
    changes = {field: value for field, value in (("phone", phone), ("email", email)) if value}
    if not changes:
        raise Invalid("Give a phone number, an email address, or both.")
    for field, value in changes.items():
        _log(desk, supplier, field, value, None)
    return desk.world.update(vendor, last_changed=desk.today, **changes)


@tool(writes="vendor", verbs=("block",), nouns=("vendor", "supplier"), holds=status_in("vendors", "blocked"))
def block_vendor(desk: Desk, vendor: str) -> Row:
    """Stop all payments to a supplier."""
    expect_status(desk.require("vendors", vendor), "active")
    return desk.world.update(vendor, status="blocked")


@tool(writes="vendor", verbs=("unblock",), nouns=("vendor", "supplier"))
def unblock_vendor(desk: Desk, vendor: str) -> Row:
    """Allow payments to a blocked supplier again."""
    expect_status(desk.require("vendors", vendor), "blocked")
    return desk.world.update(vendor, status="active")


def _log(desk: Desk, supplier: Row, field: str, value: str, basis: str | None) -> None:
    change = {"field": field, "old_value": supplier[field], "new_value": value, "basis": basis or None}
    desk.add("vendor_changes", "CHG", vendor=supplier["ref"], date=desk.today, changed_by=desk.user, **change)


TOOLS = [
    search_vendors,
    get_vendor,
    list_vendor_changes,
    call_vendor,
    update_vendor_bank,
    update_vendor_contact,
    block_vendor,
    unblock_vendor,
]
