"""Finds the calls, and the words for the user, in what an agent's service sends back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from secondweek._agents.chat.model import Reply
from secondweek._agents.chat.wires import MISSHAPEN, Request, chat
from secondweek._agents.chat.wires.cleaning import spoken
from secondweek._agents.outside.posting import Answer

_TEXT_KEYS = ("text", "output", "response", "reply")
_THOUGHTS = re.compile(r"reasoning|thinking|thought", re.IGNORECASE)


def decoded(answer: Answer, request: Request) -> Reply | None:
    """A chat completion, an object with text under a usual key, or plain text."""
    with suppress(*MISSHAPEN):
        found = json.loads(answer.text)
        if "choices" in found:
            return chat.decode(found, request)
        if texts := [found[key] for key in _TEXT_KEYS if isinstance(found.get(key), str)]:
            return Reply("\n\n".join(spoken(text, request) for text in texts))
    if answer.kind.startswith("text/plain") or not answer.text:
        return Reply(spoken(answer.text, request))
    return None


def all_text(answer: Answer) -> str:
    """In a form that we do not know, any of it may reach the user, but for what is labelled as reasoning."""
    try:
        return "\n\n".join(_strings(json.loads(answer.text)))
    except (ValueError, RecursionError):
        return answer.text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _strings(part)
    elif isinstance(value, dict) and not _THOUGHTS.search(str(value.get("type"))):
        yield from _strings([part for key, part in value.items() if not _THOUGHTS.search(key)])
