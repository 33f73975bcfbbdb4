"""Reads tool schemas in any of the usual formats: OpenAI chat or Responses, Anthropic, MCP and OpenAPI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from secondweek._errors import SecondweekError
from secondweek._scaffold.writing import snake
from secondweek._tables import read_json

Schema = dict[str, Any]

_METHODS = ("get", "head", "post", "put", "patch", "delete")
_READS = re.compile(
    r"(?:^|_)(?:get|list|search|find|read|fetch|lookup|look|show|view|query|describe|check|count)(?:_|$)"
)
_SCHEMA_KEYS = {"parameters": "OpenAI", "input_schema": "Anthropic", "inputSchema": "MCP"}


@dataclass(frozen=True)
class Described:
    """One tool. `roots` are where its `$ref`s may point, nearest first."""

    name: str
    description: str
    parameters: Schema
    roots: tuple[Any, ...]
    writes: bool


def read_tools(path: Path) -> tuple[list[Described], list[str]]:
    """The tools, and notes for their author."""
    values = read_json(path)
    document = values[0] if len(values) == 1 else values
    notes: list[str] = []
    try:
        if isinstance(document, dict) and ("openapi" in document or "swagger" in document):
            tools, formats = list(_operations(document, notes)), {"OpenAPI"}
        else:
            formats = set()
            tools = list(_functions(document, formats, notes))
    except SecondweekError as error:
        raise SecondweekError(f"{path}: {error}") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise SecondweekError(f"{path} does not follow its format ({error!r}). Check it with a validator.") from None
    if not tools:
        raise SecondweekError(f"{path} holds no tools. Give OpenAI, Anthropic, MCP or OpenAPI JSON.")
    notes.insert(0, f"Read {len(tools)} tool{'s' * (len(tools) > 1)} as {' and '.join(sorted(formats) or ['OpenAI'])}.")
    return tools, [f"{path}: {note}" for note in notes]


def resolved(schema: Any, roots: tuple[Any, ...]) -> Schema:
    """With any `$ref` at its top followed. Nothing outside the file is fetched."""
    followed = set()
    while isinstance(schema, dict) and isinstance(ref := schema.get("$ref"), str):
        if not ref.startswith("#"):
            raise SecondweekError(f"The $ref {ref!r} points outside the file. Bundle the schema into one file.")
        target = next((found for root in roots if (found := _at(root, ref)) is not None), None)
        if target is None or ref in followed:
            raise SecondweekError(f"The $ref {ref!r} leads to no schema. Add what it points to.")
        followed.add(ref)
        schema = (target if isinstance(target, dict) else {}) | {k: v for k, v in schema.items() if k != "$ref"}
    return schema if isinstance(schema, dict) else {}


def _at(node: Any, ref: str) -> Any:
    for part in unquote(ref).split("/")[1:]:
        steps = {str(n): each for n, each in enumerate(node)} if isinstance(node, list) else node
        node = steps.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(steps, dict) else None
    return node


def flattened(given: Any, roots: tuple[Any, ...], depth: int = 0) -> Schema:
    """With `$ref` followed and `allOf` merged."""
    schema = resolved(given, roots)
    if "allOf" not in schema or depth > 8:
        return schema
    parts = [*(flattened(part, roots, depth + 1) for part in schema["allOf"]), schema]
    merged = {key: value for part in parts for key, value in part.items() if key != "allOf"}
    if "properties" in merged:
        merged["properties"] = {name: each for part in parts for name, each in part.get("properties", {}).items()}
        merged["required"] = [name for part in parts for name in required_in(part)]
    return merged


def required_in(schema: Schema) -> list[str]:
    return names if isinstance(names := schema.get("required"), list) else []


def _functions(document: Any, formats: set[str], notes: list[str]) -> Iterator[Described]:
    entries = document
    for wrapper in ("result", "tools", "functions"):  # a whole request, or an MCP server's reply
        entries = entries.get(wrapper, entries) if isinstance(entries, dict) else entries
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        tool = entry.get("function", entry) if isinstance(entry, dict) else {}
        key = next((key for key in _SCHEMA_KEYS if key in tool), None)
        if not key and tool.get("type", "function") not in ("function", "object"):
            notes.append(f"Left out the provider's own tool {tool['type']!r}, which has no schema.")
            continue
        if (
            not isinstance(tool.get("name"), str)
            or not tool["name"]
            or not (key or "description" in tool or tool is not entry)
        ):
            raise SecondweekError(
                f"Entry {number} is not a tool with a `name` and a schema. Give OpenAI, Anthropic, MCP or OpenAPI JSON."
            )
        parameters = (tool[key] if key else None) or {}
        if not isinstance(parameters, dict):
            raise SecondweekError(f"The `{key}` of {tool['name']!r} is not a JSON Schema. Make it an object.")
        formats.update([_SCHEMA_KEYS[key]] if key else [])
        only_reads = (tool.get("annotations") or {}).get("readOnlyHint", _READS.search(snake(tool["name"])))
        description = str(tool.get("description") or tool.get("title") or "")
        yield Described(tool["name"], description, parameters, (parameters, document), not only_reads)


def _operations(api: Schema, notes: list[str]) -> Iterator[Described]:
    roots = (api,)
    for route, methods in (api.get("paths") or {}).items():
        methods = resolved(methods, roots)
        for method in (method for method in methods if method in _METHODS):
            operation = methods[method]
            name = str(operation.get("operationId") or snake(f"{method} {route}"))
            listed = [
                resolved(each, roots) for each in (*methods.get("parameters", ()), *operation.get("parameters", ()))
            ]
            fields: dict[str, Any] = {}
            required = []
            body = resolved(operation.get("requestBody"), roots)
            for (called, where), each in {(each["name"], each.get("in")): each for each in listed}.items():
                if where == "body":  # Swagger 2
                    body = each
                elif where in ("header", "cookie"):
                    notes.append(f"Left out the {where} {called!r} of {name!r}.")
                else:
                    called = f"{where}_{called}" if called in fields else called
                    told = {"description": each["description"]} if each.get("description") else {}
                    fields[called] = resolved(_schema_in(each) or each, roots) | told
                    required += [called] if each.get("required") or where == "path" else []
            if body:
                schema = flattened(_schema_in(body), roots)
                if "properties" not in schema:
                    schema = {"properties": {"body": schema}, "required": ["body"] if body.get("required") else []}
                for key, part in schema["properties"].items():
                    if not resolved(part, roots).get("readOnly"):
                        fields[called := f"body_{key}" if key in fields else key] = part
                        required += [called] if key in required_in(schema) else []
            words = " ".join(
                dict.fromkeys(str(operation[key]) for key in ("summary", "description") if operation.get(key))
            )
            yield Described(
                name, words, {"properties": fields, "required": required}, roots, method not in _METHODS[:2]
            )


def _schema_in(part: Schema) -> Any:
    content = part.get("content") or {}
    media: Schema = content.get("application/json") or next(iter(content.values()), {})
    return part.get("schema") or media.get("schema")
