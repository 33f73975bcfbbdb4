"""A stand-in model over HTTP, for verifiers, which has none in process. Its CPU time is not counted."""

import json
import socket
import sys

from aiohttp import web

from sides.common import next_call


async def complete(request):
    body = await request.json()
    shown = [message["content"] for message in body["messages"] if message["role"] in ("user", "tool")]
    name, arguments = next_call(body["model"], shown)
    call = {
        "id": f"call{len(shown)}",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}
    return web.json_response({"id": "r", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]})


app = web.Application(client_max_size=2**24)
app.router.add_post("/chat/completions", complete)
web.run_app(app, sock=socket.socket(fileno=int(sys.argv[-1])), print=None)
