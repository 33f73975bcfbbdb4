"""Turns users' names and text into names and literals that are safe in generated files."""

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterable

from secondweek._audit.native.auditor import UNFINISHED


def snake(text: str, *, ascii_only: bool = True) -> str:
    """`Order ID`, `orderId` and `order-id` are all `order_id`. It may come out empty."""
    if ascii_only:
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", text).lower()
    kept = (
        c if (c.isalnum() or unicodedata.category(c)[0] == "M") and (c.isascii() or not ascii_only) else " "
        for c in text
    )
    return "_".join("".join(kept).split())[:56].rstrip("_")


def identifier(text: str, kind: str) -> str:
    """The name itself, if Python can take it."""
    name = text if re.fullmatch(r"[A-Za-z]\w{0,55}", text, re.ASCII) else snake(text) or kind
    return f"{kind}_{name}" if name[0].isdigit() else f"{name}_" if keyword.iskeyword(name) else name


class Names:
    """Hands out each name once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def claim(self, wanted: str, suffix: str = "") -> str:
        name, count = wanted, 1
        while name in self._taken or name + suffix in self._taken:
            count += 1
            name = f"{wanted}_{count}"
        self._taken.update((name, name + suffix))  # `x_cents` is displayed as `x`
        return name + suffix


def literal(value: object) -> str:
    """Python source for text, a finite number, a truth value or None."""
    if not isinstance(value, str):
        return repr(value)
    escaped = "".join('\\"' if c == '"' else c if c == "'" else repr(c)[1:-1] for c in value)
    # The marker in a user's own text marks nothing.
    return '"' + escaped.replace(UNFINISHED, UNFINISHED.replace("(", "\\x28")) + '"'


def docstring(text: str) -> str:
    """For a function's body. A tool's description has its spaces evened out in any case."""
    lines = textwrap.wrap(literal(" ".join(text.split()))[1:-1], 110, break_long_words=False, break_on_hyphens=False)
    return '    """' + "\n    ".join(lines) + '"""'


def in_comment(text: str) -> str:
    return literal(text[:80])
