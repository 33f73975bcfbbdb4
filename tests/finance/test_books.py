"""The books balance: in both companies, under every family's rows, and after the work has been done."""

import pytest
from finance.desk import ENV, FAMILIES, start, tasks, worker

from secondweek import Seat
from secondweek._envs.finance.companies import harlow, tidewater
from secondweek._world.world import World

SIGNED = "iif(direction = 'credit', amount_cents, -amount_cents)"
BANKS = "('GL-1000', 'GL-1010', 'GL-1020')"


def total(world, sql):
    return next(iter(world.query(sql)[0].values())) or 0


def balance(world, accounts):
    return total(
        world,
        f"""SELECT sum(debit_cents - credit_cents) FROM journal_lines JOIN journals ON journals.ref = journal
            WHERE +status = 'posted' AND account IN {accounts}""",
    )


def faults(world):
    """The names of the identities that do not hold."""
    lopsided = world.query(
        """SELECT journals.ref FROM journals LEFT JOIN journal_lines ON journal = journals.ref GROUP BY journals.ref
           HAVING total(debit_cents) != amount_cents OR total(credit_cents) != amount_cents"""
    )
    unpaid = total(world, "SELECT sum(amount_cents) FROM invoices WHERE status = 'posted'")

    statements = world.query(
        f"""SELECT opening_cents, closing_cents,
                   (SELECT total({SIGNED}) FROM bank_lines WHERE statement = statements.ref) AS moved
            FROM statements ORDER BY month"""
    )
    adds_up = all(row["opening_cents"] + row["moved"] == row["closing_cents"] for row in statements)
    runs_on = [row["opening_cents"] for row in statements[1:]] == [row["closing_cents"] for row in statements[:-1]]

    # The two other bank accounts have no statements, and opened with as much as the operating account.
    at_the_bank = statements[-1]["closing_cents"] + 2 * statements[0]["opening_cents"]
    not_in_ledger = total(world, f"SELECT sum({SIGNED}) FROM bank_lines WHERE status != 'matched'")
    not_on_statement = total(
        world,
        """SELECT sum(amount_cents) FROM payments WHERE status IN ('sent', 'confirmed')
           AND NOT EXISTS (SELECT 1 FROM bank_lines WHERE matched_to = payments.ref AND +status = 'matched')""",
    )
    not_on_statement += total(
        world,
        """SELECT sum(journals.amount_cents) FROM bank_lines JOIN journals ON source = bank_lines.ref
           WHERE +bank_lines.status = 'open' AND +journals.status = 'posted'""",
    )
    identities = {
        "journals": not lopsided,
        "payables": balance(world, "('GL-2000')") == -unpaid,
        "statements": adds_up and runs_on,
        "bank": balance(world, BANKS) == at_the_bank - not_in_ledger - not_on_statement,
    }
    return [name for name, holds in identities.items() if not holds]


@pytest.mark.parametrize("company", [harlow, tidewater])
def test_each_company_is_large_and_balances(company):
    base = ENV._workplace.base(company())
    assert len(base.table_of) >= 5_000
    assert faults(World(base)) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_the_books_balance_before_and_after_the_reference(family):
    for task in tasks(family, pairs=2) + tasks(family, layers="all", pairs=3):
        assert faults(start(task)) == [], task
        with ENV.start(task) as episode:
            ENV._families[family].reference(Seat(episode))
        assert faults(episode._state.world) == [], task


def test_the_identities_can_fail():
    task = tasks("duplicate_invoice", pairs=1)[0]
    for sql, broken in {
        "UPDATE journal_lines SET debit_cents = debit_cents + 1 WHERE account = 'GL-6900'": ["journals"],
        "UPDATE invoices SET status = 'posted' WHERE status = 'received'": ["payables"],
        "UPDATE statements SET opening_cents = 0 WHERE month = '2026-02'": ["statements"],
        "UPDATE bank_lines SET status = 'open' WHERE description = 'ACCOUNT ANALYSIS FEE'": ["bank"],
    }.items():
        world = start(task)._fork()
        with world._transaction():
            world.query(sql)
        assert faults(world) == broken


def test_a_reversal_mirrors_its_journal():
    task = tasks("accrual", "act", pairs=1)[0]
    _, me = worker(task)
    before = {day: me.call("trial_balance", as_of=day) for day in ("2026-09-30", "2026-10-01")}
    accounts = {"debit_account": "GL-6100", "credit_account": "GL-2100"}
    draft = me.call("create_journal", source="POL-9", date="2026-09-30", amount="250.00", memo="Roof", **accounts)
    me.call("post_journal", journal=draft["ref"], reverse_on="2026-10-01")
    assert me.call("trial_balance", as_of="2026-09-30") != before["2026-09-30"]
    after = me.call("trial_balance", as_of="2026-10-01")["results"]
    assert [row for row in after if row["balance"] != "0.00"] == [
        row for row in before["2026-10-01"]["results"] if row["balance"] != "0.00"
    ]
