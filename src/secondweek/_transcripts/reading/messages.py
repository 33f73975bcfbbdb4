"""Reads a list of messages. The formats spell the same few things in ways that do not clash, so one reader has all."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from secondweek._transcripts.reading.conversation import Call, Json, Message, Role, Unreadable, parsed

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}
_TEXTS = (None, "text", "input_text", "output_text", "refusal")


def read_messages(entries: Iterable[Any]) -> list[Message]:
    return [message for step, entry in enumerate(entries) for message in read_entry(entry, step)]


def read_entry(entry: Any, step: int) -> Iterator[Message]:
    if not isinstance(entry, dict):
        raise Unreadable(f"step {step} is not a message")
    if "role" not in entry and isinstance(entry.get("type"), str) and entry["type"] not in _ROLES:
        yield from _item(entry, step)
        return
    role = _ROLES.get(str(entry.get("role") or entry.get("type")).strip().lower())
    if role is None:
        raise Unreadable(f"step {step} has no role that is known ({str(entry.get('role'))[:40]!r})")
    content = entry.get("content", entry.get("parts"))
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    if role == "tool" and not any(map(_is_result, parts)):
        error = entry.get("error")
        told = text_of(content) or (text_of(error.get("message") if isinstance(error, dict) else error))
        answered = entry.get("tool_call_id") or entry.get("id") or ""
        is_error = bool(error or entry.get("is_error") or entry.get("status") == "error")
        yield Message("tool", told, step, call_id=str(answered), is_error=is_error)
        return
    calls = [call_of(each) for each in entry.get("tool_calls") or ()]
    calls += [call_of(entry["function_call"])] if entry.get("function_call") else []
    if not parts:
        yield Message(role, text_of(content or entry.get("refusal")), step, tuple(calls))
    else:
        yield from _in_order(role, list(content or ()), calls, step)


def _in_order(role: Role, parts: list[Any], later_calls: list[Call], step: int) -> Iterator[Message]:
    """A server's own tools have their results in the middle of the message."""
    texts: list[str] = []
    calls: list[Call] = []
    for part in parts:
        if not isinstance(part, dict):
            texts.append(text_of(part))
        elif _is_result(part):
            if calls:
                yield Message(role, "\n".join(texts), step, tuple(calls))
                texts, calls = [], []
            yield _result(part.get("function_response") or part, step)
        elif str(part.get("type")).endswith(("tool_use", "tool_call")) or part.get("function_call"):
            calls.append(call_of(part.get("function_call") or part))
        elif part.get("type") in _TEXTS and not part.get("thought"):
            texts.append(text_of(part.get("text") or part.get("content") or part.get("refusal")))
    if texts or calls or later_calls:
        yield Message("user" if role == "tool" else role, "\n".join(texts), step, (*calls, *later_calls))


def _is_result(part: Json) -> bool:
    return str(part.get("type")).endswith(("tool_result", "tool_call_response")) or bool(part.get("function_response"))


def _result(part: Json, step: int) -> Message:
    told = next((part[key] for key in ("content", "response", "result", "output") if key in part), "")
    answered = part.get("tool_use_id") or part.get("call_id") or part.get("id") or ""
    return Message("tool", text_of(told), step, call_id=str(answered), is_error=bool(part.get("is_error")))


def _item(item: Json, step: int) -> Iterator[Message]:
    """An item of the Responses API that is no message. Reasoning, and the like, gives nothing."""
    kind = item["type"]
    if kind.endswith("_call_output"):
        yield _result(item, step)
    elif kind.endswith("_call"):
        call = call_of({"name": kind.removesuffix("_call"), "arguments": item.get("action")} | item)
        yield Message("assistant", "", step, (call,))
        if "call_id" not in item:  # the provider ran it
            is_error = bool(item.get("error")) or item.get("status") == "failed"
            yield Message("tool", text_of(item.get("error") or item.get("output")), step, (), call.id, is_error)


def call_of(entry: Any) -> Call:
    function = entry.get("function")
    named = function if isinstance(function, dict) else entry
    name = named.get("name") or entry.get("function_name") or function
    if not isinstance(name, str) or not name:
        raise Unreadable("a tool call has no name")
    name = name.encode(errors="replace").decode()
    arguments = parsed(next((named[key] for key in ("input", "arguments", "args") if named.get(key)), {}))
    called = entry.get("call_id") or entry.get("tool_call_id") or entry.get("id") or ""
    return Call(str(called), name, arguments if isinstance(arguments, dict) else {"input": arguments})


def text_of(content: Any) -> str:
    """Blocks give their text, and data gives its JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content and all(map(_is_block, content)):
        return "\n".join(str(block.get("text") or block.get("content") or "") for block in content)
    return json.dumps(content, ensure_ascii=False)


def _is_block(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in (*_TEXTS[1:], "image", "input_image", "image_url", "document")


def tools_of(entries: Any) -> tuple[Json, ...]:
    """Less the provider's own tools, which have no schema."""
    found = {}
    for entry in entries if isinstance(entries := parsed(entries), list) else ():
        tool = entry.get("function", entry) if isinstance(entry, dict) else None
        if isinstance(tool, dict) and isinstance(name := tool.get("name"), str):
            schema = parsed(tool.get("parameters") or tool.get("input_schema") or tool.get("inputSchema"))
            if isinstance(schema, dict) or tool.get("type", "function") == "function":
                parameters = schema if isinstance(schema, dict) else {"type": "object", "properties": {}}
                if not isinstance(parameters.get("properties", {}), dict):
                    raise Unreadable(f"the schema of the tool {name[:40]!r} is not a JSON Schema")
                found[name] = {
                    "name": name,
                    "description": str(tool.get("description") or ""),
                    "parameters": parameters,
                }
    return tuple(found.values())
