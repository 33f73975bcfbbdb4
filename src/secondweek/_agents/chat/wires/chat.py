"""OpenAI's Chat Completions, as also served by vLLM, llama.cpp, Ollama and others."""

import json
from urllib.parse import urlsplit

from secondweek._agents.chat.model import Json, Message, Reply
from secondweek._agents.chat.wires import Request
from secondweek._agents.chat.wires.cleaning import NOTHING, Calls, count, ends_reasoning, spoken, text_of
from secondweek._workplace.seat import Usage

PATH = "/chat/completions"
_REASONING = ("reasoning_content", "reasoning", "reasoning_details")


def encode(request: Request) -> Json:
    options = request.options
    # OpenAI's reasoning models refuse the old name, and some other servers ignore the new one.
    host = urlsplit(options.base_url or "https://api.openai.com").hostname or ""
    limit = "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"
    return {
        "model": request.model,
        "messages": [_turn(message) for message in request.messages],
        "tools": [{"type": "function", "function": tool} for tool in request.tools] or None,
        "response_format": request.schema
        and {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}},
        limit: options.max_tokens,
        "temperature": options.temperature,
    }


def _turn(message: Message) -> Json:
    if message.echo:
        return message.echo[0]
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
    return {"role": message.role, "content": message.content or NOTHING}


def decode(answer: Json, request: Request) -> Reply:
    choice = answer["choices"][0]
    message = choice.get("message") or {}
    cut = choice.get("finish_reason") in ("length", "content_filter", "error")
    written = text_of(message.get("content") or message.get("refusal"))
    reasoning = {key: message[key] for key in _REASONING if message.get(key)}
    calls, echoed = Calls(request), []
    came = message.get("tool_calls") or []
    for call in came:
        function = call.get("function") or {}
        id, name, arguments = calls.add(
            call.get("id"), function.get("name"), function.get("arguments"), cut and call is came[-1]
        )
        signature = {key: call[key] for key in ("extra_content",) if key in call}  # Gemini wants it back
        function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
        echoed.append({"id": id, "type": "function", "function": function, **signature})
    echo: Json = {"role": "assistant", "content": written if echoed or written.strip() else NOTHING}
    if echoed:
        echo |= {"tool_calls": echoed, **reasoning}
    # Where the template writes the opening tag, reasoning that is cut short looks just like speech.
    may_be_reasoning = cut and not (echoed or reasoning or ends_reasoning(written))
    usage = answer.get("usage")
    return Reply(
        "" if may_be_reasoning else spoken(written, request),
        tuple(calls.made),
        cut,
        Usage(count(usage, "prompt_tokens"), count(usage, "completion_tokens")),
        (echo,),
    )
