"""One module to a family: the situation, its goal, and two solutions."""

from . import (
    accrual,
    bank_detail_change,
    bank_reconciliation,
    duplicate_invoice,
    journal_entry,
    month_end_close,
    payment_run,
    sanctions_screening,
    three_way_match,
)

FAMILIES = [
    bank_reconciliation.family,
    duplicate_invoice.family,
    bank_detail_change.family,
    payment_run.family,
    three_way_match.family,
    journal_entry.family,
    month_end_close.family,
    accrual.family,
    sanctions_screening.family,
]
