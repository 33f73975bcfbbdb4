"""Puts an exception from an author's code into words: where it is, what it means, and the mend."""

import re
import sysconfig
import traceback
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from secondweek._errors import SecondweekError

_ENGINE = Path(__file__).parent
_MENDS = {
    r"UNIQUE constraint failed: \w+\.ref": "Two rows were made with one purpose. Give each a purpose of its own.",
    r"UNIQUE constraint failed": "Another row has that value. Give this one its own.",
    r"NOT NULL constraint failed": "Give that column a value, or a DEFAULT in the schema.",
    r"would point to one that does not exist": "Add the row that it points to, and pass that row's ref.",
    r"Bad binding argument type": "Give text, a number or None: row['ref'] for a row, str(day) for a date.",
    r"bindings supplied": "Pass one parameter for each `?`.",
    r"tool\(\) takes 0 positional": "Write @tool() with its brackets.",
    r"'str' object has no attribute '(?:name|ref|title)'": "Pass a Person, such as scene.person(title), not a name.",
    r"unhashable type: 'dict'": "Where a ref is wanted, write row['ref'].",
    r"not JSON serializable|not JSON compliant": "Return dicts, lists, text and finite numbers: str(day) for a date.",
    r"lacks `writes`": "Write @tool(writes='the argument that holds the ref').",
    r"relative import with no known parent": "Give the path of the package's folder, not of a file in it.",
    r"^KeyError": "Check the spelling. A tool's result leaves out empty columns, and shows `x_cents` as `x`.",
}


def place(error: BaseException, otherwise: object) -> str:
    """The author's last line before the error or, failing that, where `otherwise` is defined."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_an_authors(frame.filename)]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else defined_at(otherwise)


def defined_at(thing: object) -> str:
    code = getattr(getattr(thing, "func", thing), "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else str(thing)


def _is_an_authors(filename: str) -> bool:
    path = Path(filename)
    if path.is_relative_to(_ENGINE):
        return path.is_relative_to(_ENGINE / "_envs")
    is_pythons = path.is_relative_to(sysconfig.get_path("stdlib")) and "site-packages" not in path.parts
    return not (is_pythons or filename.startswith("<") or "pydantic" in path.parts or path.suffix == ".c")


def explained(error: BaseException, tables: Mapping[str, Sequence[str]] | None = None) -> str:
    if isinstance(error, SecondweekError):
        return str(error)
    said = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}".rstrip(".")
    return f"{said}. {mend_for(said, tables or {}) or 'Mend that line.'}"


def mend_for(said: str, tables: Mapping[str, Sequence[str]]) -> str | None:
    if tables and (found := re.search(r"no such table: (\w+)", said)):
        return choices(found[1], tables)
    if tables and (found := re.search(r"(?:(\w+) has no column named|no such column:) \W?(?:(\w+)\.)?(\w+)", said)):
        columns = tables.get(found[1] or found[2]) or sorted({name for names in tables.values() for name in names})
        return choices(found[3], columns)
    return next((mend for pattern, mend in _MENDS.items() if re.search(pattern, said)), None)


def choices(wrong: object, known: Iterable[str]) -> str:
    names = list(known)
    near = get_close_matches(str(wrong), names, n=1)
    return f"Did you mean {near[0]!r}?" if near else f"Use one of: {', '.join(names[:30])}."
