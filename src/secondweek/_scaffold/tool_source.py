"""Writes tool schemas out as typed Python functions."""

import builtins
import json
import math
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic_core import SchemaError

from secondweek._audit.native.auditor import UNFINISHED
from secondweek._errors import SecondweekError
from secondweek._scaffold.tool_formats import Described, Schema, flattened, required_in
from secondweek._scaffold.writing import Names, docstring, identifier, literal, snake
from secondweek._workplace.episode import TELL
from secondweek._workplace.office import approvals, office_tools, talking

_IMPORTS = {
    "typing": ("Annotated", "Any", "Literal", "NotRequired"),
    "pydantic": ("Field",),
    "secondweek.authoring": ("Date", "Desk", "Row", "tool"),
    "typing_extensions": ("TypedDict",),
}
_PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_LIMITS = {
    "str": {"minLength": "min_length", "maxLength": "max_length"},
    "list": {"minItems": "min_length", "maxItems": "max_length"},
    "int": _BOUNDS,
    "float": _BOUNDS,
}
# Past these, an object is any object. A schema may point to itself, and a large API's point to most of the others.
_DEEPEST, _MOST_OBJECTS_IN_A_TOOL = 6, 40


def tools_module(tools: Sequence[Described]) -> tuple[str, list[str]]:
    """The source of tools.py, and notes for its author."""
    writer = _Writer()
    functions = []
    for described in tools:
        try:
            functions.append(writer.function(described))
        except SecondweekError as error:
            raise SecondweekError(f"the tool {described.name!r}: {error}") from None
        except (AttributeError, TypeError, RecursionError) as error:
            raise SecondweekError(
                f"the tool {described.name!r} has a broken JSON Schema ({error!r}). Mend it."
            ) from None
    listing = "TOOLS = [\n" + "".join(f"    {name},\n" for name in writer.tools) + "]"
    if not tools:
        listing = f"# {UNFINISHED}: write the tools, and list them here.\nTOOLS = []"
    body = "\n\n\n".join([*writer.objects, *functions, listing])
    used = {module: [name for name in names if re.search(rf"\b{name}\b", body)] for module, names in _IMPORTS.items()}
    imports = "".join(f"from {module} import {', '.join(names)}\n" for module, names in used.items() if names)
    return (
        f'"""What the agent can do. A signature and a docstring are what it is shown."""\n\n{imports}\n\n{body}\n',
        writer.notes,
    )


class _Writer:
    def __init__(self) -> None:
        built_in = [*office_tools((), ()), talking.hand_over, approvals.request_approval, approvals.list_approvals]
        imported = (name for names in _IMPORTS.values() for name in names)
        self._names = Names([TELL, "TOOLS", *(each.name for each in built_in), *imported, *dir(builtins)])
        self.tools: list[str] = []
        self.objects: list[str] = []
        self.notes: list[str] = []
        self._roots: tuple[Any, ...] = ()
        self._objects_left = 0

    def function(self, tool: Described) -> str:
        name = self._names.claim(identifier(tool.name, "tool"))
        self.tools.append(name)
        if name != tool.name:
            self.notes.append(f"The tool {tool.name!r} is called {name}.")
        self._roots, self._objects_left = tool.roots, _MOST_OBJECTS_IN_A_TOOL
        schema = flattened(tool.parameters, tool.roots)
        fields, required = dict(schema.get("properties") or {}), required_in(schema)
        for choice in schema.get("anyOf") or schema.get("oneOf") or ():  # a signature cannot say "these or those"
            fields |= {k: v for k, v in flattened(choice, tool.roots).get("properties", {}).items() if k not in fields}
        names, lines = Names(["desk"]), ["desk: Desk"]
        for given in sorted(fields, key=lambda given: given not in required):
            parameter = names.claim(identifier(given, "argument"))
            if parameter != given:
                self.notes.append(f"The argument {given!r} of {name} is called {parameter}.")
            lines.append(f"{parameter}: {self._parameter(fields[given], f'{name} {parameter}', given in required)}")
        parts = [
            f'# {UNFINISHED}: name the argument that holds the ref, as writes="...", and give `verbs`.'
        ] * tool.writes
        parts += ["@tool(writes=True)" if tool.writes else "@tool()", f"def {name}(", *(f"    {x}," for x in lines)]
        parts += [") -> Row:", docstring(tool.description.strip() or name)]
        parts += [f"    # {UNFINISHED}: describe {name} in its docstring."] * (not tool.description.strip())
        job = (
            "write it, with desk.world.update or desk.add"
            if tool.writes
            else "write it, with desk.require or desk.search"
        )
        return "\n".join([*parts, f"    raise NotImplementedError  # {UNFINISHED}: {name}: {job}."])

    def _parameter(self, given: Any, name: str, is_required: bool) -> str:
        schema = _with_numbers(flattened(given, self._roots))
        kind, default = self._kind(schema, name, ()), schema.get("default")
        if is_required:
            return _described(kind, schema, top=True)
        if default is not None and _is_plain(default):
            return f"{_described(kind, schema, top=True)} = {literal(default)}"
        if default not in (None, [], {}):
            schema = schema | {
                "description": f"{schema.get('description') or ''} Default: {json.dumps(default)}".strip()
            }
        return f"{_described(_either([kind, 'None']), schema, top=True)} = None"

    def _kind(self, schema: Schema, name: str, within: tuple[Any, ...]) -> str:
        schema = _with_numbers(schema)
        values = [schema["const"]] if "const" in schema else schema.get("enum")
        kinds = schema.get("type") or ("object" if "properties" in schema else "array" if "items" in schema else ())
        choices = schema.get("anyOf") or schema.get("oneOf")
        if len(within) > _DEEPEST:
            return "Any"
        if isinstance(values, list) and values and all(map(_is_plain, values)):
            parts = [f"Literal[{', '.join(map(literal, values))}]"]
        elif choices and kinds in ((), "object") and "properties" not in schema:
            parts = [self._kind(flattened(choice, self._roots), name, (*within, None)) for choice in choices]
        else:
            parts = [self._one(kind, schema, name, within) for kind in ([kinds] if isinstance(kinds, str) else kinds)]
        return _either([*(parts or ["Any"]), *(["None"] if schema.get("nullable") else [])])

    def _one(self, kind: str, schema: Schema, name: str, within: tuple[Any, ...]) -> str:
        if kind == "object":
            return self._object(schema, name, within)
        if kind == "string" and schema.get("format") == "date":
            return "Date"
        if kind == "array":
            python = f"list[{self._kind(flattened(schema.get('items'), self._roots), name, (*within, None))}]"
        elif (python := _PLAIN.get(kind, "Any")) == "Any":
            self.notes.append(f"{name}: the type {kind!r} is not JSON Schema, so any value is taken.")
        limits = [
            f"{keyword}={schema[key]!r}"
            for key, keyword in _LIMITS.get(python.partition("[")[0], {}).items()
            if (type(schema.get(key)) is int and ("length" not in keyword or 0 <= schema[key] < 2**62))
            or ("length" not in keyword and type(schema.get(key)) is float and math.isfinite(schema[key]))
        ]
        if python == "str" and isinstance(pattern := schema.get("pattern"), str):
            try:
                TypeAdapter(Annotated[str, Field(pattern=pattern)])
                limits.append(f"pattern={literal(pattern)}")
            except SchemaError:
                self.notes.append(f"{name}: the pattern {pattern!r} cannot be enforced, and is left out.")
        return f"Annotated[{python}, Field({', '.join(limits)})]" if limits else python

    def _object(self, schema: Schema, name: str, within: tuple[Any, ...]) -> str:
        fields = schema.get("properties")
        if not fields or any(fields is outer for outer in within) or self._objects_left <= 0:
            return "dict[str, Any]"
        self._objects_left -= 1
        title = self._names.claim(snake(name).title().replace("_", ""))
        lines = []
        for key, part in fields.items():
            part = flattened(part, self._roots)
            kind = _described(self._kind(part, f"{name} {key}", (*within, fields)), part, top=False)
            lines.append(f"        {literal(key)}: {kind if key in required_in(schema) else f'NotRequired[{kind}]'},\n")
        self.objects.append(f'{title} = TypedDict(\n    "{title}",\n    {{\n{"".join(lines)}    }},\n)')
        return title


def _with_numbers(schema: Schema) -> Schema:
    """Some generators write 50 as "50", or as 50.0."""
    keys = [*_BOUNDS, *_LIMITS["str"], *_LIMITS["list"], *["default"] * (schema.get("type") in ("integer", "number"))]
    found = ((key, re.fullmatch(r"(-?\d{1,18})(?:\.0+|(\.\d+))?", str(schema.get(key)))) for key in keys)
    return schema | {key: float(number[0]) if number[2] else int(number[1]) for key, number in found if number}


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _either(kinds: Sequence[str]) -> str:
    distinct = [kind for kind in dict.fromkeys(kinds) if kind != "None" or not any(k.endswith("| None") for k in kinds)]
    return "Any" if "Any" in distinct else " | ".join(sorted(distinct, key=lambda kind: kind == "None"))


def _described(kind: str, schema: Schema, *, top: bool) -> str:
    text = schema.get("description")
    if not isinstance(text, str) or not text:
        return kind
    return f"Annotated[{kind}, {literal(text) if top else f'Field(description={literal(text)})'}]"
