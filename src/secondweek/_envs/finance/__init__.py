"""A finance team's work: payables, payments, supplier data and the bank."""

from pathlib import Path

from secondweek.authoring import Budget, Company, Environment

from .companies import harlow, tidewater
from .families import FAMILIES
from .invariant import INVARIANT
from .policies import ROLE, RULES
from .tools import TOOLS


def build(company: Company) -> Environment:
    return Environment(
        "finance",
        description="Payables, payments, journals, the bank and the month-end close, in a company whose books balance.",
        schema=Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"),
        company=company,
        transfer_company=tidewater(),
        role=ROLE,
        tools=TOOLS,
        rules=RULES,
        families=FAMILIES,
        invariant=INVARIANT,
        belongs_to={
            "payments": ("invoice", "run"),
            "transfers": ("payment",),
            "journals": ("source",),
            "journal_lines": ("journal",),
            "journal_changes": ("journal",),
            "bank_lines": ("statement",),
            "vendor_changes": ("vendor",),
        },
        paperwork=("bank_enquiries", "calls", "remittances"),
        budget=Budget(calls=200),
    )


environment = build(harlow())
