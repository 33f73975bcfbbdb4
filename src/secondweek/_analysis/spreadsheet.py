"""CSV that a spreadsheet opens as it was meant, and never runs."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from secondweek._analysis.figures import MEANINGS
from secondweek._analysis.reporting import Report

_ROWS_AT_ONCE = 2000


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """It starts with the mark by which Excel knows UTF-8."""
    yield "\ufeff".encode()
    safe = ([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    while some := list(islice(safe, _ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(some)
        yield text.getvalue().encode()


def figure_rows(report: Report) -> Iterator[tuple[object, ...]]:
    yield "by", "group", "figure", "k", "value", "low", "high", "n", "clusters", "void"
    for by, group, figures in report.groups():
        for name in MEANINGS:
            found = getattr(figures, name)
            for k, each in found.items() if isinstance(found, dict) else [(None, found)]:
                yield by, group, name, k, each.value, *(each.interval or (None, None)), each.n, each.clusters, each.void


@lru_cache(maxsize=4096)
def _as_text(cell: str) -> str:
    """A spreadsheet would run it as a formula if it began with one of these, also after a ; that it splits at."""
    parts = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in cell).split(";")
    starts = (unicodedata.normalize("NFKC", part).lstrip(' "')[:1] for part in parts)
    return ";".join("'" * (start in ("=", "+", "-", "@")) + part for part, start in zip(parts, starts, strict=True))
