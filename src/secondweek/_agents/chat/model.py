"""What every chat model looks like from the outside, whoever serves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from secondweek._workplace.seat import Usage

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    call_id: str = ""  # the call that a tool message answers
    is_error: bool = False
    echo: tuple[Json, ...] = ()  # a reply in its provider's own form, reasoning included, safe to send back


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    name: str
    arguments: str  # as the model wrote them, so perhaps not JSON


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""  # with no reasoning in it
    calls: tuple[Call, ...] = ()
    cut: bool = False  # it stopped at a token limit or a filter, or the server could not read it
    usage: Usage = Usage()  # noqa: RUF009
    echo: tuple[Json, ...] = ()

    @property
    def message(self) -> Message:
        """The reply as a turn of the conversation."""
        return Message("assistant", self.text, echo=self.echo)


class ModelFault(Exception):
    """A working endpoint would not go on with what the model wrote. The episode ends, and is graded."""


class Model(Protocol):
    def reply(self, messages: Sequence[Message], *, tools: Sequence[Json] = (), schema: Json | None = None) -> Reply:
        """The next turn: with calls to `tools`, as JSON text under `schema`, or as plain text.

        Thread-safe. Raises `ContextFull`, `ModelFault`, `Unavailable` or `Halt`.
        """
