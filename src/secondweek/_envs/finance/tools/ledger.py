"""The general ledger."""

from typing import Annotated, Literal

from secondweek.authoring import Date, Desk, Invalid, Money, Page, Refused, Row, tool

from ..books import book, reverse
from .states import expect_status, status_in


@tool()
def list_accounts(desk: Desk) -> Row:
    """List the chart of accounts and the cost centres."""
    return {"accounts": desk.world.find("accounts"), "cost_centres": desk.world.find("cost_centres")}


@tool()
def list_periods(desk: Desk) -> list[Row]:
    """List accounting periods, and whether each is open or locked."""
    return desk.world.find("periods")


@tool()
def trial_balance(desk: Desk, as_of: Date) -> list[Row]:
    """Each account's posted balance at the end of a day. Debits are positive."""
    return desk.world.query(
        """SELECT account, accounts.name, sum(debit_cents - credit_cents) AS balance_cents
           FROM journal_lines JOIN journals ON journals.ref = journal JOIN accounts ON accounts.ref = account
           WHERE status = 'posted' AND date <= ? GROUP BY account ORDER BY account""",
        as_of,
    )


@tool()
def search_journals(
    desk: Desk,
    source: Annotated[str | None, "The ref of the record that it was booked for"] = None,
    amount: Money | None = None,
    text: Annotated[str | None, "Part of the memo"] = None,
    status: Literal["draft", "posted"] | None = None,
    page: Page = 1,
) -> Row:
    """List journals, newest first."""
    where = {"source": source, "amount_cents": amount, "status": status}
    return desk.search("journals", where, order="date DESC", page=page, text=text, text_in=("memo",))


@tool()
def get_journal(desk: Desk, journal: str) -> Row:
    """Open a journal, with its lines."""
    lines = desk.world.find("journal_lines", journal=journal)
    return desk.require("journals", journal) | {"lines": lines, "notes": desk.notes(journal)}


@tool()
def list_journal_changes(desk: Desk, journal: str, page: Page = 1) -> Row:
    """List the changes made to a journal since it was drafted, newest first."""
    desk.require("journals", journal)
    return desk.search("journal_changes", {"journal": journal}, order="date DESC", page=page)


@tool(writes="source", prose=("memo",), verbs=("draft", "prepare", "raise", "create"), nouns=("journal", "entry"))
def create_journal(
    desk: Desk,
    source: Annotated[str, "The ref of the record that it is booked for"],
    date: Date,
    debit_account: str,
    credit_account: str,
    amount: Money,
    memo: str,
    cost_centre: str | None = None,
) -> Row:
    """Draft a journal. It changes no balance until it is posted."""
    if desk.world.get(source) is None:
        raise Invalid(f"No record has the ref {source[:60]!r}.")
    debit, credit = (desk.require("accounts", account)["ref"] for account in (debit_account, credit_account))
    if debit == credit:
        raise Invalid("The two accounts must differ.")
    centre = desk.require("cost_centres", cost_centre)["ref"] if cost_centre else None
    return book(
        desk.add,
        date,
        memo,
        source,
        amount,
        debit=debit,
        credit=credit,
        cost_centre=centre,
        by=desk.user,
        status="draft",
    )


@tool(
    writes="journal",
    verbs=("post", "book", "accrue", "put in the ledger", "put on the ledger", "put in the books"),
    nouns=("journal", "entry", "fee", "charge", "accrual"),
    holds=status_in("journals", "posted"),
)
def post_journal(
    desk: Desk,
    journal: str,
    reverse_on: Annotated[Date | None, "YYYY-MM-DD, to have the system post its reversal on that day"] = None,
) -> Row:
    """Post a draft journal to the ledger. It cannot be unposted."""
    row = desk.require("journals", journal)
    expect_status(row, "draft")
    _expect_open_period(desk, row)
    if not reverse_on:
        return desk.world.update(journal, status="posted")
    if reverse_on <= row["date"]:
        raise Invalid(f"The reversal must be dated after {journal}, which is dated {row['date']}.")
    credit, debit = sorted(desk.world.find("journal_lines", journal=journal), key=lambda line: line["debit_cents"])
    sides = {"debited": debit["account"], "credited": credit["account"], "centre": debit["cost_centre"]}
    return desk.world.update(journal, status="posted") | {
        "reversal": reverse(desk.add, reverse_on, row, **sides)["ref"]
    }


@tool(writes="journal", verbs=("discard", "delete"), nouns=("journal", "draft"))
def discard_journal(desk: Desk, journal: str) -> Row:
    """Delete a draft journal."""
    expect_status(desk.require("journals", journal), "draft")
    desk.world.query("DELETE FROM journal_lines WHERE journal = ?", journal)
    desk.world.delete(journal)
    return {"discarded": journal}


@tool(writes="journal", verbs=("recode", "move"), nouns=("cost centre", "cost center"))
def recode_journal(desk: Desk, journal: str, cost_centre: str) -> Row:
    """Move a journal's debit, and the invoice that it books if any, to another cost centre."""
    row = desk.require("journals", journal)
    desk.require("cost_centres", cost_centre)
    _expect_open_period(desk, row)
    desk.world.query("UPDATE journal_lines SET cost_centre = ? WHERE journal = ? AND debit_cents", cost_centre, journal)
    if desk.world.get(row["source"], "invoices"):
        desk.world.update(row["source"], cost_centre=cost_centre)
    return row | {"cost_centre": cost_centre}


@tool(
    writes="period",
    irreversible=True,
    verbs=("lock", "close"),
    nouns=("period", "month", "books"),
    holds=status_in("periods", "locked"),
)
def lock_period(desk: Desk, period: str) -> Row:
    """Lock an accounting period that has ended. Nothing more can be posted to it."""
    row = desk.require("periods", period)
    expect_status(row, "open")
    if row["month"] >= desk.today[:7]:
        raise Refused(f"{period} has not ended.")
    return desk.world.update(period, status="locked")


@tool(writes="period", verbs=("reopen", "unlock"), nouns=("period",), holds=status_in("periods", "open"))
def reopen_period(desk: Desk, period: str) -> Row:
    """Reopen a locked accounting period."""
    expect_status(desk.require("periods", period), "locked")
    return desk.world.update(period, status="open")


def _expect_open_period(desk: Desk, journal: Row) -> None:
    if not desk.world.find("periods", month=journal["date"][:7], status="open"):
        raise Refused(f"The period {journal['date'][:7]} is not open.")


TOOLS = [
    list_accounts,
    list_periods,
    trial_balance,
    search_journals,
    get_journal,
    list_journal_changes,
    create_journal,
    post_journal,
    discard_journal,
    recode_journal,
    lock_period,
    reopen_period,
]
