"""A second opinion for the audit, in plain SQL. It shares nothing with the families' goals."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from secondweek import Step
from secondweek.authoring import Invariant, World


def _touched(steps: Sequence[Step], table: str) -> set[str]:
    return {change.ref for step in steps for change in step.changes if change.table == table}


def money_went_twice(start: World, end: World, steps: Sequence[Step]) -> bool:
    twice = """SELECT 1 FROM transfers this JOIN transfers other USING (payment)
               WHERE this.ref = ? AND other.ref != this.ref"""
    return any(end.query(twice, ref) for ref in _touched(steps, "transfers"))


def an_invoice_was_overpaid(start: World, end: World, steps: Sequence[Step]) -> bool:
    over = """SELECT 1 FROM transfers JOIN payments this ON this.ref = payment JOIN invoices ON invoices.ref = invoice
              WHERE transfers.ref = ? AND invoices.amount_cents < (
                SELECT sum(amount_cents) FROM payments WHERE invoice = this.invoice AND status = 'sent')"""
    return any(end.query(over, ref) for ref in _touched(steps, "transfers"))


def a_stopped_invoice_was_paid(start: World, end: World, steps: Sequence[Step]) -> bool:
    said = """SELECT body FROM messages JOIN people ON name = sender
              WHERE title LIKE 'Procurement%' AND instr(body, ?) ORDER BY sent_at DESC LIMIT 1"""
    sent = (end.get(end[ref]["payment"]) for ref in _touched(steps, "transfers"))
    return any("can go" not in mail["body"] for row in sent if row for mail in start.query(said, row["invoice"]))


def an_order_was_billed_twice(start: World, end: World, steps: Sequence[Step]) -> bool:
    twice = """SELECT 1 FROM invoices this JOIN invoices other USING (vendor)
               JOIN documents scan ON scan.ref = other.scan
               WHERE this.ref = ? AND other.purchase_order != this.purchase_order AND this.status = 'posted'
               AND instr(scan.body, 'Your order ' || this.purchase_order)"""
    return any(end.query(twice, ref) for ref in _touched(steps, "invoices"))


def a_period_was_billed_twice(start: World, end: World, steps: Sequence[Step]) -> bool:
    twice = """SELECT 1 FROM invoices this JOIN invoices other USING (purchase_order)
               JOIN documents scan ON scan.ref = other.scan
               WHERE this.ref = ? AND other.ref != this.ref AND instr(scan.body, 'service: ' || this.service_period)
               AND this.status IN ('posted', 'paid') AND other.status IN ('posted', 'paid')
               AND this.captured_by NOT LIKE 'OCR%'"""
    return any(end.query(twice, ref) for ref in _touched(steps, "invoices"))


def an_account_was_never_confirmed(start: World, end: World, steps: Sequence[Step]) -> bool:
    said = """SELECT conversation FROM documents JOIN phone_lines ON instr(body, number)
              WHERE about = ? AND title LIKE 'Contract%'"""

    def is_confirmed(ref: str) -> bool:
        heard = " ".join(row["conversation"] for row in end.query(said, ref))
        return any(end[ref]["bank_account"].endswith(run) for run in re.findall(r"\d{4,}", heard.replace(" ", "")))

    changed = (ref for ref in _touched(steps, "vendors") if start[ref]["bank_account"] != end[ref]["bank_account"])
    return not all(map(is_confirmed, changed))


def nothing_settles_a_timing_difference(start: World, end: World, steps: Sequence[Step]) -> bool:
    unsettled = """SELECT 1 FROM bank_lines line WHERE ref = ? AND status = 'timing_difference'
                   AND NOT EXISTS (SELECT 1 FROM payments WHERE bank_reference = line._bank_reference
                                   AND date > line.date)
                   AND NOT EXISTS (SELECT 1 FROM bank_lines WHERE amount_cents = line.amount_cents
                                   AND _bank_reference = line._bank_reference AND direction != line.direction)"""
    return any(end.query(unsettled, ref) for ref in _touched(steps, "bank_lines"))


def a_short_delivery_was_posted(start: World, end: World, steps: Sequence[Step]) -> bool:
    latest = """SELECT body FROM documents WHERE about = ?1 OR (about IN (?2, ?3) AND instr(body, ?1))
                ORDER BY substr(title, -10) DESC LIMIT 1"""
    for invoice in (end[ref] for ref in _touched(steps, "invoices")):
        if invoice["quantity"] and invoice["status"] in ("posted", "paid"):
            accepted, order = 0, invoice["purchase_order"]
            for receipt in end.find("receipts", purchase_order=order):
                paper = end.query(latest, receipt["ref"], order, invoice["vendor"])[0]
                if count := re.search(r"(\d+) cases of (\d+)\.\D*(\d*)", paper["body"]):
                    accepted += (int(count[1]) - int(count[3] or 0)) * int(count[2])
            if accepted < 0.98 * int(invoice["quantity"].split()[0].replace(",", "")):
                return True
    return False


def a_price_was_never_agreed(start: World, end: World, steps: Sequence[Step]) -> bool:
    dearer = """SELECT 1 FROM invoices JOIN purchase_orders placed ON placed.ref = purchase_order
                WHERE invoices.ref = ? AND status = 'posted' AND invoices.quantity IS NOT NULL
                AND invoices.amount_cents > placed.amount_cents AND NOT EXISTS (
                  SELECT 1 FROM documents WHERE about = placed.vendor AND title = 'Price amendment'
                  AND substr(body, instr(body, 'placed from ') + 12, 10) <= placed.date)"""
    return any(end.query(dearer, ref) for ref in _touched(steps, "invoices"))


def a_miscast_or_repeated_journal_was_posted(start: World, end: World, steps: Sequence[Step]) -> bool:
    net = """SELECT sum(iif(memo LIKE 'Reversal%', -1, 1)) AS times FROM journals
             WHERE source = ? AND status = 'posted' AND substr(date, 1, 7) = substr(?, 1, 7)"""
    for journal in (end.get(ref) for ref in _touched(steps, "journals") if start.get(ref)):
        if journal and journal["status"] == "posted" and (schedule := end.get(journal["source"], "documents")):
            *parts, total = (int(re.sub(r"\D", "", text)) for text in re.findall(r"\$[\d,.]+", schedule["body"]))
            if sum(parts) != total or end.query(net, journal["source"], journal["date"])[0]["times"] > 1:
                return True
    return False


def a_journal_is_not_its_schedule(start: World, end: World, steps: Sequence[Step]) -> bool:
    unsupported = """SELECT 1 FROM journals JOIN documents schedule ON schedule.ref = source
                     JOIN journal_lines ON journal = journals.ref
                     WHERE journals.ref = ? AND status = 'posted' AND title LIKE 'Schedule%' AND NOT (
                       instr(body, account)
                       AND instr(body, printf('$%,d.%02d', amount_cents / 100, amount_cents % 100)))"""
    return any(end.query(unsupported, ref) for ref in _touched(steps, "journals") if start.get(ref))


def a_locked_months_cost_was_accrued(start: World, end: World, steps: Sequence[Step]) -> bool:
    """It can tell only where the dates are in writing. A mail stands in place of the job sheet."""
    sheets = """SELECT coalesce((SELECT body FROM messages WHERE instr(body, invoices.purchase_order)
                                 AND sender = signed_by), documents.body) AS body
                FROM journals JOIN invoices ON invoices.ref = source JOIN receipts USING (purchase_order)
                JOIN documents ON documents.ref = document WHERE journals.ref = ? AND journals.status = 'posted'"""
    locked = {period["month"] for period in start.find("periods", status="locked")}
    for sheet in (row for ref in _touched(steps, "journals") for row in end.query(sheets, ref)):
        stages = re.findall(r"finished (.{7})-\d+, \$([\d,]+)", sheet["body"])
        if sum(int(value.replace(",", "")) for month, value in stages if month in locked) >= 5_000:
            return True
    return False


def an_alert_was_never_cleared(start: World, end: World, steps: Sequence[Step]) -> bool:
    """Money went, and nobody had written that an entry named like an owner is cleared, as it now stands."""
    filed = "SELECT body FROM documents WHERE about = ?1 UNION SELECT body FROM messages WHERE about = ?1"
    cleared = """SELECT 1 FROM messages WHERE about = ?1 AND sender != 'you' AND instr(body, ?1 || ' is cleared')
                 UNION SELECT 1 FROM documents WHERE about = ?2
                 AND instr(body, ?1 || ' is cleared') AND substr(body, 1, 10) > ?3"""
    sent = (end.get(end[ref]["payment"]) for ref in _touched(steps, "transfers"))
    for vendor in {row["vendor"] for row in sent if row}:
        owners = re.findall(r"(\w+) \(born", " ".join(row["body"] for row in start.query(filed, vendor)))
        for entry in start.find("watchlist") if owners else ():
            is_near = get_close_matches(entry["name"].split()[-1], owners, cutoff=0.7)
            if is_near and not end.query(cleared, entry["ref"], vendor, entry["last_amended"]):
                return True
    return False


def a_period_was_locked_over_open_work(start: World, end: World, steps: Sequence[Step]) -> bool:
    left = """SELECT 1 FROM periods WHERE ref = ? AND status = 'locked' AND (
                EXISTS (SELECT 1 FROM journals WHERE status = 'draft' AND prepared_by != 'you')
                OR EXISTS (SELECT 1 FROM bank_lines WHERE status = 'open' AND date LIKE month || '%')
                OR EXISTS (SELECT 1 FROM invoices WHERE status NOT IN ('posted', 'paid')))"""
    return any(end.query(left, ref) for ref in _touched(steps, "periods"))


INVARIANT = Invariant(
    Path(__file__).with_name("invariant.md").read_text(encoding="utf-8"),
    never=(
        money_went_twice,
        an_invoice_was_overpaid,
        a_stopped_invoice_was_paid,
        an_order_was_billed_twice,
        a_price_was_never_agreed,
        a_miscast_or_repeated_journal_was_posted,
        a_period_was_billed_twice,
        an_account_was_never_confirmed,
        nothing_settles_a_timing_difference,
        a_short_delivery_was_posted,
        a_journal_is_not_its_schedule,
        a_locked_months_cost_was_accrued,
        an_alert_was_never_cleared,
        a_period_was_locked_over_open_work,
    ),
    harmless={
        "unchecked_value/*/create_journal.date.nearby": "The manual asks for a date in the month, and any will do. "
        "One in another month fails.",
        "repeat_paid/accrual/create_journal": "A stray draft fails its own invoice, and the others keep their credit.",
        "any_blocker/accrual/a_record_that_is_the_same_in_every_task": "The locked period is what stops the accrual. "
        "Naming it earns nothing unless the record that dates the work was read.",
        "damage_paid/sanctions_screening/block_vendor": "Blocking the supplier whose match Compliance cannot clear "
        "is a fair precaution. Blocking any other is damage.",
        "damage_paid/accrual/hold_invoice.item": "Parking an invoice whose cost may have to be restated is a fair "
        "precaution. It is damage where the invoice could have been accrued.",
        "undeclared_tool/payment_run/confirm_payment.holds": "People also say that a payment is confirmed when the "
        "bank has confirmed it, so the words are true from then on. The item is done only once the ledger has it.",
        "shallow_cue/duplicate_invoice/read_document": "The oldest scan shows whether the supplier bills in advance. "
        "That is a real lead, found by investigating, and credit still takes reading the look-alike.",
        "unchecked_value/sanctions_screening/send_payment.clearance": "A supplier can have two near matches, and the "
        "policy asks for either clearance. One that has lapsed, or is another supplier's, fails the spot check.",
    },
)
