"""One episode as one growing sequence of token ids."""

from collections.abc import Callable, Sequence

from secondweek._agents.chat.meter import Meter
from secondweek._agents.chat.model import Call, Json, Message, Reply
from secondweek._agents.local.dialects import Dialect
from secondweek._errors import ContextFull
from secondweek._workplace.seat import Usage

# From a prompt and the most tokens that may be added to it, to those that were.
Writer = Callable[[list[int], int], list[int]]


class Conversation:
    """A chat `Model` for a single episode. `own` is 1 for each token that the model wrote, and 0 for the rest.

    room: the most tokens that may follow the opening prompt, results included.
    """

    def __init__(
        self,
        dialect: Dialect,
        write: Writer,
        *,
        context: int,
        reply_tokens: int,
        room: int | None = None,
        meter: Meter | None = None,
    ) -> None:
        self.ids: list[int] = []
        self.own: list[int] = []
        self._dialect, self._write, self._meter = dialect, write, meter
        self._context, self._reply_tokens, self._room = context, reply_tokens, room
        self._messages_read = 0
        self._wrote: list[int] = []
        self._calls: tuple[Call, ...] = ()

    def reply(self, messages: Sequence[Message], *, tools: Sequence[Json] = (), schema: Json | None = None) -> Reply:
        if self.ids:
            added = self._dialect.after(self._wrote, self._calls, messages[self._messages_read :])
        else:
            added = self._dialect.opening(messages, tools)
            self._context = min(self._context, len(added) + (self._room or self._context))
        prompt = self.ids + added
        if len(prompt) >= self._context:
            raise ContextFull(f"The episode has {len(prompt)} tokens, and there is room for {self._context}.")
        if self._meter:
            self._meter.check()
        self._wrote = self._write(prompt, min(self._reply_tokens, self._context - len(prompt)))
        self.ids = prompt + self._wrote
        self.own += [0] * len(added) + [1] * len(self._wrote)
        self._messages_read = len(messages) + 1
        # Half a reply is not acted on: it may be half a call, or reasoning that was never closed.
        is_cut = self._wrote[-1] not in self._dialect.stops
        text, self._calls = ("", ()) if is_cut else self._dialect.read(self._wrote, prompt, tools)
        reply = Reply(text, self._calls, is_cut, Usage(len(prompt), len(self._wrote)))
        return self._meter.charge({}, reply) if self._meter else reply
