"""OpenAI's Responses API. Nothing is stored with the provider: reasoning travels back encrypted."""

import json
from collections.abc import Sequence

from secondweek._agents.chat.model import Json, Message, Reply
from secondweek._agents.chat.wires import Request
from secondweek._agents.chat.wires.cleaning import NOTHING, Calls, count, spoken, text_of
from secondweek._workplace.seat import Usage

PATH = "/responses"


def encode(request: Request) -> Json:
    return {
        "model": request.model,
        "input": [item for message in request.messages for item in _items(message)],
        # Strict tools, the default here, would make every optional argument required.
        "tools": [{"type": "function", **tool, "strict": False} for tool in request.tools] or None,
        "text": request.schema
        and {"format": {"type": "json_schema", "name": "reply", "schema": request.schema, "strict": False}},
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "max_output_tokens": request.options.max_tokens,
        "temperature": request.options.temperature,
    }


def _items(message: Message) -> Sequence[Json]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
    return message.echo or [{"role": message.role, "content": message.content or NOTHING}]


def decode(answer: Json, request: Request) -> Reply:
    output, usage = answer["output"], answer.get("usage")
    # llama-server calls a reply complete even when the limit stopped it.
    at_limit = count(usage, "output_tokens") == request.options.max_tokens
    cut = at_limit or answer.get("status") == "incomplete"
    calls, texts = Calls(request), []
    echo: list[Json] = []
    for item in output:
        if item["type"] == "reasoning":
            echo.append({key: value for key, value in item.items() if key != "status" and value is not None})
        elif item["type"] == "function_call":
            id, name, arguments = calls.add(
                item.get("call_id"), item.get("name"), item.get("arguments"), cut and item is output[-1]
            )
            written = json.dumps(arguments, ensure_ascii=False)
            kept = {key: item[key] for key in ("type", "id") if item.get(key)}
            echo.append({**kept, "call_id": id, "name": name, "arguments": written})
        elif item["type"] == "message":
            texts.append(text_of(item["content"]))
            kept = {key: item[key] for key in ("type", "id", "role", "status", "phase") if item.get(key)}
            part = {"type": "output_text", "text": texts[-1] or NOTHING, "annotations": []}
            echo.append({**kept, "content": [part]})
    while echo and echo[-1]["type"] == "reasoning":
        echo.pop()  # the API refuses reasoning that leads to nothing
    return Reply(
        spoken("\n\n".join(texts), request),
        tuple(calls.made),
        cut,
        Usage(count(usage, "input_tokens"), count(usage, "output_tokens")),
        tuple(echo),
    )
