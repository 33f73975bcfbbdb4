"""The two companies. Training never sees the second: its people, suppliers and dates are all different."""

from collections.abc import Sequence
from datetime import date

from secondweek.authoring import Company, Person

from . import chart
from .history import History
from .manual import ALWAYS_APPROVED, LIMITS, MANAGER_LIMIT


def _company(name: str, today: date, first_number: int, staff: Sequence[str], suppliers: str, size: int) -> Company:
    actions = [*LIMITS, *ALWAYS_APPROVED]
    controller, manager, deputy, treasurer, supervisor, clerk, buyer, assistant, accountant, site, compliance = (
        (f"EMP-{first_number + 7 * place}", person) for place, person in enumerate(staff)
    )
    people = [
        Person(*controller, chart.CONTROLLER, approves=dict.fromkeys(actions)),
        Person(*manager, chart.MANAGER, approves=dict.fromkeys(actions, MANAGER_LIMIT)),
        Person(*deputy, chart.DEPUTY),
        Person(*treasurer, chart.TREASURER, approves={"send_payment": MANAGER_LIMIT}),
        Person(*supervisor, chart.SUPERVISOR, careless=True),
        Person(*clerk, chart.CLERK),
        Person(*buyer, chart.BUYER),
        Person(*assistant, chart.ASSISTANT, does=("post_invoice", "send_payment", "unblock_vendor")),
        Person(*accountant, chart.ACCOUNTANT),
        Person(*site, chart.SITE_MANAGER),
        Person(*compliance, chart.COMPLIANCE),
    ]
    names = suppliers.split()
    return Company(name, today, people, lambda: History(name, today, names, clerk[1], accountant[1], size).rows())


def harlow(size: int = 1) -> Company:
    staff = (
        "Miriam Okafor",
        "Daniel Reyes",
        "Priya Nair",
        "Tomas Lindqvist",
        "Grace Whitfield",
        "Owen Baptiste",
        "Lena Hartmann",
        "Ledgerbot",
        "Callum Drake",
        "Rosa Ferreira",
        "Ingrid Achebe",
    )
    suppliers = "Ashdown Brightwell Corvane Dunmore Eastlake Fenwick Garrow Holloway"
    return _company("Harlow Pump Works", date(2026, 4, 9), 1040, staff, suppliers, size)


def tidewater() -> Company:
    staff = (
        "Ruth Castellano",
        "Samir Haddad",
        "Joy Mbeki",
        "Victor Ames",
        "Noor Rahman",
        "Felix Dufresne",
        "Imogen Sato",
        "Tally",
        "Wendell Cho",
        "Marta Quill",
        "Hugo Brandt",
    )
    suppliers = "Ingram Jessop Kestrel Larkfield Merriton Norcross Oakhaven Pemberly"
    return _company("Tidewater Cold Storage", date(2026, 10, 8), 2310, staff, suppliers, 1)
