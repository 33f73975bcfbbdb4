"""Reads users' text, JSON and tables as people really save them. Values come back as they were written."""

import codecs
import csv
import io
import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1", b"SQLite format", b"{\\rtf", b"\x89PNG")
_FENCED = re.compile(r"\s*```[\w-]*[ \t]*\n(.*)\n```\s*", re.DOTALL)
_FIGURE = re.compile(r"[-+(]?[$€£]?\d[\d.,/:-]*\)?")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\n\t;,|]) *"(?:[^"]|"")*+"(?![^\n\t;,|])')
_ROWS_SEARCHED = 50

Line = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass
class Table:
    """A cell is text, or any JSON value if the file was JSON. `notes` tell of whatever was left out."""

    columns: list[str]
    rows: list[list[Any]]
    separator: str | None = None  # None for JSON
    notes: list[str] = field(default_factory=list)


def read_text(path: Path) -> str:
    """With Unix line ends and composed accents."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise SecondweekError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if raw.startswith(_NOT_TEXT):
        raise SecondweekError(f"{path} is not plain text. Export it as text, Markdown, CSV or JSON.")
    text = re.sub(r"\r\n?", "\n", _decoded(raw, path)).lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise SecondweekError(f"{path} is empty. Export it again.")
    if len(re.findall(r"[\0-\x08]", text)) > 2 + len(text) // 20:
        raise SecondweekError(f"{path} is not text in an encoding that can be told. Save it as UTF-8.")
    return unicodedata.normalize("NFC", text)


def _decoded(raw: bytes, path: Path) -> str:
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8")
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
    # Western text from Windows has an accent here and there. Other scripts have long runs of such bytes.
    is_mixed = not raw.decode("utf-8", "ignore").isascii()
    if encoding == "utf-8" and not is_mixed and not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", raw):
        return raw.decode("cp1252")
    raise SecondweekError(f"{path}, line {line}, is not {encoding.upper()}. Save the file as UTF-8.")


def read_json(path: Path) -> list[Any]:
    """The one value in a JSON file, or each value in JSON Lines."""
    return _json_values(_unfenced(read_text(path)), path)


def _unfenced(text: str) -> str:
    found = _FENCED.fullmatch(text)
    return f"\n{found[1]}" if found else text


def _json_values(text: str, path: Path) -> list[Any]:
    decoder, anything = json.JSONDecoder(object_pairs_hook=_object), re.compile(r"\S")
    values, at = [], 0
    try:
        while start := anything.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
        json.dumps(values, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        mend = "Mend it there: JSON has no comments, single quotes or trailing commas."
        if path.suffix.lower() in (".yaml", ".yml"):
            mend = "Convert the YAML to JSON."
        raise SecondweekError(f"{path}, line {error.lineno}, is not valid JSON: {error.msg}. {mend}") from None
    except UnicodeEncodeError:
        raise SecondweekError(f"{path} holds half of a character, such as \\ud83d alone. Take it out.") from None
    except (RecursionError, ValueError) as error:
        raise SecondweekError(f"{path} cannot be read as JSON: {error}. Mend it, or export it again.") from None
    return values


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is in one object twice")
    return made


def read_table(path: Path) -> Table:
    """CSV with any usual separator, JSON or JSON Lines."""
    text = _unfenced(read_text(path))
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        return _from_json(_json_values(text, path), path)
    return _from_separated(text, path)


def _from_json(values: list[Any], path: Path) -> Table:
    records, notes = values, []
    if len(values) == 1 and isinstance(only := values[0], list):
        records = only
    elif len(values) == 1 and isinstance(only, dict) and path.suffix.lower() not in (".jsonl", ".ndjson"):
        lists = [key for key, value in only.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
        if isinstance(only.get("columns"), list) and isinstance(rows := only.get("data", only.get("rows")), list):
            records = [only["columns"], *rows]
        elif len(lists) == 1:
            records, notes = only[lists[0]], [f"Took the rows under {lists[0]!r}, and nothing else."]
        elif lists or all(isinstance(value, dict | list) for value in only.values()):
            raise SecondweekError(f"{path} does not hold one list of rows. Export each table as a list of objects.")
    is_grid = records and all(isinstance(row, list) and len(row) == len(records[0]) > 0 for row in records)
    if is_grid and all(isinstance(name, str) for name in records[0]):
        return Table(records[0], records[1:], notes=notes)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise SecondweekError(f"{path}: row {number} is not an object. Export the table as a list of objects.")
    columns = list(dict.fromkeys(name for record in records for name in record))
    if not columns:
        raise SecondweekError(f"{path} has no rows, so its columns are unknown. Export at least one row.")
    return Table(columns, [[record.get(name) for name in columns] for record in records], notes=notes)


def _from_separated(text: str, path: Path) -> Table:
    if told := re.match(r'"?sep=(.)"?\n', text):
        separator, text = told[1], text[told.end() - 1 :]
    else:
        # What is inside a cell of several lines, such as indented code, says nothing of the separator.
        top = _QUOTED_CELL.sub(lambda cell: "cell" if "\n" in cell[0] else cell[0], text[:1_000_000])
        separator = max("\t;,|", key=lambda each: _fit(top, each))
        separator = separator if _fit(top, separator)[0] else "\t" if path.suffix.lower() == ".tsv" else ","
    lines = _lines(text, separator, path)
    if not lines:
        raise SecondweekError(f"{path} has only empty cells. Export it again.")
    start = _header(lines)
    (number, header), body = lines[start], lines[start + 1 :]
    figures = [bool(_FIGURE.fullmatch(name.strip())) for name in header]
    if figures[0] or 2 * sum(figures) >= len(header):
        raise SecondweekError(f"{path}, line {number}, looks like data. Put a row of column names above it.")
    notes = [f"Left out what is above the column names on line {number}."] if start else []
    if len(body) > 1 and _is_total(body[-1][1]):
        notes.append(f"Left out the totals on line {body.pop()[0]}.")
    for number, cells in body:
        if len(cells) > len(header):
            raise SecondweekError(
                f"{path}, line {number}, has {len(cells)} cells under {len(header)} column names. "
                f"Name every column, and put quotes round any value that holds {separator!r}."
            )
    body = [(number, cells) for number, cells in body if cells != header]  # repeated where exports were joined
    rows = [cells + [""] * (len(header) - len(cells)) for _, cells in body]
    return Table([name.strip() for name in header], rows, separator, notes)


def _fit(text: str, separator: str) -> tuple[int, bool]:
    """How many of the first rows this separator cuts into the same number of cells, and whether the first is one."""
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    widths = [len(cells) for cells, _ in zip(reader, range(_ROWS_SEARCHED), strict=False) if cells]
    width, count = next(iter(Counter(width for width in widths if width > 1).most_common(1)), (0, 0))
    return (count if 3 * count >= len(widths) else 0), widths[:1] == [width]


def _lines(text: str, separator: str, path: Path) -> list[Line]:
    """Rows that hold anything, less their empty last cells."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting)
        lines, number = [], 1
        try:
            for cells in reader:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    lines.append((number, cells))
                number = reader.line_num + 1
        except csv.Error:
            if separator != "\t":  # only with tabs is it usual to quote nothing
                break
        else:
            return lines
    raise SecondweekError(
        f'{path}, line {number}, has a stray quote. Close it, and write a quote inside a value as "".'
    )


def _header(lines: list[Line]) -> int:
    """Past any title, export details or row of group names, all of which are sparser than the names below."""
    top = lines[:_ROWS_SEARCHED]
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    has_figure = [any(_FIGURE.fullmatch(cell.strip()) for cell in cells) for _, cells in top]
    data = next((n for n in range(len(top)) if has_figure[n] and 2 * filled[n] > max(filled) + 1), len(top))
    fullest = max(range(data), key=lambda n: (not has_figure[n], filled[n]), default=0)
    for index in range(fullest):
        is_set_apart = top[fullest][0] - top[index][0] > fullest - index
        is_sparse = 2 * filled[index] <= filled[fullest] + (data == fullest + 1 < len(top))
        if not (is_set_apart or (is_sparse and 2 * filled[fullest:].count(1) <= len(top) - fullest)):
            return index
    return fullest


def _is_total(cells: list[str]) -> bool:
    label, *rest = [cell.strip() for cell in cells if cell.strip()]
    return bool(_TOTAL.fullmatch(label)) and all(_FIGURE.fullmatch(cell.replace(" ", "")) for cell in rest)
