"""Puts a plain question to any agent: a seat with no tools, which ends at the first thing said."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from secondweek._agents import chat
from secondweek._agents.rollout import resolve
from secondweek._errors import ContextFull, SecondweekError
from secondweek._runs import Settings
from secondweek._workplace.record import Result
from secondweek._workplace.seat import Seat, Usage

Messages = Sequence[dict[str, str]]
Ask = Callable[[Messages], str]


class _QuestionSeat(Seat):
    def __init__(self, messages: Messages) -> None:
        self._episode = None  # type: ignore[assignment]
        self.usage = Usage()
        self._messages = messages
        self.answer: str | None = None

    @property
    def messages(self) -> list[dict[str, str]]:
        return [dict(message) for message in self._messages]

    @property
    def tools(self) -> list[dict[str, Any]]:
        return []

    @property
    def done(self) -> bool:
        return self.answer is not None

    def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        """An agent that has learned to call a tool whatever it is asked has not answered."""
        self.answer = self.answer or ""
        return Result('{"error": {"code": "closed", "message": "There are no tools here."}}', True)

    def say(self, text: str) -> str:
        self.tell(text)
        return "Thank you."

    def tell(self, text: str) -> None:
        self.answer = self.answer or text


def asker(wanted: Settings) -> Ask:
    # A swarm has nothing to investigate here, so the model that acts for it answers.
    spec = chat.model_of(wanted.agent) if chat.is_model(wanted.agent) else wanted.agent
    agent = resolve(spec, wanted.model, playbook=wanted.playbook)
    if isinstance(agent, str):
        raise SecondweekError(f"{spec} is a script for one environment, and answers no questions. Leave --suite out.")

    def ask(messages: Messages) -> str:
        seat = _QuestionSeat(messages)
        try:
            if isinstance(returned := agent(seat), Coroutine):
                asyncio.run(returned)
        except (ContextFull, chat.ModelFault):
            pass
        except SecondweekError:
            raise
        except Exception as crash:
            raise SecondweekError(
                f"The agent raised {crash!r} on a question. It gets no tools, and answers with seat.tell(text)."
            ) from crash
        return seat.answer or ""

    return ask
