"""What both companies share: the chart of accounts, bank accounts, cost centres, job titles and trades."""

from dataclasses import dataclass

PAYABLES, CAPITAL, SALES, BANK_CHARGES = "GL-2000", "GL-3000", "GL-4000", "GL-6900"
OPERATING = "BA-1"

ACCOUNTS = {
    "GL-1000": ("Bank: operating", "asset"),
    "GL-1010": ("Bank: reserve", "asset"),
    "GL-1020": ("Bank: disbursements", "asset"),
    "GL-1200": ("Other receivables", "asset"),
    "GL-1900": ("Suspense", "asset"),
    PAYABLES: ("Trade payables", "liability"),
    "GL-2100": ("Accrued expenses", "liability"),
    CAPITAL: ("Share capital", "equity"),
    SALES: ("Sales", "income"),
    "GL-5000": ("Materials", "expense"),
    "GL-5100": ("Freight", "expense"),
    "GL-6100": ("Facilities", "expense"),
    "GL-6200": ("Software and IT", "expense"),
    "GL-6300": ("Equipment hire", "expense"),
    "GL-6400": ("Professional fees", "expense"),
    BANK_CHARGES: ("Bank charges", "expense"),
}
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
