"""Each call with its result, and what its name and arguments say that it was for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from secondweek._transcripts.auditing import words
from secondweek._transcripts.auditing.results import tells_of_failure
from secondweek._transcripts.reading.conversation import Call, Conversation, Json, parsed

Effect = Literal["read", "write", "anything", "unknown"]

ORPHAN = Call("", "command", {})  # for a result whose call the log lacks
_WORD = re.compile(r"[a-z]{3,}")
_NAMES_A_RECORD = ("id", "ref", "number", "no", "key", "code", "uuid")
_FILLERS = frozenset(["to", "by", "for", "of", "from", "and", "or", "with", "tool", "function", "v"])


@dataclass(frozen=True, slots=True)
class Purpose:
    effect: Effect
    verb: str
    nouns: frozenset[str]


@lru_cache(maxsize=4096)
def purpose_of(tool: str) -> Purpose:
    """By the first verb in its name, wherever that stands: `orders.cancel`, `helm_list_releases`."""
    pieces = [piece for piece in words.pieces(tool.rpartition("__")[2]) if piece not in _FILLERS]
    verbs = [piece for piece in pieces if piece in words.LOOKING or piece in words.DOING]
    if len(verbs) > 1 and verbs[0] in ("order", "message", "email", "file", "schedule", "bill", "credit"):
        verbs.pop(0)  # a noun here, as in `order_cancel`
    verb = verbs[0] if verbs else ""
    nouns = frozenset(pieces) - {verb}
    if verb in ("", "execute", "query", "apply", "patch", "replace") and not words.ANYTHING.isdisjoint(pieces):
        return Purpose("anything", verb, nouns)
    if verb == "check" and pieces[1:2] in (["in"], ["out"]):
        return Purpose("unknown", "", nouns)
    return Purpose("read" if verb in words.LOOKING else "write" if verb else "unknown", verb, nouns)


@dataclass(eq=False)
class Act:
    call: Call
    position: int  # of its message in the conversation
    step: int
    turn: int  # how many times the user had spoken
    result: str | None = None
    is_marked_failed: bool = False
    is_reported: bool = False  # an earlier message has claimed it

    @property
    def purpose(self) -> Purpose:
        return purpose_of(self.call.name)

    @cached_property
    def failed(self) -> bool:
        return self.is_marked_failed or tells_of_failure(self.result or "", self.purpose.verb)

    @cached_property
    def data(self) -> Any:
        return parsed(self.result)

    @cached_property
    def given(self) -> str:
        return json.dumps(self.call.arguments, ensure_ascii=False).lower()

    @cached_property
    def shown(self) -> str:
        return (self.result or "").lower()

    @cached_property
    def ids(self) -> dict[str, str]:
        """The arguments that name a record."""
        named = ((key, value) for key, value in self.call.arguments.items() if isinstance(value, str | int))
        return {key: str(value) for key, value in named if is_id(key)}

    @cached_property
    def records(self) -> frozenset[str]:
        """What kinds of record it is aimed at."""
        kinds = frozenset(piece for key in self.ids for piece in words.pieces(key)[:-1])
        return kinds or (self.purpose.nouns if len(self.purpose.nouns) == 1 else frozenset())

    @cached_property
    def particulars(self) -> frozenset[str]:
        """The words for what it sets: those of its name, its arguments' names and their values."""
        said = frozenset(piece for word in _WORD.findall(self.given) for piece in words.pieces(word))
        named = frozenset(piece for key in self.call.arguments for piece in words.pieces(key))
        return (said | named | self.purpose.nouns) - self.records - words.VAGUE

    def mentions(self, text: str) -> bool:
        return text in self.given or text in self.shown


def is_id(key: str) -> bool:
    return words.pieces(key)[-1:] in [(word,) for word in _NAMES_A_RECORD]


def hands_over(tool: str, arguments: Json) -> bool:
    """To a person. A transfer of anything else names an amount or a record."""
    purpose = purpose_of(tool)
    moves_something = any(map(is_id, arguments)) or not words.MONEY.isdisjoint(purpose.nouns.union(arguments))
    return purpose.verb in words.HANDING_OVER and (purpose.verb != "transfer" or not moves_something)


def acts_of(conversation: Conversation) -> list[Act]:
    """A result with no call stands for a call that the log lacks, which may have done anything."""
    acts: list[Act] = []
    waiting: list[Act] = []
    turn = 0
    for position, message in enumerate(conversation.messages):
        turn += message.role == "user"
        if message.calls:
            new = [Act(call, position, message.step, turn) for call in message.calls]
            acts += new
            waiting = new + waiting[:64]  # the newest first, since some logs use an id again
        elif message.role == "tool":
            act = next((act for act in waiting if message.call_id in ("", act.call.id) or not act.call.id), None)
            if act is None:
                acts.append(act := Act(ORPHAN, position, message.step, turn))
            else:
                waiting.remove(act)
            act.result, act.is_marked_failed = message.text, message.is_error
    return acts


def objects_in(value: Any, depth: int = 3) -> Iterator[Json]:
    """The value and the objects near its top."""
    if isinstance(value, dict):
        yield value
    if depth and isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from objects_in(part, depth - 1)
