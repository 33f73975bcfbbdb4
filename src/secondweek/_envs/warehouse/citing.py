"""Whether a cited figure is one that a query returned."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from secondweek.authoring import Row

_NOT_NUMBERS = re.compile(r"""--[^\n]*|/\*.*?\*/|"[^"]*"|'[^']*[^\d.'][^']*'""", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_FORMATTED = re.compile(r"(?:[-+]?[$€£]?|[$€£]-)(?:\d{1,18}|\d{1,3}(?:,\d{3}){1,5})(?:\.\d+)? ?%?", re.ASCII)


def number_in(cell: object) -> float | None:
    """A query may format its numbers, as `printf` does."""
    if isinstance(cell, str) and _FORMATTED.fullmatch(cell.strip()):
        digits = re.sub(r"[^-\d.]", "", cell)
        return float(digits) if "." in digits else int(digits)
    return cell if isinstance(cell, int | float) and not isinstance(cell, bool) else None


def is_rounding_of(cited: float, shown: object) -> bool:
    """To the places that were cited, or to fewer figures: never by more than a two-hundredth."""
    if (cell := number_in(shown)) is None:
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


def is_written_in(sql: str, cell: object) -> bool:
    """The smallest numbers are left out: they are in every GROUP BY."""
    size = abs(number_in(cell) or 0)
    return size > 3 and any(float(number) == size for number in _NUMBER.findall(_NOT_NUMBERS.sub(" ", sql)))
