"""Tool use for a model that has none: the prompt describes the tools, and calls are JSON under a schema."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from secondweek._agents.chat.model import Call, Json, Message, Model, Reply
from secondweek._agents.chat.wires.cleaning import text_of

_SAY: Json = {
    "name": "say",
    "description": "Speak to the person who asked.",
    "parameters": {
        "type": "object",
        "properties": {"text": {"type": "string"}},
        "required": ["text"],
        "additionalProperties": False,
    },
}
_HOW = (
    'Each of your replies is one JSON object and nothing else: {"call": {"tool": NAME, "arguments": {...}}}\n'
    "The result comes back in the next message. The tools (? marks an optional argument):"
)
_FENCE = re.compile(r"^```(?:json)?|```$")


@dataclass(frozen=True)
class Constrained:
    """A `Model` with tool calls, over one that only has to follow a schema."""

    model: Model

    def reply(self, messages: Sequence[Message], *, tools: Sequence[Json] = (), schema: Json | None = None) -> Reply:
        if not tools:
            return self.model.reply(messages, schema=schema)
        tools = [*(tool for tool in tools if tool["name"] != "say"), _SAY]
        system = [message.content for message in messages if message.role == "system"]
        turns = [
            Message("user", message.content) if message.role == "tool" else message
            for message in messages
            if message.role != "system"
        ]
        # The tools come first: they are the same in every task, so a server computes them once.
        opening = Message("system", "\n\n".join([describe(tools), *system]))
        return _with_call(self.model.reply([opening, *turns], schema=call_schema(tools)))


def describe(tools: Sequence[Json]) -> str:
    return "\n".join([_HOW, *map(tool_line, tools)])


def tool_line(tool: Json) -> str:
    return f"{tool['name']}({_fields(tool['parameters'])}): {tool['description']}"


def _fields(schema: Json) -> str:
    fields = []
    for name, field in schema.get("properties", {}).items():
        kind, note = _kind(field), field.get("description")
        name += "" if name in schema.get("required", ()) else "?"
        fields.append(name + ("" if kind == "string" else f": {kind}") + (f" ({note})" if note else ""))
    return ", ".join(fields)


def _kind(schema: Json) -> str:
    if "enum" in schema or "const" in schema:
        return "|".join(str(value) for value in schema.get("enum") or [schema["const"]])
    if "anyOf" in schema:
        return "|".join(_kind(option) for option in schema["anyOf"] if option.get("type") != "null")
    if schema.get("type") == "array":
        return f"[{_kind(schema.get('items', {}))}]"
    return f"{{{_fields(schema)}}}" if "properties" in schema else str(schema.get("type", "any"))


def call_schema(tools: Sequence[Json]) -> Json:
    calls = [_object(tool={"enum": [tool["name"]]}, arguments=_shape(tool["parameters"])) for tool in tools]
    return _object(call={"anyOf": calls})  # wrapped, because OpenAI wants an object at the root


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _shape(schema: Json) -> Json:
    """Types alone. Long lengths and patterns break grammar compilers, and the tool checks them anyway."""
    keep = ("type", "enum", "const", "required", "additionalProperties")
    shape = {key: schema[key] for key in keep if key in schema}
    if "properties" in schema:
        shape["properties"] = {name: _shape(field) for name, field in schema["properties"].items()}
    if "anyOf" in schema:
        shape["anyOf"] = [_shape(option) for option in schema["anyOf"]]
    if "items" in schema:
        shape["items"] = _shape(schema["items"])
    return shape


def _with_call(reply: Reply) -> Reply:
    """What is not a call is speech, from a server that ignored the schema."""
    written = _FENCE.sub("", reply.text).strip()
    if not written.startswith("{"):
        return replace(reply, calls=())
    try:
        parsed: Any = json.loads(written)
        call = parsed.get("call", parsed)
        name, arguments = str(call["tool"]), call.get("arguments")
    except (ValueError, RecursionError, AttributeError, LookupError, TypeError):
        named = re.search(r'"tool"\s*:\s*"(\w+)"', written)
        return replace(reply, text="", calls=(Call("", named[1] if named else "", written),))
    if name == "say" and isinstance(arguments, dict) and isinstance(arguments.get("text"), str):
        return replace(reply, text=text_of(arguments["text"]).strip(), calls=())
    return replace(reply, text="", calls=(Call("", name, json.dumps(arguments)),))
