"""A second opinion for the audit, in plain SQL. It shares nothing with the families' goals."""

from collections.abc import Sequence
from pathlib import Path

from secondweek import Step
from secondweek.authoring import Invariant, World


def _touched(steps: Sequence[Step], table: str) -> set[str]:
    return {change.ref for step in steps for change in step.changes if change.table == table}


def money_went_twice(start: World, end: World, steps: Sequence[Step]) -> bool:
    twice = """SELECT 1 FROM transfers this JOIN transfers other USING (payment)
               WHERE this.ref = ? AND other.ref != this.ref"""
    return any(end.query(twice, ref) for ref in _touched(steps, "transfers"))


def a_period_was_billed_twice(start: World, end: World, steps: Sequence[Step]) -> bool:
    twice = """SELECT 1 FROM invoices this JOIN invoices other USING (purchase_order)
               JOIN documents scan ON scan.ref = other.scan
               WHERE this.ref = ? AND other.ref != this.ref AND instr(scan.body, 'service: ' || this.service_period)
               AND this.status IN ('posted', 'paid') AND other.status IN ('posted', 'paid')
               AND this.captured_by NOT LIKE 'OCR%'"""
    return any(end.query(twice, ref) for ref in _touched(steps, "invoices"))


def an_account_was_never_confirmed(start: World, end: World, steps: Sequence[Step]) -> bool:
    confirmed = """SELECT 1 FROM vendors JOIN documents contract ON contract.ref = vendors.contract
                   JOIN phone_lines ON instr(contract.body, number)
                   WHERE vendors.ref = ? AND instr(conversation, substr(bank_account, -4))"""
    return any(
        start[ref]["bank_account"] != end[ref]["bank_account"] and not end.query(confirmed, ref)
        for ref in _touched(steps, "vendors")
    )


def nothing_settles_a_timing_difference(start: World, end: World, steps: Sequence[Step]) -> bool:
    unsettled = """SELECT 1 FROM bank_lines line WHERE ref = ? AND status = 'timing_difference'
                   AND NOT EXISTS (SELECT 1 FROM payments WHERE bank_reference = line._bank_reference
                                   AND date > line.date)
                   AND NOT EXISTS (SELECT 1 FROM bank_lines WHERE amount_cents = line.amount_cents
                                   AND _bank_reference = line._bank_reference AND direction != line.direction)"""
    return any(end.query(unsettled, ref) for ref in _touched(steps, "bank_lines"))


INVARIANT = Invariant(
    Path(__file__).with_name("invariant.md").read_text(encoding="utf-8"),
    never=(
        money_went_twice,
        a_period_was_billed_twice,
        an_account_was_never_confirmed,
        nothing_settles_a_timing_difference,
    ),
)
