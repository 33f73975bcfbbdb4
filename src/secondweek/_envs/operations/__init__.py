"""An operations desk's work: tickets, orders, parcels, contracts, staff accounts and purchasing."""

from pathlib import Path

from secondweek.authoring import Budget, Company, Environment

from .companies import alder_point, saltmarsh
from .families import FAMILIES
from .invariant import INVARIANT
from .policies import ROLE, RULES
from .tools import TOOLS


def build(company: Company) -> Environment:
    return Environment(
        "operations",
        description="Tickets, refunds, parcels, contracts, staff accounts and purchasing at a maker of devices.",
        schema=Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"),
        company=company,
        transfer_company=saltmarsh(),
        role=ROLE,
        tools=TOOLS,
        rules=RULES,
        families=FAMILIES,
        invariant=INVARIANT,
        belongs_to={
            "devices": ("_ticket",),
            "refunds": ("order",),
            "shipments": ("replaces",),
            "claims": ("shipment",),
            "exports": ("customer",),
            "contracts": ("_incident",),
            "credits": ("contract",),
            "staff_accounts": ("_opened_for",),
            "purchase_orders": ("requisition",),
        },
        paperwork=("comments",),
        budget=Budget(calls=160),
    )


environment = build(alder_point())
