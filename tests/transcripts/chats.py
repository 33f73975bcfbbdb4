"""Short conversations, written as a list of turns."""

import json


def user(text):
    return [{"role": "user", "content": text}]


def agent(text):
    return [{"role": "assistant", "content": text}]


def call(name, result="ok", /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": result if isinstance(result, str) else json.dumps(result)},
    ]


def chat(*turns, tools=()):
    offered = [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in tools]
    return {"messages": [message for turn in turns for message in turn], "tools": offered}
