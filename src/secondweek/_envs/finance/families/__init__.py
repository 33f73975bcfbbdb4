"""One module to a family: the situation, its goal, and two solutions."""

from . import bank_detail_change, bank_reconciliation, duplicate_invoice, payment_run

FAMILIES = [bank_reconciliation.family, duplicate_invoice.family, bank_detail_change.family, payment_run.family]
