"""Makes up one cell. Nothing here has seen a real row."""

import random
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from ..figures import EPOCH
from ..model import TICKS_A_SECOND, Column, Table

FIRST_KEY = 7_300_001  # far from where real keys start, so that a row of keys alone is not a real one by chance
DAYS = 56


@dataclass(frozen=True)
class Setting:
    """What one company's data has of its own: a calendar, and words for its categories."""

    name: str
    today: date
    words: tuple[str, ...]

    def day(self, number: int) -> date:
        """The data's days are numbered from 0, and end yesterday."""
        return self.today + timedelta(number - DAYS)


HOME = Setting("home", date(2031, 3, 3), ("Ardel", "Brenmo", "Corvat", "Dunira", "Elvask", "Fenlor", "Garnix", "Holvy"))
AWAY = Setting("away", date(2032, 9, 13), ("Ivrel", "Jorvan", "Kestu", "Lumbra", "Morvex", "Nyrra", "Ostrel", "Pruvo"))


def labels(column: Column, setting: Setting) -> list[Any]:
    """A dimension's values. The last is kept back, as a new name for one of the others."""
    if column.kind == "boolean":
        return [0, 1, 2]
    if column.kind != "text":
        return [1, 2, 3, 4, 5]
    words = random.Random(column.name).sample(setting.words, 5)
    words = [word[: column.length] for word in words]
    return [*column.values[:4], words[-1]] if len(column.values) > 1 else words


def moment(column: Column, day: date, minute: int) -> Any:
    if column.encoding in TICKS_A_SECOND:
        return ((day - EPOCH).days * 86_400 + 60 * minute) * TICKS_A_SECOND[column.encoding]
    if column.encoding:
        return int(day.strftime("%Y%m%d"))
    return str(day) if column.kind == "date" else str(datetime.combine(day, time(*divmod(minute, 60))))


def serial(column: Column, number: int) -> Any:
    if column.kind != "text":
        return FIRST_KEY + number
    return f"K{FIRST_KEY + number}" if (column.length or 8) >= 8 else _short_code(number, column.length or 8)


def _short_code(number: int, length: int) -> str:
    digits = "0123456789abcdefghijklmnopqrstuvwxyz"
    code = digits[number % 36]
    while number := number // 36:
        code = digits[number % 36] + code
    return code.rjust(length, "x")


def amount(column: Column, size: float) -> float:
    return max(round(size), 1) if column.kind == "integer" else round(size, 2 if size >= 1 else 6)


def choices(table: Table, column: Column, setting: Setting, rng: random.Random) -> list[Any]:
    """Values for a column that no story has a use for."""
    if column.is_time:
        return [moment(column, setting.day(rng.randrange(DAYS)), rng.randrange(1440)) for _ in range(40)]
    if column.name in table.dimensions or column.kind == "boolean" or column.values:
        return list(column.values) or labels(column, setting)[:-1]
    if column.is_number:
        return [amount(column, (column.typical or 50) * rng.uniform(0.5, 1.6)) for _ in range(40)]
    if re.search("e_?mail", column.name, re.IGNORECASE):
        return [f"u{n}@invalid.example"[: column.length] for n in rng.sample(range(1000, 9999), 40)]
    return [f"{rng.choice(setting.words)}-{n}"[: column.length] for n in rng.sample(range(100, 999), 40)]
