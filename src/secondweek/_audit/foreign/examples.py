"""Rows of `prompt`, `reference` and anything else, from a file as someone saved it."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from secondweek import _tables
from secondweek._errors import SecondweekError

Examples = str | os.PathLike[str] | Iterable[Mapping[str, Any]]
_ALIASES = {
    "prompt": ("question", "problem", "input", "query", "instruction", "messages", "task"),
    "reference": (
        *("answer", "ground_truth", "expected_answer", "reference_answer", "correct_answer", "gold_answer"),
        *("final_answer", "expected", "expected_output", "target", "gold", "solution", "label", "output"),
    ),
    "good": ("known_good", "good_answer", "good_answers"),
    "bad": ("known_bad", "bad_answer", "bad_answers", "wrong_answer", "wrong_answers"),
}


def read_examples(examples: Examples) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows, and notes on whatever was left out. A row keeps its own columns beside the usual names."""
    if isinstance(examples, str | os.PathLike):
        rows, notes = _read(Path(examples))
    else:
        rows, notes = list(examples), []
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        source = examples if isinstance(examples, str | os.PathLike) else "The list of examples"
        raise SecondweekError(f"{source} has no rows. Give at least one, with a `prompt` and a `reference`.")
    return [with_usual_names(row) for row in rows], notes


def _read(path: Path) -> tuple[list[Any], list[str]]:
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        values = _tables.read_json(path)
        records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        # Taken as they are, so that a key that a row lacks stays absent.
        if all(isinstance(each, dict) for each in records) and (len(values) != 1 or _is_a_row(records)):
            return [each for each in records if each], []
    table = _tables.read_table(path)
    if twice := [name for name in table.columns if name and table.columns.count(name) > 1]:
        raise SecondweekError(f"{path} has two columns called {twice[0]!r}. Rename one.")
    rows = [{name: cell for name, cell in zip(table.columns, row, strict=True) if name} for row in table.rows]
    if table.separator:
        for row in rows:
            for name in row:
                if _usual_name(_plain(name)) and isinstance(row[name], str):
                    row[name] = row[name].strip() or None
    return rows, table.notes


def _is_a_row(records: list[dict[str, Any]]) -> bool:
    """Rather than an envelope around the rows."""
    return len(records) != 1 or any(_usual_name(_plain(name)) or name == "actions" for name in records[0])


def _plain(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name).strip())
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def _usual_name(name: str) -> bool:
    return any(re.fullmatch(rf"{usual}(_?\d+)?", name) or name in others for usual, others in _ALIASES.items())


def with_usual_names(row: Mapping[str, Any]) -> dict[str, Any]:
    named = dict(row)
    for name, value in row.items():
        # A framework's own keys, such as `_id`, must not gain a twin.
        if not str(name).startswith("_"):
            named.setdefault(_plain(name) or name, value)
    for usual, others in _ALIASES.items():
        if usual not in named and (other := next((name for name in others if name in named), None)):
            named[usual] = named[other]
    if "responses_create_params" not in named:  # NeMo Gym's adapter finds these itself
        named.setdefault("prompt", "")
        named.setdefault("reference", None)
    return named
