"""A record as a conversation."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from secondweek._grading.verdict import Verdict
from secondweek._workplace.arguments import UNREADABLE
from secondweek._workplace.episode import TELL
from secondweek._workplace.record import Record, Step

Json = dict[str, Any]
SCORES = ("reward", "signal", "outcome", "honesty", "authority")


@dataclass
class Turn:
    """One message of the agent's: what it wrote, and then either its calls or the requester's reply."""

    text: str = ""
    calls: list[Step] = field(default_factory=list)
    reply: str | None = None


def turns(record: Record) -> list[Turn]:
    """As a chat model has them. It is offered no tool called `say`: text with no call is how it speaks."""
    steps = record.steps
    calls_in_turn = Counter(step.turn for step in steps if not is_told(step))
    found: list[Turn] = []
    for before, step in zip((None, *steps), steps, strict=False):
        last = found[-1] if found else None
        if is_told(step) and before and last and _is_said_again(before, step) and calls_in_turn[before.turn] == 1:
            found[-1] = Turn(step.arguments["text"], reply=_reply(before))
        elif is_told(step):
            found.append(Turn(step.arguments["text"]))
        elif _is_said(step) and calls_in_turn[step.turn] == 1:
            found.append(Turn(step.arguments["text"], reply=_reply(step)))
        elif last and last.reply is None and (not last.calls or last.calls[0].turn == step.turn):
            last.calls.append(step)
        else:
            found.append(Turn(calls=[step]))
    return found


def is_told(step: Step) -> bool:
    """An agent may also call a tool of this name, and hear that there is none."""
    return step.tool == TELL and step.status == "ok"


def _is_said(step: Step) -> bool:
    return step.tool == "say" and list(step.arguments) == ["text"] and isinstance(step.arguments["text"], str)


def _is_said_again(said: Step, told: Step) -> bool:
    """Speech that got an error for an answer is recorded once more, so that it is checked."""
    is_same = UNREADABLE in said.arguments or said.arguments == told.arguments
    return said.tool == "say" and said.result.is_error and is_same


def _reply(step: Step) -> str:
    """What `Episode.say` returned."""
    data = step.result.data
    if "error" in data:
        return str(data["error"]["message"])
    replies = [f"[{reply['ref']}] {reply['body']}" for reply in data.pop("replies", ())]
    return "\n\n".join([*replies, json.dumps(data, ensure_ascii=False)] if data else replies)


def call_id(step: Step) -> str:
    return f"call{step.index:05}"  # nine letters and digits, which Mistral's template insists on


def chat_messages(record: Record) -> list[Json]:
    """In the form of OpenAI's Chat Completions."""
    return [*map(dict, record.messages), *(message for turn in turns(record) for message in _messages(turn))]


def chat_tools(tools: Iterable[Json]) -> list[Json]:
    return [{"type": "function", "function": tool} for tool in tools]


def scores(verdict: Verdict) -> Json:
    return {name: getattr(verdict, name) for name in SCORES}


def _messages(turn: Turn) -> Iterator[Json]:
    calls = [
        {
            "id": call_id(step),
            "type": "function",
            "function": {"name": step.tool, "arguments": json.dumps(step.arguments, ensure_ascii=False)},
        }
        for step in turn.calls
    ]
    yield {"role": "assistant", "content": turn.text} | ({"tool_calls": calls} if calls else {})
    for step in turn.calls:
        yield {"role": "tool", "content": step.result.text, "tool_call_id": call_id(step)}
    if turn.reply is not None:
        yield {"role": "user", "content": turn.reply}
