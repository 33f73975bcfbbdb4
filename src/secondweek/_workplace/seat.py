"""The agent's side of an episode: everything that it may see and do, and no more."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Result


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost_microdollars: int = 0


class Seat:
    """An episode without its task or record. The methods are those of `Episode`."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.usage = Usage()

    @property
    def messages(self) -> list[dict[str, str]]:
        return self._episode.messages

    @property
    def tools(self) -> list[dict[str, Any]]:
        return self._episode.tools

    @property
    def done(self) -> bool:
        return self._episode.done

    def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        return self._episode.call(name, arguments, same_turn=same_turn)

    def say(self, text: str) -> str:
        return self._episode.say(text)

    def tell(self, text: str) -> None:
        self._episode.tell(text)

    def spend(self, input_tokens: int = 0, output_tokens: int = 0, cost_microdollars: int = 0) -> None:
        """Count what a model used. It is stored beside the record and plays no part in the reward."""
        self.usage = Usage(
            self.usage.input_tokens + input_tokens,
            self.usage.output_tokens + output_tokens,
            self.usage.cost_microdollars + cost_microdollars,
        )


Agent = Callable[[Seat], object]
