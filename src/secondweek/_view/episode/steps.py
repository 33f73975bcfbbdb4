"""Steps and changed rows, in few enough words to take in at a glance."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from secondweek._view.words import clipped, counted, plain
from secondweek._workplace.record import Step
from secondweek._workplace.workplace import OFFICE_TABLES
from secondweek._world.money import decimal
from secondweek._world.rows import Change

Pairs = list[tuple[str, str]]
_TEXTS = ("body", "text", "message", "reply", "comment")


@dataclass(frozen=True, slots=True)
class Cell:
    name: str
    before: str | None  # None in a row that was added
    after: str | None  # and in one that was deleted


def data_of(step: Step) -> dict[str, Any]:
    try:
        data = json.loads(step.result.text)
    except ValueError:
        data = step.result.text
    return data if isinstance(data, dict) else {"result": data}


def pairs(fields: dict[str, Any], most: int = 160) -> Pairs:
    return [(name, clipped(plain(value), most)) for name, value in fields.items() if value not in (None, "", [])]


def gist(step: Step) -> str:
    """What came back, but for what arrived from other people. Changed rows tell of a write better than its echo."""
    data = data_of(step)
    data.pop("new_messages", None)
    if isinstance(error := data.get("error"), dict):
        return told(error)
    found = data.get("results")
    if isinstance(found, list) and all(isinstance(row, dict) and "ref" in row for row in found):
        refs = ", ".join(str(row["ref"]) for row in found)
        return clipped(f"{counted(len(found), 'result')}: {refs}", 200) if found else "Nothing found"
    if isinstance(data.get("replies"), list):
        return " ".join(map(told, data["replies"]))
    return "" if step.changes else told(data)


def arrivals(step: Step) -> list[str]:
    found = data_of(step).get("new_messages")
    return [told(each) for each in found] if isinstance(found, list) else []


def told(row: object, most: int = 280) -> str:
    """A message or an error is told by its words, and any other record by its fields."""
    if not isinstance(row, dict):
        return clipped(plain(row), most)
    text = next((row[name] for name in _TEXTS if isinstance(row.get(name), str)), None)
    if text is None:
        fields = sorted(pairs(row, 80), key=lambda pair: pair[0] not in ("ref", "status"))
        return clipped(" \u00b7 ".join(value if name == "ref" else f"{name}: {value}" for name, value in fields), most)
    who = next((row[name] for name in ("sender", "author", "from", "title") if row.get(name)), None)
    lead = " \u00b7 ".join(plain(each) for each in (row.get("ref"), who, row.get("status")) if each)
    return clipped((f"{lead}: " if lead else "") + " ".join(text.split()), most)


def as_shown(step: Step, ref: str) -> str | None:
    """That record, as this step displayed it."""
    rows = [row for row in _objects(data_of(step)) if row.get("ref") == ref]
    return told({name: value for name, value in rows[0].items() if name != "new_messages"}) if rows else None


def business_changes(step: Step) -> list[tuple[str | None, Change]]:
    """Each with who made it: None for the agent. The record that the call was aimed at comes first."""
    theirs = [(e.actor, change) for e in step.effects for change in e.changes if change.table not in OFFICE_TABLES]
    own = sorted(step.changes, key=lambda change: change.ref != step.subject)
    return [*((None, change) for change in own), *theirs]


def cells(change: Change) -> list[Cell]:
    """As the agent would see them: no hidden columns, and money in whole units. If only hidden ones changed, those."""
    sides = change.before, change.after
    names = [
        name for name in change.fields if name != "ref" and any((side or {}).get(name) is not None for side in sides)
    ]
    return [
        Cell(name.removesuffix("_cents"), *(None if side is None else _cell(name, side.get(name)) for side in sides))
        for name in [name for name in names if not name.startswith("_")] or names
    ]


def _cell(name: str, value: object) -> str:
    if name.endswith("_cents") and isinstance(value, int):
        return decimal(value)
    return "empty" if value is None else clipped(plain(value), 400)


def _objects(value: object) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
        if isinstance(value, dict | list):
            waiting += reversed(list(value.values() if isinstance(value, dict) else value))
