"""Money is whole cents inside, and a decimal string wherever an agent meets it."""

import re
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

_AMOUNT = re.compile(r"\$?(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.(\d{1,2}))?", re.ASCII)


def cents(amount: object) -> int:
    """Read "1,250.50" or 1250.5 as 125050."""
    text = str(amount).strip() if isinstance(amount, str | int | float) else ""
    found = _AMOUNT.fullmatch(text.removeprefix("-"))
    if not found:
        raise ValueError('must be an amount with at most two decimals, such as "1250.50"')
    size = int(found[1].replace(",", "")) * 100 + int((found[2] or "").ljust(2, "0"))
    return -size if text.startswith("-") else size


def decimal(amount_cents: int) -> str:
    whole, part = divmod(abs(amount_cents), 100)
    return f"{'-' if amount_cents < 0 else ''}{whole}.{part:02d}"


def dollars(amount_cents: int) -> str:
    """As people write it: $1,250.50."""
    whole, part = divmod(abs(amount_cents), 100)
    return f"{'-' if amount_cents < 0 else ''}${whole:,}.{part:02d}"


def _positive_cents(amount: object) -> int:
    if (value := cents(amount)) <= 0:
        raise ValueError("must be more than zero")
    return value


Money = Annotated[
    int,
    PlainValidator(_positive_cents),
    WithJsonSchema({"type": "string", "description": 'An amount such as "1250.50"'}),
]
