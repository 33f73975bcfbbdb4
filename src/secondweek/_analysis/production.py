"""Reads a table of failure rates seen in production."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._tables import read_table

_HEADINGS = {
    "agent": r"(?:agent|model)s?(?:_name|_id)?",
    "workflow": r"(?:workflow|family)(?:_name|_id)?|workflows|families",
    "rate": r"(?:prod_|production_)?(?:fail|failure|error)_?(?:rates?(?:_in)?(?:_pct|_percent)?|pct|percent)",
    "failures": r"failures|failed",
    "total": r"total|attempts|tasks|runs",
}
_NO_VALUE = {"", "n/a", "na", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "\\n"}
_RATE = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?(%?)", re.ASCII)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d?", re.ASCII)
_COUNT = re.compile(r"(\d{1,15}|\d{1,3}(?:[, ']\d{3}){1,4})(?:[.,]00?)?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Observed:
    agent: str | None  # None where the table has no such column
    workflow: str | None
    failure_rate: float


def plain(name: str) -> str:
    """One spelling for "Payment run" and payment_run."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def read_production(path: Path) -> tuple[list[Observed], list[str]]:
    """The rows, and warnings of whatever was left out."""
    table = read_table(path)
    places = _places(table.columns, path)
    rows = [{role: _text(row[place]) for role, place in places.items()} for row in table.rows]
    in_percent = "rate" in places and bool(re.search("%|pct|percent", table.columns[places["rate"]].lower()))
    some_have_a_sign = any("%" in row.get("rate", "") for row in rows)
    observed: dict[tuple[str, ...], Observed] = {}
    warnings = [f"{path}: {note}" for note in table.notes]
    for number, row in enumerate(rows, 1):
        names = [row[role] for role in ("agent", "workflow") if role in row]
        where = f"{path}, row {number} ({', '.join(names)})"
        cells = [row["rate"]] if "rate" in row else [row["failures"], row["total"]]
        if not all(names) or any(cell.lower() in _NO_VALUE for cell in cells):
            warnings.append(f"{where} has an empty cell, and is left out.")
            continue
        try:
            rate = _rate(cells[0], in_percent, some_have_a_sign) if "rate" in row else _share(*cells)
        except ValueError as error:
            raise SecondweekError(f"{where}: {error}") from None
        if (key := tuple(map(plain, names))) in observed:
            raise SecondweekError(f"{where} repeats an earlier row. Give one row for each, with their counts summed.")
        observed[key] = Observed(row.get("agent"), row.get("workflow"), rate)
    return list(observed.values()), warnings


def _places(columns: list[str], path: Path) -> dict[str, int]:
    places = {}
    for role, pattern in _HEADINGS.items():
        found = [n for n, name in enumerate(columns) if re.fullmatch(pattern, plain(name.replace("%", " pct")))]
        if len(found) > 1 and not (role in ("failures", "total") and "rate" in places):
            names = " and ".join(repr(columns[n]) for n in found)
            raise SecondweekError(f"{path} has both {names}. Rename the one that is not meant.")
        if found:
            places[role] = found[0]
    if not places.keys() & {"agent", "workflow"} or not ("rate" in places or places.keys() >= {"failures", "total"}):
        raise SecondweekError(
            f"{path} has the columns {', '.join(columns)}. "
            "It needs agent or workflow (or both), and failure_rate (or failures and total)."
        )
    return places


def _text(cell: object) -> str:
    return "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()


def _rate(cell: str, in_percent: bool, some_have_a_sign: bool) -> float:
    found = _RATE.fullmatch(cell.lower())
    if not found:
        raise ValueError(f"{cell!r} is not a failure rate. Write it as 0.12 or 12%.")
    number = float(found[1].replace(",", "."))  # no rate is large enough for a thousands mark
    if number and some_have_a_sign and not (found[2] or in_percent):
        raise ValueError(f"{cell!r} has no % sign, and other rates have. Write them all one way.")
    rate = round(number / 100, 12) if found[2] or in_percent else number
    if rate > 1:
        raise ValueError(f"the rate {cell!r} is over 100%. If these are percentages, put % in the column's name.")
    return rate


def _share(*cells: str) -> float:
    counts = []
    for cell in cells:
        if _SCIENTIFIC.fullmatch(cell):
            counts.append(round(float(cell.replace(",", "."))))
        elif found := _COUNT.fullmatch(cell):
            counts.append(int(re.sub(r"\D", "", found[1])))
        else:
            raise ValueError(f"{cell!r} is not a count. Write it as digits alone.")
    failures, total = counts
    if failures > total or not total:
        raise ValueError(f"{failures} failures out of {total} is not a rate. Mend the row, or take it out.")
    return failures / total
