"""Turns what a tool returns into text, and notes which records that text really shows."""

import json
from dataclasses import dataclass
from typing import Any

from secondweek._world.money import decimal

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, separators=(", ", ": ")).encode
_WHOLE = 2**31


class Preview(dict[str, Any]):
    """A row as a list shows it, with parts left out. Seeing it is not reading the record."""


@dataclass(slots=True)
class Display:
    body: dict[str, Any]
    text: str
    shown: list[str]
    listed: list[str]

    def plus(self, key: str, parts: "list[Display]") -> "Display":
        body = self.body | {key: [part.body for part in parts]}
        shown = self.shown + [ref for part in parts for ref in part.shown]
        listed = self.listed + [ref for part in parts for ref in part.listed]
        return Display(body, _encode(body), shown, listed)


def display(value: Any, max_chars: int = _WHOLE) -> Display:
    """Columns named `_x` and empty ones are left out; `x_cents` appears as the decimal `x`."""
    if not isinstance(value, dict):
        value = {"results": value} if isinstance(value, list) else {"result": value}
    max_rows, max_text = _WHOLE, _WHOLE
    while True:
        walk = _Walk(max_rows, max_text)
        body = walk.record(value)
        if max_rows != _WHOLE:
            body["truncated"] = "Too long to show in full. Narrow the request."
        text = _encode(body)
        if len(text) <= max_chars or not value:
            return Display(body, text, walk.shown, walk.listed)
        if max_rows == 0:
            value = {}
        elif walk.most_rows > 1:  # a few whole records are worth more than many clipped ones
            max_rows = walk.most_rows * 3 // 4
        elif max_text > 20:
            max_rows, max_text = 1, min(max_text, max_chars) * 4 // 5
        else:
            max_rows = 0


class _Walk:
    def __init__(self, max_rows: int, max_text: int) -> None:
        self.shown: list[str] = []
        self.listed: list[str] = []
        self._max_rows, self._max_text = max_rows, max_text
        self._cuts = self.most_rows = 0

    def record(self, row: dict[str, Any]) -> dict[str, Any]:
        cuts, max_text = self._cuts, self._max_text
        body = {}
        for name, value in row.items():
            if value is None or name[:1] == "_":
                continue
            if type(value) is str and len(value) <= max_text:
                body[name] = value
            elif type(value) is int and name.endswith("_cents"):
                body[name[:-6]] = decimal(value)
            else:
                body[name] = self._value(value)
        if isinstance(ref := row.get("ref"), str):
            (self.listed if isinstance(row, Preview) or self._cuts > cuts else self.shown).append(ref)
        return body

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self.record(value)
        if isinstance(value, list | tuple):
            self._cuts += len(value) > self._max_rows
            self.most_rows = max(self.most_rows, min(len(value), self._max_rows))
            return [self._value(part) for part in value[: self._max_rows]]
        if isinstance(value, str) and len(value) > self._max_text:
            self._cuts += 1
            return value[: self._max_text] + "…"
        return value
