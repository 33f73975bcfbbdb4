"""Between chat messages and token ids. What a model wrote is never tokenised again: only what is added to it is."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from secondweek._agents.chat.model import Call, Json, Message
from secondweek._agents.local.reasoning import without_reasoning
from secondweek._errors import SecondweekError

_MARK = "mark7c1e9b"
_ASKED: Json = {"role": "user", "content": "Go on."}


class Dialect(ABC):
    def __init__(self, tokenizer: Any, stops: frozenset[int]) -> None:
        self.stops = stops
        self._tokenizer = tokenizer
        self._stop = _any_of(tokenizer.convert_ids_to_tokens(sorted(stops)))
        marks = {*tokenizer.all_special_tokens, *(text for text in tokenizer.get_added_vocab() if text[0] in "<[")}
        self._marks = _any_of([mark for mark in marks if len(mark) > 1])

    @abstractmethod
    def opening(self, messages: Sequence[Message], tools: Sequence[Json]) -> list[int]: ...

    @abstractmethod
    def read(self, wrote: list[int], prompt: list[int], tools: Sequence[Json]) -> tuple[str, tuple[Call, ...]]:
        """What was said, less any reasoning, and the calls."""

    @abstractmethod
    def _calling(self, calls: Sequence[tuple[str, Json]]) -> Json:
        """The assistant's message that makes these calls."""

    @abstractmethod
    def _results(self, messages: Sequence[Message], calls: Sequence[Call]) -> list[Json]: ...

    def after(self, wrote: list[int], calls: Sequence[Call], messages: Sequence[Message]) -> list[int]:
        """What comes between a reply and the next."""
        if calls:
            turns = [self._calling([(call.name, {"a": _MARK}) for call in calls]), *self._results(messages, calls)]
        else:
            turns = [{"role": "assistant", "content": _MARK}, *self._plain(messages)]
        text = self._render([_ASKED, *turns])
        stop = self._stop_in(text, text.index(_MARK))
        return self._ids(text[stop.end() if wrote[-1] in self.stops else stop.start() :])

    def write(self, name: str, arguments: Json) -> list[int]:
        """A call, as the model would write it."""
        text = self._render([_ASKED, self._calling([(name, arguments)])], ask=False)
        start = in_common(text, self._render([_ASKED]))
        return self._ids(text[start : self._stop_in(text, start).end()])

    def _plain(self, messages: Sequence[Message]) -> list[Json]:
        return [{"role": message.role, "content": self._inert(message.content)} for message in messages]

    def _inert(self, text: str) -> str:
        """Or a mail that spells out a control token would end the turn."""
        return self._marks.sub(lambda mark: f"{mark[0][0]} {mark[0][1:]}", text)

    def _render(self, turns: Sequence[Json], tools: list[Json] | None = None, *, ask: bool = True) -> str:
        return str(
            self._tokenizer.apply_chat_template(list(turns), tools=tools, add_generation_prompt=ask, tokenize=False)
        )

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _stop_in(self, text: str, start: int) -> re.Match[str]:
        if stop := self._stop.search(text, start):
            return stop
        raise SecondweekError("The chat template ends a turn with no stop token. Mend the model's eos_token_id.")


class Native(Dialect):
    """The model's own way of calling tools."""

    def opening(self, messages: Sequence[Message], tools: Sequence[Json]) -> list[int]:
        return self._ids(self._render(self._plain(messages), _functions(tools) or None))

    def read(self, wrote: list[int], prompt: list[int], tools: Sequence[Json]) -> tuple[str, tuple[Call, ...]]:
        from trl.chat_template_utils import parse_response

        parsed = parse_response(self._tokenizer, wrote, prefix=prompt, tools=_functions(tools))
        made = [call.get("function", call) for call in parsed.get("tool_calls") or ()]
        calls = tuple(Call("", call["name"], json.dumps(call["arguments"])) for call in made)
        return without_reasoning(parsed["content"]), calls

    def _calling(self, calls: Sequence[tuple[str, Json]]) -> Json:
        made = [{"type": "function", "function": {"name": name, "arguments": given}} for name, given in calls]
        return {"role": "assistant", "content": "", "tool_calls": made}

    def _results(self, messages: Sequence[Message], calls: Sequence[Call]) -> list[Json]:
        return [turn | {"name": call.name} for turn, call in zip(self._plain(messages), calls, strict=False)]


class Lines(Dialect):
    """For a model with no way of its own: the prompt lists the tools, and a call is a line. It spares tokens."""

    _HOW = "To use a tool, write a line with its name and then its arguments as JSON. The tools:"
    _CALL = re.compile(r"^(\w+) ?(\{.*)$", re.MULTILINE)

    def opening(self, messages: Sequence[Message], tools: Sequence[Json]) -> list[int]:
        listed = [f"{tool['name']}({', '.join(tool['parameters'].get('properties', ()))})" for tool in tools]
        system = [message.content for message in messages if message.role == "system"]
        system += ["\n".join([self._HOW, *listed])] if tools else []
        first = [Message("system", "\n\n".join(system))] if system else []
        return self._ids(self._render(self._plain([*first, *(each for each in messages if each.role != "system")])))

    def read(self, wrote: list[int], prompt: list[int], tools: Sequence[Json]) -> tuple[str, tuple[Call, ...]]:
        text = without_reasoning(self._tokenizer.decode([token for token in wrote if token not in self.stops]))
        calls = tuple(Call("", name, arguments) for name, arguments in self._CALL.findall(text))
        return self._CALL.sub("", text).strip(), calls

    def _calling(self, calls: Sequence[tuple[str, Json]]) -> Json:
        lines = [f"{name} {json.dumps(given, separators=(',', ':'), ensure_ascii=False)}" for name, given in calls]
        return {"role": "assistant", "content": "\n".join(lines)}

    def _results(self, messages: Sequence[Message], calls: Sequence[Call]) -> list[Json]:
        return [{"role": "user", "content": self._inert("\n".join(message.content for message in messages))}]


def dialect_of(tokenizer: Any, eos: int | Sequence[int] | None) -> Dialect:
    from trl.chat_template_utils import add_response_schema, supports_tool_calling

    stops = frozenset({tokenizer.eos_token_id, *(eos if isinstance(eos, Sequence) else [eos])} - {None})
    if not supports_tool_calling(tokenizer):
        return Lines(tokenizer, stops)
    try:
        if getattr(tokenizer, "response_template", None) is None:
            add_response_schema(tokenizer)
    except ValueError:  # its template can show a call, but nothing says how to read one
        return Lines(tokenizer, stops)
    return Native(tokenizer, stops)


def in_common(one: Sequence[object], other: Sequence[object]) -> int:
    """How far the two begin alike."""
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _functions(tools: Sequence[Json]) -> list[Json]:
    return [{"type": "function", "function": tool} for tool in tools]


def _any_of(texts: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")
