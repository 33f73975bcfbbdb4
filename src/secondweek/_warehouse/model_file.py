"""model.yaml, which the user may correct, and schema.json beside it, which holds the columns and their types."""

import dataclasses
import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from secondweek._envs.warehouse.model import Column, Model, Table
from secondweek._errors import SecondweekError
from secondweek._tables import read_json, read_text

VERSION = 1
MODEL, SCHEMA = "model.yaml", "schema.json"
_LISTS = ("key", "measures", "dimensions", "personal")
_ENTRIES = ("key", "date", "dated_by", "references", *_LISTS[1:])
_PREFACE = """\
# What each column is for. Correct whatever is wrong: the environment and `warehouse investigate` follow this file.
#   date        when a row happened; or dated_by, the reference whose table has that date. With neither, no figures.
#   references  column: table, or column: [table, column] where that is not the table's key
#   measures    numbers to add up, the main one first     dimensions  what to break them down by
#   personal    never a segment in a report, and hidden from an agent on the real data
"""


def model_text(model: Model) -> str:
    tables = {name: entries_of(model, table) for name, table in model.tables.items()}
    document = {"version": VERSION, "name": model.name, "tables": tables}
    return _PREFACE + yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def entries_of(model: Model, table: Table) -> dict[str, Any]:
    entries = {name: list(getattr(table, name)) if name in _LISTS else getattr(table, name) for name in _ENTRIES}
    entries["references"] = {
        column: parent if model.tables[parent].key == (key,) else [parent, key]
        for column, (parent, key) in table.references.items()
    }
    return {name: value for name, value in entries.items() if value}


def schema_text(model: Model, source: Mapping[str, object]) -> str:
    tables = {
        name: [
            {field: value for field, value in dataclasses.asdict(c).items() if value} for c in table.columns.values()
        ]
        for name, table in model.tables.items()
    }
    return json.dumps({"version": VERSION, "source": source, "tables": tables}, indent=1) + "\n"


def is_built(folder: Path) -> bool:
    return (folder / MODEL).is_file() and (folder / SCHEMA).is_file()


def read_source(folder: Path) -> dict[str, Any]:
    source = _versioned(read_json(folder / SCHEMA)[0], folder / SCHEMA).get("source")
    if not isinstance(source, dict) or not isinstance(source.get("location"), str):
        raise SecondweekError(f"{folder / SCHEMA} does not say where the data is. Give the source, and --env {folder}.")
    return source


def read_model(folder: Path) -> Model:
    columns, file = _read_columns(folder / SCHEMA), folder / MODEL
    try:
        # Every value stays text, so that a column called no, on or 2024 is still that name.
        document = _versioned(yaml.load(read_text(file), _Loader), file)
    except (yaml.YAMLError, RecursionError) as error:
        raise SecondweekError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    try:
        for stray in set(document) - {"version", "name", "tables"}:
            one_of(stray, ("name", "tables"), "entry")
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name := str(document.get("name"))):
            raise SecondweekError("`name` must be lower-case letters, digits and underscores.")
        entries = {
            one_of(t, columns, "table"): _mapping(e or {}, t) for t, e in _mapping(document["tables"], "tables").items()
        }
        return Model(name, {table: _table(table, entries, columns) for table in entries})
    except SecondweekError as problem:
        raise SecondweekError(f"{file}: {problem}") from None


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        made = super().construct_mapping(node, deep)
        if len(made) < len(node.value):
            raise yaml.YAMLError(f"an entry is given twice, under line {node.start_mark.line + 1}")
        return made


def _versioned(document: object, file: Path) -> dict[str, Any]:
    if not isinstance(document, dict) or "tables" not in document or not str(document.get("version")).isdecimal():
        raise SecondweekError(f"{file} lacks `version` or `tables`. Restore it, or build again.")
    if int(document["version"]) > VERSION:
        raise SecondweekError(f"{file} was written by a newer secondweek, as version {document['version']}. Upgrade.")
    return document


def _read_columns(file: Path) -> dict[str, dict[str, Column]]:
    try:
        return {
            table: {c["name"]: Column(**c | {"values": tuple(c.get("values", ()))}) for c in columns}
            for table, columns in _versioned(read_json(file)[0], file)["tables"].items()
        }
    except (TypeError, KeyError, AttributeError):
        raise SecondweekError(f"{file} is damaged. Restore it, or build again.") from None


def _mapping(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SecondweekError(f"{what} must hold `name: value` entries.")
    return value


def one_of(given: object, known: Any, what: str) -> str:
    if isinstance(given, str) and given in known:
        return given
    if alike := [name for name in known if name.casefold() == str(given).casefold()]:
        return str(alike[0])
    near = get_close_matches(str(given), list(known), n=3, cutoff=0.5) or list(known)[:12]
    raise SecondweekError(f"There is no {what} called {given!r}. Try {', '.join(near)}.")


def _listed(name: str, role: str, entries: Mapping[str, Any], columns: Mapping[str, Column]) -> tuple[str, ...]:
    given = entries.get(role) or []
    given = [] if given in ("null", "~") and given not in columns else given
    return tuple(
        dict.fromkeys(
            one_of(each, columns, f"column of {name}") for each in (given if isinstance(given, list) else [given])
        )
    )


def _table(name: str, entries: dict[str, dict[str, Any]], schema: dict[str, dict[str, Column]]) -> Table:
    own, columns = {one_of(k, _ENTRIES, f"entry under {name}"): v for k, v in entries[name].items()}, schema[name]
    roles = {role: _listed(name, role, own, columns) for role in (*_LISTS, "date", "dated_by")}
    references = {}
    for column, target in _mapping(own.get("references") or {}, f"references of {name}").items():
        column, (parent, *key) = (
            one_of(column, columns, f"column of {name}"),
            target if isinstance(target, list) and target else [target],
        )
        parent = one_of(parent, entries, "table in this file")
        keys = _listed(parent, "key", {"key": key} if key else entries[parent], schema[parent])
        if len(keys) != 1:
            raise SecondweekError(
                f"{name}.{column} refers to {parent}, which has no one key. Write [{parent}, COLUMN]."
            )
        references[column] = (parent, keys[0])
    date, dated_by = (next(iter(roles.pop(role)), None) for role in ("date", "dated_by"))
    if date and not columns[date].is_time:
        raise SecondweekError(f"{name}.{date} holds no dates. Choose another, or give it `encoding` in {SCHEMA}.")
    if dated_by and not (dated_by in references and entries[references[dated_by][0]].get("date")):
        raise SecondweekError(f"{name} is dated by {dated_by}, which must refer to a table that has a `date`.")
    for measure in roles["measures"]:
        if not columns[measure].is_number or measure in (*references, *roles["key"], *roles["dimensions"]):
            raise SecondweekError(f"{name}.{measure} cannot be a measure: it is no number, or it has another role.")
    for dimension in (each for each in roles["dimensions"] if columns[each].is_time or each in roles["personal"]):
        raise SecondweekError(f"{name}.{dimension} cannot be a dimension: it is a date, or is listed as personal.")
    return Table(name, columns, references=references, date=date, dated_by=dated_by, **roles)
