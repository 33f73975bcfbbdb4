"""Seats a model at an episode, turn by turn."""

import math
from dataclasses import dataclass, replace

from secondweek._agents.chat.allowance import Allowance
from secondweek._agents.chat.model import Message, Model, Reply
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Stop
from secondweek._workplace.seat import Seat

TURNS_WITHOUT_A_CALL = 4
_CUT = "[Your reply was cut off before its end. Go on, and keep it shorter.]"
_LOST = "[Your reply was cut off or could not be read, and did not arrive. Try again, and keep it shorter.]"
_EMPTY = "[Your reply was empty. Go on with the work.]"
_NEARLY_SPENT = "[Time is nearly up: two more replies at most, the close-out included.]"


@dataclass(frozen=True)
class ChatAgent:
    model: Model
    last_message_ends: bool = False
    episode_tokens: int | None = None

    def __call__(self, seat: Seat) -> None:
        self.work(seat, self.allowance())

    def allowance(self) -> Allowance:
        return Allowance(self.episode_tokens or math.inf)

    def work(self, seat: Seat, allowance: Allowance) -> None:
        history = opening_of(seat)
        without_a_call, warned = 0, False
        # A chat with a customer is mostly talk. The customer ends it, and each reply counts against the budget.
        is_chat = getattr(seat._episode, "is_chat", False)
        while not seat.done and without_a_call < TURNS_WITHOUT_A_CALL:
            if allowance.is_spent:
                if isinstance(seat._episode, Episode):  # a plain question has none
                    seat._episode._end(Stop.BUDGET, f"It used {allowance.used} tokens of {self.episode_tokens}.")
                return
            if not warned and allowance.ends_within(2):
                warned = True
                history[-1] = replace(history[-1], content=f"{history[-1].content}\n{_NEARLY_SPENT}")
            reply = self.model.reply(history, tools=seat.tools)
            allowance.charge(seat, reply)
            history.append(reply.message)
            without_a_call = 0 if reply.calls or (is_chat and reply.text) else without_a_call + 1
            if reply.calls:
                history += _act(seat, reply)
            elif self.last_message_ends and not reply.cut and not is_chat:
                seat.tell(reply.text)
                return
            else:
                history.append(Message("user", _speak(seat, reply)))


def opening_of(seat: Seat) -> list[Message]:
    return [Message("system" if m["role"] == "system" else "user", m["content"]) for m in seat.messages]


def _act(seat: Seat, reply: Reply) -> list[Message]:
    seat.tell(reply.text)  # first: it was written before any of these calls had a result
    results = []
    for position, call in enumerate(reply.calls):
        if seat.done:
            break
        result = seat.call(call.name, call.arguments, same_turn=position > 0)
        # Inside the result, since some servers refuse a user's turn straight after one.
        notice = f"\n{_CUT}" if reply.cut and call is reply.calls[-1] else ""
        results.append(Message("tool", result.text + notice, call.id, result.is_error))
    return results


def _speak(seat: Seat, reply: Reply) -> str:
    if not reply.text:
        return _LOST if reply.cut else _EMPTY
    answer = seat.say(reply.text)
    return f"{answer}\n\n{_CUT}" if reply.cut else answer
