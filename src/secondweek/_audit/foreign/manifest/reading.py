"""A manifest file, in whichever usual form, as its rows and the settings that they share."""

import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from secondweek import _tables
from secondweek._errors import SecondweekError

TARGET_NAMES = ("target", "path", "grader", "environment", "env")
_LIST_NAMES = ("targets", "target", "graders", "environments", "envs", "entries", "audits")
_FORM = 'List what to audit, such as {"targets": [{"target": "grader.py:grade", "examples": "rows.jsonl"}]}.'


def plain(name: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name).strip())
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def read_manifest(path: Path) -> tuple[list[Any], dict[str, Any]]:
    document = _document(path)
    rows, shared = _opened(document) if isinstance(document, dict) else (document, {})
    if not isinstance(rows, list) or not (rows := [row for row in rows if row not in (None, "", {})]):
        raise SecondweekError(f"{path} lists no targets. {_FORM}")
    if not any(isinstance(row, str) or _is_entry(row) for row in rows):
        raise SecondweekError(f"No entry of {path} has a `target`. {_FORM}")
    return rows, shared


def _opened(document: dict[Any, Any]) -> tuple[Any, dict[str, Any]]:
    """The list may be under a key, or be a table of names. Whatever stands beside it is shared."""
    fields = {plain(name): value for name, value in document.items()}
    holder = next((name for name in _LIST_NAMES if isinstance(fields.get(name), list | dict)), None)
    if holder is None and _is_entry(document):
        return [document], {}
    if holder is None:
        lists = [name for name, value in fields.items() if isinstance(value, list) and any(map(_is_entry, value))]
        holder = lists[0] if len(lists) == 1 else None
    defaults = fields.pop("defaults") if isinstance(fields.get("defaults"), dict) else {}
    if holder is None:
        return [{"name": name, **row} for name, row in document.items() if _is_entry(row)], defaults
    rows = fields.pop(holder)
    if isinstance(rows, dict):
        named = ({"name": name} | (row if isinstance(row, dict) else {"target": row}) for name, row in rows.items())
        rows = [rows] if _is_entry(rows) else list(named)
    return rows, fields | defaults


def _is_entry(row: Any) -> bool:
    return isinstance(row, dict) and any(plain(k) in TARGET_NAMES and isinstance(v, str) for k, v in row.items())


def _document(path: Path) -> Any:
    text, suffix = _tables.read_text(path), path.suffix.lower()
    if suffix == ".toml":
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise SecondweekError(f"{path} is not valid TOML: {error}. Mend it there.") from None
    if suffix in (".yaml", ".yml"):
        return _from_yaml(text, path)
    if suffix in (".csv", ".tsv"):
        table = _tables.read_table(path)
        return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[", "```")):
        values = _tables.read_json(path)
        return values[0] if len(values) == 1 and not isinstance(values[0], str) else values
    if suffix not in (".txt", ".list", ""):
        raise SecondweekError(f"{path} is not a manifest. End its name with .yaml, .json, .jsonl, .toml, .csv or .txt.")
    return [line for line in map(str.strip, text.split("\n")) if not line.startswith("#")]


class _Loader(yaml.SafeLoader):
    """YAML keeps only the last of two equal keys, which would drop a target in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in names[:number]:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _from_yaml(text: str, path: Path) -> Any:
    try:
        documents = [each for each in yaml.load_all(text, _Loader) if each is not None]
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}," if mark else ""
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        raise SecondweekError(f"{path}{line} is not valid YAML: {problem}. Mend it there.") from None
    return documents[0] if len(documents) == 1 else documents
