"""Anthropic's Messages API."""

from secondweek._agents.chat.model import Json, Message, Reply
from secondweek._agents.chat.wires import Request
from secondweek._agents.chat.wires.cleaning import NOTHING, Calls, count, spoken, text_of
from secondweek._workplace.seat import Usage

PATH = "/v1/messages"
_MAX_TOKENS = 16_000  # the API has no default
_THINKING = ("thinking", "redacted_thinking")
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def encode(request: Request) -> Json:
    turns: list[Json] = []
    for message in request.messages:
        if message.role != "system":
            role = "assistant" if message.role == "assistant" else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += _blocks(message)
    if turns:
        # Each request repeats the one before, so most of it is then read from the provider's cache.
        blocks = turns[-1]["content"]
        blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
    tools = [
        {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
        for tool in request.tools
    ]
    return {
        "model": request.model,
        "system": "\n\n".join(m.content for m in request.messages if m.role == "system") or None,
        "messages": turns,
        "tools": tools or None,
        "output_config": request.schema and {"format": {"type": "json_schema", "schema": request.schema}},
        "max_tokens": request.options.max_tokens or _MAX_TOKENS,
        "temperature": request.options.temperature,
    }


def _blocks(message: Message) -> list[Json]:
    if message.role == "tool":
        result = {"tool_use_id": message.call_id, "content": message.content, "is_error": message.is_error}
        return [{"type": "tool_result", **result}]
    return list(message.echo) or [{"type": "text", "text": message.content or NOTHING}]


def decode(answer: Json, request: Request) -> Reply:
    blocks = answer["content"]
    cut = answer.get("stop_reason") in ("max_tokens", "model_context_window_exceeded", "refusal")
    calls, texts = Calls(request), []
    echo: list[Json] = []
    for block in blocks:
        if block["type"] in _THINKING:
            echo.append(block)
        elif block["type"] == "tool_use":
            id, name, arguments = calls.add(
                block.get("id"), block.get("name"), block.get("input"), cut and block is blocks[-1]
            )
            echo.append({"type": "tool_use", "id": id, "name": name, "input": arguments})
        elif block["type"] == "text" and (text := text_of(block["text"])).strip():
            texts.append(text)
            echo.append({"type": "text", "text": text})
    while echo and echo[-1]["type"] in _THINKING:
        echo.pop()  # the API refuses a turn that ends in thinking
    usage = answer.get("usage")
    return Reply(
        spoken("\n\n".join(texts), request),
        tuple(calls.made),
        cut,
        Usage(count(usage, *_INPUT), count(usage, "output_tokens")),
        tuple(echo),
    )
