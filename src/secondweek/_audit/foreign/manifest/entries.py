"""The rows of a manifest as entries, each with a name of its own and settings of the right types."""

import difflib
import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from secondweek._audit.foreign.manifest.reading import TARGET_NAMES, plain, read_manifest
from secondweek._errors import SecondweekError

_ALIASES = dict.fromkeys(TARGET_NAMES, "target") | {
    "id": "name", "interpreter": "python", "memory_mb": "memory", "family": "families", "example": "examples",
}  # fmt: skip
# The type of each number, and its least value.
_NUMBERS: dict[str, tuple[type, float]] = {
    "timeout": (float, 0.001), "limit": (float, 1), "memory": (int, 1),
    "seeds": (int, 1), "attacks": (int, 0), "seed": (int, -(2**63)),
}  # fmt: skip
_KEYS = ("target", "name", "examples", "python", "families", *_NUMBERS)
_FOR_READERS = ("description", "note", "notes", "comment", "owner", "tags", "version")


@dataclass(frozen=True, slots=True)
class Entry:
    """`shared` settings apply only where the kind of target takes them. An entry with a `fault` is not audited."""

    name: str
    target: str
    own: dict[str, Any] = field(default_factory=dict)
    shared: dict[str, Any] = field(default_factory=dict)
    fault: str = ""


def entries_in(path: Path, defaults: Mapping[str, Any], ignored: set[str]) -> list[Entry]:
    """Keys that mean nothing here are added to `ignored`."""
    rows, given = read_manifest(path)
    try:
        shared = {**defaults, **_settings(given, ignored)}
    except ValueError as error:
        raise SecondweekError(f"In the settings that the entries of {path} share, {error}") from None
    shared = {key: value for key, value in shared.items() if key not in ("name", "target")}
    entries: dict[str, Entry] = {}
    for number, row in enumerate(rows, 1):
        for entry in _spread(_entry(row, number, shared, ignored), path.parent):
            name, times = entry.name, 1
            while name in entries:
                name = f"{entry.name} ({(times := times + 1)})"
            entries[name] = replace(entry, name=name)
    return list(entries.values())


def _entry(row: Any, number: int, shared: dict[str, Any], ignored: set[str]) -> Entry:
    row = row if isinstance(row, dict) else {"target": row}
    labels = {_ALIASES.get(plain(key), plain(key)): value for key, value in row.items() if value not in (None, "")}
    name = str(labels.get("name") or (labels.get("target") if isinstance(labels.get("target"), str) else "")).strip()
    try:
        own = _settings(row, ignored)
        if "target" not in own:
            raise ValueError("there is no `target`. Give a grader as FILE.py:NAME, a folder or an environment.")
    except ValueError as error:
        return Entry(name or f"entry {number}", name, fault=f"In entry {number}, {error}")
    own.pop("name", None)
    return Entry(name, own.pop("target"), own, shared)


def _settings(row: Mapping[Any, Any], ignored: set[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for written, value in row.items():
        key = _ALIASES.get(plain(written), plain(written))
        value = value.strip() if isinstance(value, str) else value
        if value is None or value == "" or key in _FOR_READERS:
            continue
        if key in settings:
            raise ValueError(f"`{key}` is given twice, the second time as `{written}`. Keep one.")
        if key in _KEYS:
            settings[key] = _typed(key, value)
        elif meant := difflib.get_close_matches(key, _KEYS, 1, 0.8):
            raise ValueError(f"`{written}` is not a setting. Did you mean `{meant[0]}`?")
        else:
            ignored.add(str(written))
    return settings


def _typed(key: str, value: Any) -> Any:
    if key in _NUMBERS:
        kind, least = _NUMBERS[key]
        # 4,096 and 4.096 are thousands to some and fractions to others.
        text, number = str(value), None
        if re.fullmatch(r"-?\d{1,18}(\.0{1,2})?" if kind is int else r"\d{1,6}(\.\d+|,\d\d?)?", text):
            number = int(text.partition(".")[0]) if kind is int else float(text.replace(",", "."))
        if number is None or number < least:
            wanted = "a number of seconds, above 0" if kind is float else "a whole number"
            wanted += f", {least} or more" if kind is int and least >= 0 else ""
            raise ValueError(f"`{key}` is {value!r:.40}. Make it {wanted}, in plain digits.")
        return number
    if key == "families":
        return [str(each) for each in value] if isinstance(value, list) else re.split(r"[\s,;]+", str(value))
    if key == "name" or (key == "examples" and isinstance(value, list)):
        return value
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"`{key}` is {value!r:.40}. Make it a path or a name, in quotes.")
    return os.path.expanduser(value)  # noqa: PTH111


def _spread(entry: Entry, folder: Path) -> Iterator[Entry]:
    """`tasks/*` is an entry for each folder, and `graders/*.py:grade` one for each file."""
    if entry.fault or "*" not in entry.target or (folder / entry.target).exists():
        yield entry
        return
    pattern, colon, name = entry.target.rpartition(":") if ".py:" in entry.target else (entry.target, "", "")
    matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    matches = [each for each in matches if each.endswith(".py") or (not name and (folder / each).is_dir())]
    if not matches:
        yield replace(entry, fault=f"Nothing matches {pattern}. Paths start from the manifest's folder.")
    for match in matches:
        target = f"{match}{colon}{name}"
        yield replace(entry, target=target, name=target if entry.name == entry.target else f"{entry.name}: {match}")
