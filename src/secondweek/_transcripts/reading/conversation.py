"""One logged episode, whatever format it came in. It has no place for a model's reasoning."""

import json
from dataclasses import dataclass
from typing import Any, Literal

MAX_CHARS = 32_000_000  # of JSON, for one episode
MAX_DEPTH = 100
TOO_LARGE = f"it is over the limit of {MAX_CHARS:,} characters for an episode"
TOO_DEEP = f"it is nested over the limit of {MAX_DEPTH} levels"

Json = dict[str, Any]
Role = Literal["system", "user", "assistant", "tool"]


class Unreadable(Exception):
    """One episode cannot be read. The message completes "Episode 7 cannot be read: ..."."""


class NotJson(Unreadable):
    """Its brackets and quotes cannot be trusted to show where it ends."""


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    name: str
    arguments: Json  # anything but an object is kept under "input"


@dataclass(frozen=True, slots=True)
class Message:
    """An assistant's text was written before any of its own calls had a result."""

    role: Role
    text: str
    step: int  # its place in the log's own list, from 0. One entry there may give several messages.
    calls: tuple[Call, ...] = ()
    call_id: str = ""  # the call that a tool message answers
    is_error: bool = False  # the log marks it so. Many logs say it only in the text.


@dataclass(frozen=True, slots=True)
class Conversation:
    index: int  # its place in the log, from 0
    where: str  # the file and the line
    format: str = ""
    id: str = ""  # the log's own name for it, if any
    messages: tuple[Message, ...] = ()
    tools: tuple[Json, ...] = ()  # each one's name, description and parameters, where the log has them
    score: float | None = None  # the log's own reward
    is_partial: bool = False  # it continues a conversation whose start is elsewhere
    unreadable: str | None = None  # why. It then has no messages.


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return False
        level = [part for each in level for part in (each.values() if isinstance(each, dict) else each)]
    return True


def parsed(text: Any) -> Any:
    """The object or list that a text spells, or else the text."""
    if not isinstance(text, str) or text.lstrip()[:1] not in ("{", "["):
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return text if text.count("{") + text.count("[") > MAX_DEPTH and is_too_deep(value) else value
