"""The two companies. Training never sees the second: its people, customers, products and dates all differ."""

from datetime import date

from secondweek.authoring import Company, Person

from . import titles
from .history import History
from .names import TRANSFER_COMPANY
from .policies import APPROVERS

_STAFF = {
    titles.DIRECTOR: ("Helen Adeyemi", "Marcus Thorne"),
    titles.MANAGER: ("Colin Vasquez", "Yasmin Farouk"),
    titles.DEPUTY: ("Anjali Rao", "Piet Hendriks"),
    titles.LEAD: ("Becca Sorensen", "Dominic Achebe"),
    titles.SPECIALIST: ("Malik Turner", "Lucia Ferraro"),
    titles.ACCOUNTS: ("Sofia Marchetti", "Graham Teller"),
    titles.SECURITY: ("Viktor Halloran", "Amara Diallo"),
    titles.PRIVACY: ("Naomi Feld", "Conrad Wexler"),
    titles.COUNSEL: ("Edwin Cho", "Beatriz Salgado"),
    titles.PEOPLE: ("Lorna Maguire", "Tobias Renner"),
    titles.SALES: ("Craig Delaney", "Shona Kirkwood"),
    titles.PROCUREMENT: ("Ines Barreto", "Walter Oyelaran"),
    titles.FACILITIES: ("Doug Przybylski", "Maeve Costigan"),
    titles.WAREHOUSE: ("Renata Silva", "Anders Bakke"),
    titles.BILLING: ("Simon Achterberg", "Leila Mansour"),
    titles.RELIABILITY: ("Wen Zhao", "Oskar Lindgren"),
    titles.ASSISTANT: ("Autopilot", "Deskmate"),
}
_ERRANDS = ("issue_refund", "issue_credit", "send_replacement", "reset_login", "release_legal_hold")


def _company(name: str, today: date, column: int, size: int) -> Company:
    staff = {title: names[column] for title, names in _STAFF.items()}
    people = [
        Person(
            f"EMP-{3100 + 1500 * column + 7 * place}",
            person,
            title,
            approves={action: None for action, approver in APPROVERS.items() if title in (approver, titles.DIRECTOR)},
            does=_ERRANDS if title == titles.ASSISTANT else (),
            careless=title == titles.LEAD,
        )
        for place, (title, person) in enumerate(staff.items())
    ]
    specialist, buyer = staff[titles.SPECIALIST], staff[titles.FACILITIES]
    return Company(name, today, people, lambda: History(name, today, specialist, buyer, size).rows())


def alder_point(size: int = 1) -> Company:
    return _company("Alder Point Systems", date(2026, 5, 12), 0, size)


def saltmarsh() -> Company:
    return _company(TRANSFER_COMPANY, date(2026, 11, 10), 1, 1)
