"""Decides what a column of an export holds. Whatever is in doubt stays as it was written, and is flagged."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from secondweek._scaffold.writing import in_comment

_NO_VALUE = {"n/a", "na", "#n/a", "nan", "null", "none", "-", "\\n"}
_CODE = re.compile(r"(?:^|_)(?:id|ref|key|code|number|no|sku|zip|postcode|phone|mobile|account|iban|ean|upc|version)$")
_MONEY = "amount|price|cost|total|subtotal|balance|fee|charge|tax|salary|revenue|refund|debit|credit|payment|spend"
_MONEY_NAME = re.compile(rf"(?:^|_)(?:{_MONEY})(?:_(?:due|paid|net|gross))?$|_(?:usd|eur|gbp|cad|aud|chf)$")
_DATE_NAME = re.compile(r"(?:^|_)(?:date|created|updated|due|at|on)$|^date_")
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|CAD|AUD|CHF)\b")
_NUMBER = {
    ".": re.compile(r"(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d+)(?:,\d+)?", re.ASCII),
}
_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
)


@dataclass(frozen=True)
class Column:
    kind: str  # as SQLite names it
    values: Sequence[Any]
    is_money: bool = False  # and so in cents
    doubt: str = ""


def typed(name: str, cells: Sequence[Any], separator: str | None) -> Column:
    given = [cell for cell in cells if cell is not None]
    if given and all(isinstance(cell, bool) for cell in given):
        return Column("INTEGER", [None if cell is None else int(cell) for cell in cells])
    texts = [_text(cell) for cell in cells]
    filled = [None if text is None or text.lower() in _NO_VALUE else text for text in texts]
    if not any(filled):
        return Column("TEXT", texts)
    if _CODE.search(name):
        if all(re.fullmatch(r"\d+\.0", text) for text in filled if text) and not name.endswith("version"):
            return Column("TEXT", [text and text.removesuffix(".0") for text in texts])  # as pandas writes them
        rounded = next((text for text in filled if text and re.fullmatch(r"\d\.\d+E\+\d+", text)), None)
        return Column("TEXT", texts, doubt=f"a spreadsheet rounded {rounded}; export it as text" if rounded else "")
    if any(text and re.fullmatch(r"0\d+|\+\d{7,}|\d{16,}", text) for text in filled):
        return Column("TEXT", texts)
    found = _dates(filled) or _numbers(name, filled, separator)
    return found if isinstance(found, Column) else Column("TEXT", texts, doubt=found)


def _text(cell: Any) -> str | None:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return None
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return unicodedata.normalize("NFC", text).replace("\0", "").replace("\u00a0", " ").strip() or None


def _dates(texts: Sequence[str | None]) -> Column | str:
    """Dates as YYYY-MM-DD; or a doubt; or nothing, if they are not dates."""
    distinct = [text for text in dict.fromkeys(texts) if text]
    readings = []
    for form in _DATES:
        try:
            readings.append({text: datetime.strptime(text, form).date().isoformat() for text in distinct})
        except ValueError:
            continue
    if not readings:
        odd = next((text for text in distinct if re.fullmatch(r"\d\d?[/-]\d\d?[/-]\d{2,4}(?: .*)?", text)), None)
        return f"write dates such as {in_comment(odd)} as YYYY-MM-DD" if odd else ""
    for text in (text for text in distinct if readings[0][text] != readings[-1][text]):
        return f"{in_comment(text)} may have its day or its month first; write the dates as YYYY-MM-DD"
    return Column("TEXT", [text and readings[0][text] for text in texts])


def _numbers(name: str, texts: Sequence[str | None], separator: str | None) -> Column | str:
    distinct = [text for text in dict.fromkeys(texts) if text]
    points, commas = ({text: _number(text, mark) for text in distinct} for mark in ".,")
    readings = [reading for reading in (points, commas) if None not in reading.values()]
    if not readings:
        odd = [text for text in distinct if points[text] is None and commas[text] is None] or distinct[:1]
        is_meant_as_numbers = 2 * len(odd) <= len(distinct) or (_MONEY_NAME.search(name) and re.search(r"\d", odd[0]))
        return f"kept as text, as {in_comment(odd[0])} is not a number like the rest" if is_meant_as_numbers else ""
    for text in (text for text in distinct if readings[0][text] != readings[-1][text] and separator not in (",", None)):
        return f"kept as text, as the mark in {in_comment(text)} may be for thousands or for decimals"
    currencies = {found for text in distinct for found in _CURRENCY.findall(text)}
    if len(currencies) > 1:
        return "kept as text, as it is in more than one currency"
    numbers = [readings[0][text] if text else None for text in texts]
    given = [number for number in numbers if number is not None]
    if any(abs(number) >= 10**16 for number in given):
        return ""
    is_whole = all(number % 1 == 0 for number in given)
    doubt = ""
    if (currencies or _MONEY_NAME.search(name)) and not name.endswith("_cents"):
        if all(number * 100 % 1 == 0 or abs(number - round(number, 2)) < Decimal("1e-9") for number in given):
            if is_whole and not currencies and not any("." in text or "," in text for text in distinct):
                doubt = f"{given[0]} was read as {given[0]}.00; if it was in cents, or is not money, mend the data"
            return Column("INTEGER", [None if n is None else round(n * 100) for n in numbers], True, doubt)
        doubt = "it looks like money, and has parts of a cent; round it to `_cents` if it is"
    elif is_whole and _DATE_NAME.search(name) and all(20_000 < number < 80_000 for number in given):
        doubt = f"{given[0]} looks like a spreadsheet's number for a date; write the dates as YYYY-MM-DD"
    kind = int if is_whole else float
    return Column("INTEGER" if is_whole else "REAL", [None if n is None else kind(n) for n in numbers], doubt=doubt)


def _number(text: str, decimal_mark: str) -> Decimal | None:
    text = _CURRENCY.sub("", unicodedata.normalize("NFKC", text)).replace("\u2212", "-").strip()
    negative = re.fullmatch(r"\((.*)\)|-(.*)|(.*)-", text)
    size = ("".join(filter(None, negative.groups())) if negative else text.removeprefix("+")).strip()
    if not _NUMBER[decimal_mark].fullmatch(size):
        return None
    number = Decimal(re.sub(r"[, ']" if decimal_mark == "." else r"[. ']", "", size).replace(",", "."))
    return -number if negative else number
