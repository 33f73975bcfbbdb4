"""A scripted stand-in for a provider, on loopback. The real SDKs talk to it."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from secondweek._agents.chat import ModelOptions, chat_agent
from secondweek._workplace.seat import Usage

APIS = ["chat", "responses", "anthropic"]
FINISH = ("finish", {"status": "failed"})
WAIT = ("wait", {"minutes": 1})


@dataclass
class Says:
    """A reply, which is written out in the format of whichever API was asked."""

    text: str = ""
    calls: list = field(default_factory=list)
    thought: str = ""
    cut: bool = False
    id: str | None = None


@dataclass
class Raw:
    status: int
    body: object = "error"
    headers: dict = field(default_factory=dict)


HANG, DROP = object(), object()
DONE = Says(calls=[FINISH])


def error(status, message, headers=(), **more):
    return Raw(status, {"error": {"message": message, **more}}, dict(headers))


def is_control(body):
    return "Reply with the word ok." in json.dumps(body)


class StandIn(ThreadingHTTPServer):
    """Plays `script` in order, and then repeats its last entry. An entry may be a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.headers = [], [], []
        self.lock, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def target(self, api, **options):
        if api == "anthropic":
            return "anthropic:m", ModelOptions(base_url=self.url, **options)
        return "openai:m", ModelOptions(base_url=f"{self.url}/v1", api=api, **options)

    def agent(self, api, *script, spent=Usage(), **options):  # noqa: B008
        self.script = list(script)
        return chat_agent(*self.target(api, **options), spent)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            number = len(server.requests)
            server.requests.append(body)
            server.headers.append({name.lower(): value for name, value in self.headers.items()})
        entry = server.script[min(number, len(server.script) - 1)]
        entry = entry(body) if callable(entry) else entry
        if entry is HANG:
            server.closing.wait(30)
        if entry in (HANG, DROP):
            return
        if isinstance(entry, Says):
            calls = [(entry.id or f"id_{number}_{n}", *call) for n, call in enumerate(entry.calls)]
            entry = Raw(200, _FORMATS[self.path](entry, calls))
        data = (entry.body if isinstance(entry.body, str) else json.dumps(entry.body)).encode()
        self.send_response(entry.status)
        for name, value in {"content-type": "application/json", **entry.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat(says, calls):
    message = {
        "role": "assistant",
        "content": says.text or None,
        "reasoning_content": says.thought,
        "tool_calls": [
            {"id": id, "type": "function", "function": {"name": name, "arguments": _text(arguments)}}
            for id, name, arguments in calls
        ],
    }
    return {
        "choices": [{"message": message, "finish_reason": "length" if says.cut else "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }


def _responses(says, calls):
    output = []
    if says.thought:
        summary = [{"type": "summary_text", "text": says.thought}]
        output.append({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"})
    if says.text:
        content = [{"type": "output_text", "text": says.text}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    output += [
        {"type": "function_call", "call_id": id, "name": name, "arguments": _text(arguments)}
        for id, name, arguments in calls
    ]
    return {
        "status": "incomplete" if says.cut else "completed",
        "error": None,
        "output": output,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _anthropic(says, calls):
    content = [{"type": "thinking", "thinking": says.thought, "signature": "sealed"}] if says.thought else []
    content += [{"type": "text", "text": says.text}] if says.text else []
    content += [{"type": "tool_use", "id": id, "name": name, "input": input} for id, name, input in calls]
    return {
        "content": content,
        "stop_reason": "max_tokens" if says.cut else "end_turn",
        "usage": {"input_tokens": 30, "cache_read_input_tokens": 70, "output_tokens": 10},
    }


_FORMATS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _anthropic}


def exchanges(body):
    """The calls (id, name, arguments) and the results (id, text) in a request, whatever its API."""
    calls, results = [], []
    for turn in body.get("messages") or body["input"]:
        for call in turn.get("tool_calls", ()):
            calls.append((call["id"], call["function"]["name"], json.loads(call["function"]["arguments"])))
        if turn.get("role") == "tool":
            results.append((turn["tool_call_id"], turn["content"]))
        for item in turn["content"] if isinstance(turn.get("content"), list) else [turn]:
            match item.get("type"):
                case "function_call":
                    calls.append((item["call_id"], item["name"], json.loads(item["arguments"])))
                case "function_call_output":
                    results.append((item["call_id"], item["output"]))
                case "tool_use":
                    calls.append((item["id"], item["name"], item["input"]))
                case "tool_result":
                    results.append((item["tool_use_id"], item["content"]))
    return calls, results


def last_turn(body):
    return json.dumps((body.get("messages") or body["input"])[-1])
