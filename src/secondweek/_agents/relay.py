"""A seat that opens with other messages, and passes everything else on."""

from collections.abc import Sequence
from typing import Any

from secondweek._workplace.record import Result
from secondweek._workplace.seat import Seat


class Relay(Seat):
    def __init__(self, seat: Seat, messages: Sequence[dict[str, str]]) -> None:
        super().__init__(seat._episode)
        self._seat, self._messages = seat, messages
        self.usage = seat.usage

    @property
    def messages(self) -> list[dict[str, str]]:
        return [dict(message) for message in self._messages]

    @property
    def tools(self) -> list[dict[str, Any]]:
        return self._seat.tools

    @property
    def done(self) -> bool:
        return self._seat.done

    def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        return self._seat.call(name, arguments, same_turn=same_turn)

    def say(self, text: str) -> str:
        return self._seat.say(text)

    def tell(self, text: str) -> None:
        self._seat.tell(text)

    def spend(self, input_tokens: int = 0, output_tokens: int = 0, cost_microdollars: int = 0) -> None:
        super().spend(input_tokens, output_tokens, cost_microdollars)
        self._seat.spend(input_tokens, output_tokens, cost_microdollars)
