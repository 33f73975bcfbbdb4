"""Tells an entry's format from its shape, and finds its messages and tools."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from secondweek._transcripts.reading.conversation import Conversation, Json, Message, Unreadable, parsed
from secondweek._transcripts.reading.messages import call_of, read_entry, read_messages, text_of, tools_of

KNOWN = "OpenAI chat or Responses, Anthropic Messages, ATIF, Inspect, OpenTelemetry GenAI spans or tau-bench"
_KEYS = frozenset(["messages", "traj", "steps", "request", "input", "output", "choices"])
_NAMES = ("conversation_id", "session_id", "custom_id", "id", "task_id")
_ATTACHMENT = "attachment://"


def is_episode(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and is_message(value[0])
    return isinstance(value, dict) and not _KEYS.isdisjoint(value) and not is_message(value)


def is_message(value: Any) -> bool:
    if not isinstance(value, dict) or "messages" in value:
        return False
    return "role" in value or str(value.get("type")).endswith(("message", "_call", "_call_output", "reasoning"))


def conversation_of(entry: Any, blank: Conversation) -> Conversation:
    if not is_episode(entry):
        raise Unreadable(f"it is in no known format ({KNOWN})")
    entry = {"messages": entry} if isinstance(entry, list) else entry
    score = entry.get("reward")
    blank = replace(blank, id=name_of(entry), score=float(score) if isinstance(score, int | float) else None)
    if "traj" in entry:
        messages = read_messages(_listed(entry, "traj"))
        return replace(blank, format="tau-bench", messages=tuple(messages), tools=tools_of(entry.get("tools")))
    if "steps" in entry and "messages" not in entry:
        return _atif(entry, blank)
    if "epoch" in entry and "messages" in entry:
        return _inspect(entry, blank)
    return _exchange(entry, blank)


def name_of(entry: Any) -> str:
    found = (entry[key] for key in _NAMES if isinstance(entry, dict) and isinstance(entry.get(key), str | int))
    name = str(next(found, ""))[:100]
    trial = entry.get("trial", entry.get("epoch")) if name else None
    return f"{name}/{trial}" if isinstance(trial, int) else name


def _listed(entry: Json, key: str) -> list[Any]:
    if not isinstance(found := parsed(entry.get(key)), list):
        raise Unreadable(f"its `{key}` is not a list")
    return found


def _exchange(entry: Json, blank: Conversation) -> Conversation:
    """A request to OpenAI or Anthropic, with its response beside it, inside it or missing."""
    request, response = _body(entry.get("request", entry)), _body(entry.get("response") or entry)
    is_responses = "messages" not in request and ("input" in request or "output" in response)
    if is_responses:
        asked = request.get("input") or []
        steps = [{"role": "user", "content": asked}] if isinstance(asked, str) else _listed({"input": asked}, "input")
    else:
        steps = _listed(request, "messages") if "messages" in request or "choices" not in response else []
    output = response.get("output")
    if isinstance(output, list | str) and is_responses:
        steps = [*steps, *([{"role": "assistant", "content": output}] if isinstance(output, str) else output)]
    elif response.get("choices"):
        steps = [*steps, response["choices"][0]["message"]]
    elif "role" in response:
        steps = [*steps, response]
    messages = read_messages(steps)
    if system := text_of(request.get("system") or request.get("instructions")):
        messages.insert(0, Message("system", system, 0))
    return replace(
        blank,
        format="openai-responses" if is_responses else "anthropic" if _is_anthropic(request, steps) else "openai-chat",
        id=blank.id or name_of(response),
        messages=tuple(messages),
        tools=tools_of(request.get("tools") or request.get("functions")),
        is_partial=bool(request.get("previous_response_id") or (is_responses and request.get("conversation")))
        or not ("messages" in request or "input" in request),
    )


def _body(part: Any) -> Json:
    part = parsed(part)
    if isinstance(part, dict) and isinstance(body := parsed(part.get("body")), dict):
        return body
    return part if isinstance(part, dict) else {"role": "assistant", "content": part}


def _is_anthropic(request: Json, steps: list[Any]) -> bool:
    blocks = (block for step in steps if isinstance(step.get("content"), list) for block in step["content"])
    has_blocks = any(isinstance(block, dict) and block.get("type") in ("tool_use", "tool_result") for block in blocks)
    return has_blocks or "system" in request or any("stop_reason" in step for step in steps[-1:])


def _inspect(sample: Json, blank: Conversation) -> Conversation:
    attachments = sample.get("attachments") or {}

    def whole(value: Any) -> Any:
        if isinstance(value, str):
            return attachments.get(value.removeprefix(_ATTACHMENT), value) if value.startswith(_ATTACHMENT) else value
        if isinstance(value, dict):
            return {key: whole(part) for key, part in value.items()}
        return list(map(whole, value)) if isinstance(value, list) else value

    offered = [tool for event in sample.get("events") or () for tool in event.get("tools") or ()]
    messages = read_messages(whole(_listed(sample, "messages")))
    return replace(blank, format="inspect", messages=tuple(messages), tools=tools_of(whole(offered)))


def _atif(trajectory: Json, blank: Conversation) -> Conversation:
    steps = _listed(trajectory, "steps")
    return replace(
        blank,
        format="atif",
        messages=tuple(message for number, step in enumerate(steps) for message in _atif_step(step, number)),
        tools=tools_of((trajectory.get("agent") or {}).get("tool_definitions")),
        is_partial=any(step.get("is_copied_context") for step in steps),
    )


def _atif_step(step: Json, number: int) -> Iterator[Message]:
    if step.get("source") != "agent":
        yield from read_entry({"role": step.get("source"), "content": step.get("message")}, number)
        return
    yield Message("assistant", text_of(step.get("message")), number, tuple(map(call_of, step.get("tool_calls") or ())))
    for result in (step.get("observation") or {}).get("results") or ():
        yield Message("tool", text_of(result.get("content")), number, call_id=str(result.get("source_call_id") or ""))
