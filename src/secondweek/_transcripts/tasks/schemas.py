"""The tools that an agent is offered: from an API description, from the log, or else worked out from their calls."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._scaffold.tool_formats import flattened, read_tools, required_in
from secondweek._transcripts.tasks.stored import Json

_TYPES = ((bool, "boolean"), (int, "integer"), (float, "number"), (str, "string"), (list, "array"), (dict, "object"))
_DEEPEST = 8


def described_in(path: Path) -> tuple[dict[str, Json], dict[str, bool], list[str]]:
    """Each tool's schema, whether it writes, and notes for the user."""
    tools, notes = read_tools(path)
    for tool in (tool for tool in tools if not isinstance(tool.parameters.get("properties", {}), dict)):
        raise SecondweekError(f"{path}: the `properties` of {tool.name!r} is not an object. Mend its schema.")
    schemas = {
        tool.name: {
            "name": tool.name,
            "description": tool.description,
            "parameters": {"type": "object", "properties": {}} | _whole(tool.parameters, tool.roots, 0),
        }
        for tool in tools
    }
    return schemas, {tool.name: tool.writes for tool in tools}, notes


def _whole(given: Any, roots: tuple[Any, ...], depth: int) -> Json:
    """With every `$ref` written out, since the rest of the description does not go to the agent."""
    if depth > _DEEPEST:
        return {}
    schema = {key: value for key, value in flattened(given, roots).items() if key not in ("$defs", "definitions")}
    for key, part in schema.items():
        if key == "properties" and isinstance(part, dict):
            schema[key] = {name: _whole(each, roots, depth + 1) for name, each in part.items()}
        elif key in ("items", "additionalProperties") and isinstance(part, dict):
            schema[key] = _whole(part, roots, depth + 1)
        elif key in ("anyOf", "oneOf") and isinstance(part, list):
            schema[key] = [_whole(each, roots, depth + 1) for each in part]
    return schema


def inferred(name: str, calls: Sequence[Json]) -> Json:
    return {"name": name, "description": "", "parameters": _schema_of(calls or [{}])}


def _type_of(value: Any) -> str:
    return next((name for kind, name in _TYPES if isinstance(value, kind)), "null")


def _schema_of(values: Sequence[Any]) -> Json:
    types = {_type_of(value) for value in values} - {"null"}
    if types == {"object"}:
        objects = [value for value in values if value is not None]
        names = dict.fromkeys(name for each in objects for name in each)
        return {
            "type": "object",
            "properties": {name: _schema_of([each[name] for each in objects if name in each]) for name in names},
            "required": [name for name in names if all(name in each for each in objects)],
        }
    if types == {"array"}:
        return {"type": "array", "items": _schema_of([part for value in values for part in value or ()])}
    types = {"number"} if types == {"integer", "number"} else types
    return {"type": types.pop()} if len(types) == 1 else {}


def fault_in(arguments: Json, schema: Json) -> str | None:
    """What is plainly wrong with a call, at the top level of its arguments."""
    properties = schema.get("properties") or {}
    for name in (name for name in required_in(schema) if name not in arguments):
        return f"The argument {name!r} is missing."
    for name, value in arguments.items():
        if name not in properties and properties:
            return f"There is no argument called {name!r}."
        allowed = properties[name] if isinstance(properties.get(name), dict) else {}
        wanted, found = allowed.get("type"), _type_of(value)
        is_a_number = {wanted, found} == {"integer", "number"} if isinstance(wanted, str) else False
        if isinstance(wanted, str) and found not in (wanted, "null") and not is_a_number:
            return f"The argument {name!r} must be of type {wanted}."
        if isinstance(allowed.get("enum"), list) and value is not None and value not in allowed["enum"]:
            return f"The argument {name!r} must be one of {allowed['enum']}."
    return None
