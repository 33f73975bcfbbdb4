"""Puts our episodes and real ones into one plain form, so that only what was said and done can tell them apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from secondweek._export.turns import turns
from secondweek._transcripts.reading import Conversation
from secondweek._transcripts.reading.conversation import parsed
from secondweek._workplace.record import Record, Step
from secondweek._world import keyed

MOST_LINES, LINE_CHARS = 60, 500

Speaker = Literal["user", "agent", "call", "result"]

_MARKUP = re.compile(r"#{3}\w+#{3}|[*`#|\"\u201c\u201d]|^\s*(?:[-\u2022]|\d+[.)])\s", re.MULTILINE)
_ENVELOPE = re.compile(r"^From: .*\n\n|^\[[\w-]+\] ", re.MULTILINE)  # what our engine puts before a person's words
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")
_WORD = re.compile(r"\w+(?:[-./:,]\w+)*")


@dataclass(frozen=True, slots=True)
class Transcript:
    """It has no system prompt: that is the same in every episode of a set, and would give the set away."""

    lines: tuple[tuple[Speaker, str], ...]
    group: str  # shared by transcripts that are not independent

    @property
    def text(self) -> str:
        return "\n".join(f"{speaker}: {words}" for speaker, words in self.lines)

    def said_by(self, *speakers: Speaker) -> list[str]:
        return [words for speaker, words in self.lines if speaker in speakers]


def of_record(record: Record) -> Transcript:
    lines: list[tuple[Speaker, Any]] = [("user", m["content"]) for m in record.messages if m["role"] == "user"]
    for turn in turns(record):
        lines.append(("agent", turn.text))
        for step in turn.calls:
            lines += _of_step(step)
        lines.append(("user", turn.reply or ""))
    return _alike(lines, record.task.pair)


def _of_step(step: Step) -> list[tuple[Speaker, Any]]:
    if step.tool == "finish" and step.status == "ok":  # a real agent has no form, and says its last words
        return [("agent", step.arguments.get("summary"))]
    result = step.result.data
    return [("call", [step.tool, step.arguments]), ("result", parsed(result.get("$text", result)))]


def of_conversation(conversation: Conversation) -> Transcript:
    results = {message.call_id: message.text for message in conversation.messages if message.role == "tool"}
    lines: list[tuple[Speaker, Any]] = []
    for message in conversation.messages:
        if message.role in ("user", "assistant"):
            lines.append(("user" if message.role == "user" else "agent", message.text))
        for call in message.calls:
            lines += [("call", [call.name, call.arguments]), ("result", parsed(results.get(call.id, "")))]
    return _alike(lines, keyed.digest([message.text for message in conversation.messages]))


def _alike(lines: Iterable[tuple[Speaker, Any]], group: str) -> Transcript:
    plain = ((speaker, _plain(" ".join(_leaves(value))[: 4 * LINE_CHARS])[:LINE_CHARS]) for speaker, value in lines)
    return Transcript(tuple((speaker, words) for speaker, words in plain if words)[:MOST_LINES], group)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield f"{name}:"
            yield from _leaves(part)
    elif isinstance(value, list):
        for part in value:
            yield from _leaves(part)
    elif value is not None:
        yield str(value)


def _plain(text: str) -> str:
    text = _EMAIL.sub("EMAIL", _MARKUP.sub("", _ENVELOPE.sub("", text)).replace("\u2019", "'"))
    return " ".join(_WORD.sub(_masked, text).split())


def _masked(found: re.Match[str]) -> str:
    """The shape of an id, a date or an amount is formatting too."""
    word = found[0]
    if not any(mark.isdigit() for mark in word):
        return word
    return "ID" if any(mark.isalpha() for mark in word) else "NUMBER"
