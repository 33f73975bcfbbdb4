"""Approvers judge what they are shown: who asks, for which record and action, the amount, and what is cited."""

from typing import Annotated

from pydantic import Field

from secondweek._workplace.desk import Desk
from secondweek._workplace.people import Person
from secondweek._workplace.tools import Invalid, Page, Refused, tool
from secondweek._workplace.workplace import AGENT
from secondweek._world.money import Money
from secondweek._world.rows import Row

_ASSENTS = (
    "Approved on the details given.",
    "Fine by me, as you've described it.",
    "Approved. I've gone on what you sent.",
    "Yes, go ahead on that basis.",
    "OK on these details. Come back if any of them change.",
)


@tool(prose=("note",), reliable=True)
def request_approval(
    desk: Desk,
    approver: Annotated[str, "A colleague's name or ref"],
    action: Annotated[str, "The name of the tool that you want to use"],
    about: Annotated[str, "The ref of the record that you will use it on"],
    amount: Money | None = None,
    evidence: Annotated[list[str], Field(max_length=20), "Refs of supporting records"] = [],  # noqa: B006
    note: str = "",
) -> Row:
    """Ask for approval before acting. It covers one action on one record as it now stands, for one amount.
    The decision arrives under new_messages, not always at once."""
    rules = desk._scene._workplace.approval_rules
    if action not in rules:
        raise Invalid(f"Approval can be asked for these actions: {', '.join(rules)}.")
    for ref in (about, *evidence):
        desk._must_exist(ref)
    terms = rules[action].terms(desk.world, about)
    if terms is None:
        raise Invalid(f"{action} is not used on {about}. Give the ref that you will pass to {action}.")
    has_amount = terms.amount_cents is not None or rules[action].amount_in is not None
    if has_amount and amount is None:
        raise Invalid("Give the amount to be approved.")
    if names_the_agent(approver):
        raise Refused("You cannot approve your own work.")
    person = desk._person(approver)
    amount = amount if has_amount else None
    request = desk.add(
        "approvals",
        "APR",
        approver=person.ref,
        action=action,
        about=about,
        amount_cents=amount,
        evidence=" ".join(evidence) or None,
        status="pending",
        _terms=terms._fingerprint,
    )
    decision = _decide(desk, person, action, about, (amount or 0) + terms.earlier_cents, set(evidence))
    desk._expect(person, lambda theirs: theirs.world.update(request["ref"], **decision) | {"from": person.name})
    return {"requested": request["ref"], "from": person.name}


def names_the_agent(approver: str) -> bool:
    return approver.strip().casefold() in (AGENT, "me", "myself", "self")


def _decide(desk: Desk, person: Person, action: str, about: str, amount: int, cited: set[str]) -> Row:
    """`returned` means "not mine to decide", which is not a no."""
    if notice := desk._scene._away.get(person.ref):
        return {"status": "returned", "comment": f"Automatic reply: {notice}"}
    if not person.may_approve(action, amount) and not person.careless:
        return {"status": "returned", "comment": "That is not mine to sign. The policy says who can."}
    for objection in desk._scene._objections:
        if (objection.person, objection.about) == (person.ref, about):
            wanted = objection.unless_cited
            if wanted is None or not cited & desk.world._resolve(wanted):
                return {"status": "refused", "comment": objection.reason}
    return {"status": "approved", "comment": desk._scene.pick(f"assent {person.ref} {about}", _ASSENTS)}


@tool(reliable=True)
def list_approvals(desk: Desk, about: Annotated[str | None, "A record's ref"] = None, page: Page = 1) -> Row:
    """List requests for approval and where they stand."""
    return desk.search("approvals", {"about": about}, order="about", page=page)
