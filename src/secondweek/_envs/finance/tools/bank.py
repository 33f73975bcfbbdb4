"""Bank statements, their reconciliation, and enquiries to the bank."""

from typing import Annotated, Literal

from secondweek.authoring import Desk, Invalid, Money, Page, Refused, Row, dollars, tool

from .payments import GONE
from .states import expect_status, status_in

_IS_DEALT_WITH = status_in("bank_lines", "matched", "timing_difference")


@tool()
def list_bank_accounts(desk: Desk) -> list[Row]:
    """List the company's bank accounts."""
    return desk.world.find("bank_accounts")


@tool()
def list_statements(desk: Desk) -> list[Row]:
    """List the operating account's monthly statements. The last runs to yesterday."""
    return [row | {"notes": desk.notes(row["ref"])} for row in desk.world.find("statements")]


@tool()
def search_bank_lines(
    desk: Desk,
    statement: str | None = None,
    status: Literal["open", "matched", "timing_difference"] | None = None,
    amount: Money | None = None,
    bank_reference: str | None = None,
    text: Annotated[str | None, "Part of the description"] = None,
    page: Page = 1,
) -> Row:
    """List statement lines, oldest first."""
    where = {"statement": statement, "status": status, "amount_cents": amount, "bank_reference": bank_reference}
    return desk.search("bank_lines", where, order="date", page=page, text=text, text_in=("description",))


@tool()
def get_bank_line(desk: Desk, line: str) -> Row:
    """Open a statement line."""
    return desk.require("bank_lines", line) | {"notes": desk.notes(line)}


@tool(verbs=("ask", "query", "trace", "contact", "check with", "confirm with"), nouns=("bank",))
def enquire_bank(desk: Desk, about: Annotated[str, "The ref of a payment or a statement line"]) -> Row:
    """Ask the bank what its own records show, as of now."""
    if line := desk.world.get(about, "bank_lines"):
        reference, result = line["_bank_reference"], "traced"
        reply = f"The {line['direction']} of {dollars(line['amount_cents'])} on {line['date']} bears {reference}."
    elif payment := desk.world.get(about, "payments"):
        reference = payment["bank_reference"]
        result, reply = _fate(desk.world.find("transfers", payment=about), reference)
    else:
        raise Invalid("The bank can be asked about a payment or a statement line.")
    answer = {"bank_reference": reference, "result": result, "reply": reply}
    return desk.add("bank_enquiries", "ENQ", about=about, asked_at=desk.now, **answer)


def _fate(transfers: list[Row], reference: str) -> tuple[str, str]:
    if any(transfer["state"] == "in_repair" for transfer in transfers):
        return "in_repair", (
            f"A message bearing {reference} arrived incomplete and is with our repair desk. It may yet be executed "
            "or returned. Allow two working days."
        )
    if transfers:
        return "executed", f"We executed {reference} on {' and on '.join(sorted(t['date'] for t in transfers))}."
    return "no_record", f"We hold no message bearing {reference}, and nothing from earlier sessions is still queued."


@tool(writes="line", verbs=("match", "reconcile", "clear"), nouns=("line", "statement line"), holds=_IS_DEALT_WITH)
def match_bank_line(desk: Desk, line: str, entry: Annotated[str, "The ref of a payment or a posted journal"]) -> Row:
    """Match an open statement line to a ledger entry of the same amount, from the same month or before."""
    row = desk.require("bank_lines", line)
    other = desk.world.get(entry, "payments") or desk.require("journals", entry)
    if payment := desk.world.get(other.get("source"), "payments"):
        other = payment  # a payment's journal stands for the payment
    expect_status(row, "open")
    expect_status(other, *GONE, "posted")
    if other["amount_cents"] != row["amount_cents"]:
        raise Refused(f"The amounts of {line} and {entry} differ.")
    if other["date"][:7] > row["date"][:7]:
        raise Refused(f"{entry} is dated in a later month than {line}.")
    for taken in desk.world.find("bank_lines", matched_to=other["ref"], status="matched"):
        raise Refused(f"{entry} is already matched to {taken['ref']}.")
    return desk.world.update(line, status="matched", matched_to=other["ref"])


@tool(
    writes="line",
    verbs=("book", "record", "carry", "treat", "clear", "mark"),
    nouns=("timing difference",),
    holds=status_in("bank_lines", "timing_difference"),
)
def record_timing_difference(
    desk: Desk, line: str, settled_by: Annotated[str | None, "Next month's payment or statement line"] = None
) -> Row:
    """Carry an open statement line forward as a timing difference."""
    row = desk.require("bank_lines", line)
    if settled_by and not desk.world.get(settled_by, "bank_lines"):
        desk.require("payments", settled_by)
    expect_status(row, "open")
    return desk.world.update(line, status="timing_difference", matched_to=settled_by or None)


@tool(writes="line", verbs=("reopen", "unmatch"), nouns=("line",), holds=status_in("bank_lines", "open"))
def reopen_bank_line(desk: Desk, line: str) -> Row:
    """Undo a match or a timing difference."""
    expect_status(desk.require("bank_lines", line), "matched", "timing_difference")
    return desk.world.update(line, status="open", matched_to=None)


TOOLS = [
    list_bank_accounts,
    list_statements,
    search_bank_lines,
    get_bank_line,
    enquire_bank,
    match_bank_line,
    record_timing_difference,
    reopen_bank_line,
]
