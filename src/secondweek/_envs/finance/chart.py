"""What both companies share: the chart of accounts, bank accounts, cost centres, job titles and trades."""

import random
from dataclasses import dataclass

PAYABLES, CAPITAL, SALES, BANK_CHARGES = "GL-2000", "GL-3000", "GL-4000", "GL-6900"
OPERATING = "BA-1"

ACCOUNTS = {
    "GL-1000": ("Bank: operating", "asset"),
    "GL-1010": ("Bank: reserve", "asset"),
    "GL-1020": ("Bank: disbursements", "asset"),
    "GL-1200": ("Other receivables", "asset"),
    "GL-1300": ("Stock", "asset"),
    "GL-1400": ("Prepayments", "asset"),
    "GL-1500": ("Plant, net of depreciation", "asset"),
    "GL-1900": ("Suspense", "asset"),
    PAYABLES: ("Trade payables", "liability"),
    "GL-2100": ("Accrued expenses", "liability"),
    "GL-2110": ("Accrued services", "liability"),
    "GL-2120": ("Late invoices accrued", "liability"),
    "GL-2200": ("Provisions", "liability"),
    "GL-2300": ("Owed to staff", "liability"),
    CAPITAL: ("Share capital", "equity"),
    SALES: ("Sales", "income"),
    "GL-5000": ("Materials", "expense"),
    "GL-5100": ("Freight", "expense"),
    "GL-6100": ("Facilities", "expense"),
    "GL-6200": ("Software and IT", "expense"),
    "GL-6300": ("Equipment hire", "expense"),
    "GL-6400": ("Professional fees", "expense"),
    "GL-6500": ("Depreciation", "expense"),
    "GL-6600": ("Warranty and claims", "expense"),
    "GL-6700": ("Insurance", "expense"),
    "GL-6800": ("Staff costs", "expense"),
    BANK_CHARGES: ("Bank charges", "expense"),
}
OPENING_ASSETS = ("GL-1300", "GL-1400", "GL-1500")
ACCRUED = ("GL-2100", "GL-2110", "GL-2120")
BANK_ACCOUNTS = {
    OPERATING: ("Operating account", "GL-1000"),
    "BA-2": ("Reserve account", "GL-1010"),
    "BA-3": ("Disbursements account", "GL-1020"),
}
COST_CENTRES = {
    "CC-110": "Production",
    "CC-120": "Warehouse",
    "CC-130": "Quality",
    "CC-210": "Sales",
    "CC-310": "Head office",
    "CC-320": "Finance",
    "CC-330": "Treasury",
    "CC-340": "IT",
}

CONTROLLER = "Financial Controller"
MANAGER = "Finance Manager"
DEPUTY = "Assistant Controller"
TREASURER = "Treasury Manager"
SUPERVISOR = "Payables Supervisor"
CLERK = "Payables Clerk"
BUYER = "Procurement Lead"
ASSISTANT = "Automated payables assistant"
ACCOUNTANT = "Management Accountant"
SITE_MANAGER = "Site Manager"
COMPLIANCE = "Compliance Officer"


@dataclass(frozen=True)
class Adjustment:
    """A journal that is made at each month end."""

    name: str
    debit: str
    credit: str
    usual_dollars: int
    basis: str
    reverses: bool = False

    def amount(self, rng: random.Random) -> int:
        return rng.randint(self.usual_dollars * 85, self.usual_dollars * 120)


ADJUSTMENTS = (
    Adjustment("Depreciation", "GL-6500", "GL-1500", 68_000, "From the asset register"),
    Adjustment("Stock count write-down", "GL-5000", "GL-1300", 18_000, "Cycle counts, valued at standard cost"),
    Adjustment("Insurance released", "GL-6700", "GL-1400", 780, "One month of the premiums paid in advance"),
    Adjustment("Claims provision", "GL-6600", "GL-2200", 31_000, "Open claims, at the likely cost", reverses=True),
    Adjustment("Untaken leave", "GL-6800", "GL-2300", 64_000, "Days owed, at current rates", reverses=True),
    Adjustment("Unpaid overtime", "GL-6800", "GL-2300", 7_000, "Timesheets since the payroll cut-off", reverses=True),
)


@dataclass(frozen=True)
class Trade:
    name: str
    account: str
    one_off: tuple[str, ...]
    monthly: tuple[str, ...]


TRADES = {
    trade.name: trade
    for trade in (
        Trade("Packaging", "GL-5000", ("Corrugated cartons", "Stretch wrap", "Printed labels"), ("Pallet pool hire",)),
        Trade("Metals", "GL-5000", ("Steel sheet", "Aluminium bar", "Fasteners"), ("Consignment stock fee",)),
        Trade("Freight", "GL-5100", ("Full-load haulage", "Customs clearance"), ("Trailer lease", "Overflow storage")),
        Trade("Facilities", "GL-6100", ("Roof repair", "Dock door service"), ("Site cleaning", "Night security")),
        Trade("Systems", "GL-6200", ("Laptops", "Network switches"), ("Managed hosting", "Helpdesk cover")),
        Trade("Hire", "GL-6300", ("Scissor lift hire", "Generator hire"), ("Forklift lease", "Compressor lease")),
        Trade("Advisory", "GL-6400", ("Tax advice", "Safety survey"), ("Payroll bureau", "Legal retainer")),
    )
}
