"""What the ledger holds besides trade with suppliers: month-end journals, and a copy of the sanctions list."""

import random
from datetime import date, timedelta

from .books import Add, book, month_name, month_start, reverse
from .chart import ADJUSTMENTS, CAPITAL, OPENING_ASSETS

# Every name is made up, from syllables.
GIVEN_NAMES = ("Anatol", "Dariel", "Emeric", "Ilyan", "Katrin", "Marek", "Nadira", "Osric", "Selim", "Yelena")
_STEMS = ("Brux", "Crom", "Falk", "Gunt", "Hulm", "Joss", "Plov", "Wyck")
_ENDINGS = ("endorp", "iquet", "owby", "ulescu", "ystad")
PROGRAMMES = ("Export controls", "Organised crime", "Corruption", "Cyber activity")


def birthday(rng: random.Random) -> str:
    return str(date(rng.randint(1951, 1989), rng.randint(1, 12), rng.randint(1, 28)))


def add_background(add: Add, company: str, today: date, months: int, accountant: str) -> None:
    rng, first = random.Random(f"{company} background"), month_start(today, -months)
    for account in OPENING_ASSETS:
        amount = rng.randint(600_000, 1_900_000) * 100
        book(add, first - timedelta(1), "Opening balance", None, amount, debit=account, credit=CAPITAL)
    for offset in range(months - 1):  # last month's are still to be posted
        following = month_start(first, offset + 1)
        for kind in ADJUSTMENTS:
            day, amount = following - timedelta(1), kind.amount(rng)
            memo = f"{kind.name}, {month_name(day)}"
            entry = book(add, day, memo, None, amount, debit=kind.debit, credit=kind.credit, by=accountant)
            if kind.reverses:
                reverse(add, following, entry, debited=kind.debit, credited=kind.credit)
    for surname in (stem + ending for stem in _STEMS for ending in _ENDINGS):
        entry = {"name": f"{rng.choice(GIVEN_NAMES)} {surname}", "born": birthday(rng), "_surname": surname.lower()}
        amended = str(today - timedelta(rng.randint(5, 900)))
        add("watchlist", "SAN", programme=rng.choice(PROGRAMMES), last_amended=amended, **entry)
