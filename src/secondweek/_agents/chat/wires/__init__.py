"""Each provider's request and reply formats, as pure functions. A module here is a `Wire`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from secondweek._agents.chat.model import Json, Message, Reply
from secondweek._agents.chat.options import ModelOptions


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    options: ModelOptions
    messages: Sequence[Message]
    tools: Sequence[Json]
    schema: Json | None


class Wire(Protocol):
    PATH: str

    def encode(self, request: Request) -> Json: ...

    def decode(self, answer: Json, request: Request) -> Reply:
        """Raises one of `MISSHAPEN` if the answer is not in this format."""


MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
