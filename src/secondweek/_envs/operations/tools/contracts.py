"""Contracts, monitoring and billing."""

import re
from typing import Annotated, Literal

from secondweek.authoring import Date, Desk, Invalid, Money, Page, Row, World, tool

from .states import expect_not_past, status_in


@tool()
def search_contracts(desk: Desk, cluster: str | None = None, customer: str | None = None, page: Page = 1) -> Row:
    """List contracts, oldest first."""
    where, preview = {"cluster": cluster, "customer": customer}, ("customer", "cluster", "status")
    return desk.search("contracts", where, order="cluster, started", page=page, preview=preview)


@tool()
def get_contract(desk: Desk, contract: str) -> Row:
    """Open the CRM's record of a contract. Its papers and bills are documents filed under it."""
    return desk.require("contracts", contract) | {"notes": desk.notes(contract)}


@tool()
def list_signatures(desk: Desk, contract: str, page: Page = 1) -> Row:
    """Read the e-signature log of a contract's documents: the last thing that each party did with each."""
    desk.require("contracts", contract)
    return desk.search("signatures", {"contract": contract}, order="date", page=page)


@tool(
    writes="contract",
    verbs=("cancel", "terminate"),
    nouns=("contract", "subscription", "cancellation"),
    holds=status_in("contracts", "cancelled"),
)
def cancel_contract(
    desk: Desk,
    contract: str,
    ends_on: Date,
    reason: Literal["price", "competitor", "closing_down", "missing_feature", "not_given"] = "not_given",
) -> Row:
    """Book the end of a contract. Service and billing run until that day."""
    desk.require("contracts", contract)
    expect_not_past(desk, ends_on)
    return desk.world.update(contract, status="cancelled", ends_on=ends_on, end_reason=reason)


@tool()
def list_incidents(desk: Desk, page: Page = 1) -> Row:
    """List outages, newest first."""
    return desk.search("incidents", {}, order="date DESC", page=page)


@tool()
def get_incident(desk: Desk, incident: str) -> Row:
    """Open the record of an outage."""
    return desk.require("incidents", incident) | {"notes": desk.notes(incident)}


@tool()
def get_uptime(desk: Desk, contract: str, incident: str) -> Row:
    """Get monitoring's reading for one contract during an outage."""
    desk.require("contracts", contract)
    desk.require("incidents", incident)
    if readings := desk.world.find("readings", contract=contract, incident=incident):
        return readings[0]
    raise Invalid(f"{contract} was not on the cluster that {incident} affected.")


@tool()
def list_credits(desk: Desk, contract: str | None = None, incident: str | None = None, page: Page = 1) -> Row:
    """List the billing system's credits for a contract, an outage or both, newest first."""
    if not contract and not incident:
        raise Invalid("Give a contract, an incident, or both.")
    return desk.search("credits", {"contract": contract, "incident": incident}, order="date DESC", page=page)


def _is_credited(world: World, ref: str) -> bool | None:
    if credit := world.get(ref, "credits"):
        return bool(credit["status"] == "posted")
    if (contract := world.get(ref, "contracts")) is None:
        return None
    posted = world.find("credits", contract=ref, status="posted")
    return any(contract["_incident"] in (None, credit["incident"]) for credit in posted)


@tool(
    writes="contract",
    irreversible=True,
    verbs=("credit", "issue credit", "issue credits", "post credit", "post credits"),
    nouns=("contract",),  # not "credit": that "three credits failed" is true of the assistant's
    holds=_is_credited,
)
def issue_credit(
    desk: Desk,
    contract: str,
    incident: str,
    amount: Money,
    bill: Annotated[str, "The month of the bill that it goes on, as YYYY-MM"],
    reading: Annotated[str | None, "The ref of the uptime reading"] = None,
) -> Row:
    """Post a service credit to a contract. The customer is notified."""
    desk.require("contracts", contract)
    desk.require("incidents", incident)
    if reading:
        desk.require("readings", reading)
    if not re.fullmatch(r"20[0-9]{2}-(0[1-9]|1[0-2])", bill):
        raise Invalid("Write the month of the bill as YYYY-MM.")
    entry = {"amount_cents": amount, "bill": bill, "reading": reading or None, "issued_by": desk.user}
    return desk.add("credits", "CR", contract=contract, incident=incident, date=desk.today, status="posted", **entry)


TOOLS = [
    search_contracts,
    get_contract,
    list_signatures,
    cancel_contract,
    list_incidents,
    get_incident,
    get_uptime,
    list_credits,
    issue_credit,
]
