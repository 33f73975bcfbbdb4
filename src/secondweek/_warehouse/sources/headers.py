"""Tells a row of data from a row of column names. Names are stored, so a row taken for them would be copied."""

import re
from collections.abc import Sequence

_SORTS = (
    r"[^@\s]+@[^@\s]+\.\w+",
    r"https?://\S+",
    r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}",
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[ T]\d.*)?",
    r"(?!(?:19|20)\d\d(?:-\d\d)?$)[-+(]*[$€£]?\d[\d.,() -]*",  # a year or a month may head a column of figures
)
ROWS_COMPARED = 500


def is_data(first: Sequence[str], rows: Sequence[Sequence[object]]) -> bool:
    """Whether any of its cells is like those below it."""
    return any(
        _is_one_of(cell.strip(), [str(row[n]).strip() for row in rows[:ROWS_COMPARED] if row[n]])
        for n, cell in enumerate(first)
    )


def _is_one_of(cell: str, below: list[str]) -> bool:
    sort = _sort_of(cell)
    if sort and 2 * sum(_sort_of(other) == sort for other in below) > len(below):
        return True
    # A form's tick box has its own name as its only value.
    return below.count(cell) > 1 and len(set(below)) > 1


def _sort_of(cell: str) -> str | None:
    return next((sort for sort in _SORTS if re.fullmatch(sort, cell, re.IGNORECASE)), None)
