"""Whether a cited figure is one that a query returned."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from secondweek.authoring import Row

_NOT_NUMBERS = re.compile(r"""--[^\n]*|/\*.*?\*/|"[^"]*"|'[^']*[^\d.'][^']*'""", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


def is_rounding_of(cited: float, cell: object) -> bool:
    """To the places that were cited, or to fewer figures: never by more than a two-hundredth."""
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return False
    exponent = Decimal(repr(cited)).normalize().as_tuple().exponent
    half_a_unit = 0.5 * 10.0 ** min(exponent, 300) if isinstance(exponent, int) else 0
    if isinstance(cell, int):  # a count is cited as it is
        return cited == cell
    return abs(cited - cell) <= min(half_a_unit, abs(cell) / 200) + abs(cell) * 1e-9


def places_of(cited: float, query: Row) -> Iterator[tuple[list[Any], int]]:
    """Each row of the query's result that holds the figure, with the number of its column."""
    for row in json.loads(query["_result"])["rows"]:
        yield from ((row, column) for column, cell in enumerate(row) if is_rounding_of(cited, cell))


def is_written_in(sql: str, value: float) -> bool:
    """The smallest numbers are left out: they are in every GROUP BY."""
    return abs(value) > 3 and any(float(number) == abs(value) for number in _NUMBER.findall(_NOT_NUMBERS.sub(" ", sql)))
