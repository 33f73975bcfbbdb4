"""Joins the spans of one conversation into its messages.

The conventions have put messages in three places over time: `gen_ai.input.messages`, numbered attributes and events.
"""

from dataclasses import replace
from typing import Any

from secondweek._transcripts.reading.conversation import Conversation, Json, Message, Unreadable, parsed
from secondweek._transcripts.reading.messages import call_of, read_messages, text_of, tools_of

_ADK = "gcp.vertex.agent."
_NO_CONTENT = "its spans hold no messages. Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT where they are made"


def conversation_of(spans: list[Json], blank: Conversation) -> Conversation:
    # An agent's span repeats the ends of the model's spans inside it, and so does a framework's own record.
    inner = [span for span in spans if span["attributes"].get("gen_ai.operation.name") != "invoke_agent"]
    for among, read in ((inner, _standard), (inner, _adk), (spans, _standard)):
        exchanges = {id(span): read_messages(read(span)) for span in among}
        if any(exchanges.values()):
            break
    else:
        raise Unreadable(_NO_CONTENT)
    history: list[Message] = []
    last_words: list[Message] = []
    for span in spans:
        exchange = exchanges.get(id(span), [])
        if among is spans and exchange:  # the agent's answer came after the calls inside its span
            history, last_words, exchange = history + last_words, exchange[-1:], exchange[:-1]
        history += _new_in(exchange, history)
        if "gen_ai.tool.name" in span["attributes"]:
            _add_tool_span(span, history)
    offered = [
        tool
        for each in (span["attributes"] for span in spans)
        for tool in tools_of(each.get("gen_ai.tool.definitions") or _numbered(each, "llm.request.functions."))
    ]
    messages = tuple(replace(message, step=step) for step, message in enumerate(history + last_words))
    return replace(blank, format="otel", messages=messages, tools=tools_of(offered))


def _standard(span: Json) -> list[Any]:
    attributes = span["attributes"]
    entries = []
    for name, fields in span["events"]:
        attributes = attributes | fields
        body = parsed(fields.get("gen_ai.event.content")) or fields
        if name == "gen_ai.choice":
            entries.append({"role": "assistant"} | _as_message(parsed(body.get("message", body))))
        elif str(name).startswith("gen_ai.") and name.endswith(".message"):
            entries.append({"role": name.split(".")[1]} | _as_message(body))
    for key, older in (("input", "gen_ai.prompt"), ("output", "gen_ai.completion")):
        found = parsed(attributes.get(f"gen_ai.{key}.messages") or attributes.get(older))
        role = "user" if key == "input" else "assistant"
        listed = found if isinstance(found, list) else [found] if found else _numbered(attributes, f"{older}.")
        entries += [{"role": role} | _as_message(each) for each in listed]
    system = text_of(parsed(attributes.get("gen_ai.system_instructions")))
    return [{"role": "system", "content": system}, *entries] if system and entries else entries


def _as_message(body: Any) -> Json:
    if not isinstance(body, dict):
        return {"content": body}
    calls = parsed(body.get("tool_calls")) or _numbered(body, "tool_calls.")
    return body | {"tool_calls": calls}


def _adk(span: Json) -> list[Any]:
    request, response = (parsed(span["attributes"].get(_ADK + key) or "{}") for key in ("llm_request", "llm_response"))
    system = (request.get("config") or {}).get("system_instruction")
    entries = [*request.get("contents", ()), *filter(None, [response.get("content")])]
    return [{"role": "system", "content": system}, *entries] if system else entries


def _numbered(attributes: Json, prefix: str) -> list[Json]:
    """`prefix.0.role` and the like, as a list of objects."""
    found: dict[int, Json] = {}
    for key, value in attributes.items():
        number, _, field = key.removeprefix(prefix).partition(".")
        if key.startswith(prefix) and number.isdecimal():
            found.setdefault(int(number), {})[field] = value
    return [found[number] for number in sorted(found)]


def _new_in(exchange: list[Message], history: list[Message]) -> list[Message]:
    """Each request repeats the conversation so far, or the latest part of it."""
    new, at = [], 0
    known = [_likeness(message) for message in history]
    for message in exchange:
        try:
            at = known.index(_likeness(message), at) + 1
            if message.role == "tool" and message.text:  # what the model was shown, which a tool's span may lack
                history[at - 1] = replace(history[at - 1], text=message.text)
        except ValueError:
            if message.role != "system" or not history:
                new.append(message)
                at = at if message.role == "tool" else len(known)
    return new


def _likeness(message: Message) -> object:
    if message.role == "tool" and message.call_id:
        return message.call_id
    return [call.id or call.name for call in message.calls] or (message.role, message.text)


def _add_tool_span(span: Json, history: list[Message]) -> None:
    """It has the last word on whether a call failed, and may be all that tells of the call."""
    attributes = span["attributes"]
    name, called = attributes["gen_ai.tool.name"], attributes.get("gen_ai.tool.call.id")
    answered = {message.call_id for message in history if message.role == "tool"}
    waiting = (call for message in history for call in message.calls if call.id not in answered)
    call = next((call for call in waiting if (call.id == called if called else call.name == name)), None)
    if call is None:
        arguments = attributes.get("gen_ai.tool.call.arguments") or attributes.get(_ADK + "tool_call_args")
        call = call_of({"id": called or f"span-{len(history)}", "name": name, "arguments": arguments})
        history.append(Message("assistant", "", 0, (call,)))
    result = attributes.get("gen_ai.tool.call.result") or attributes.get(_ADK + "tool_response")
    is_error = bool(span["failed"] or attributes.get("error.type") or attributes.get("error") is True)
    history.append(Message("tool", text_of(result), 0, call_id=call.id, is_error=is_error))
