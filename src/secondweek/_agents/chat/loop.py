"""Seats a model at an episode, turn by turn."""

from dataclasses import dataclass

from secondweek._agents.chat.constrained import Constrained
from secondweek._agents.chat.model import Message, Model, Reply
from secondweek._agents.chat.opening import open_model
from secondweek._agents.chat.options import ModelOptions
from secondweek._workplace.seat import Agent, Seat, Usage

TURNS_WITHOUT_A_CALL = 4
_CUT = "[Your reply was cut off before its end. Go on, and keep it shorter.]"
_LOST = "[Your reply was cut off or could not be read, and did not arrive. Try again, and keep it shorter.]"
_EMPTY = "[Your reply was empty. Go on with the work.]"


def chat_agent(spec: str, options: ModelOptions, spent: Usage = Usage()) -> Agent:  # noqa: B008
    """One agent for all the threads of a run. `spent` is what a resumed run has already used."""
    model = open_model(spec, options, spent)
    return ChatAgent(Constrained(model) if options.constrained else model, options.last_message_ends)


@dataclass(frozen=True)
class ChatAgent:
    model: Model
    last_message_ends: bool = False

    def __call__(self, seat: Seat) -> None:
        history = [Message("system" if m["role"] == "system" else "user", m["content"]) for m in seat.messages]
        without_a_call = 0
        while not seat.done and without_a_call < TURNS_WITHOUT_A_CALL:
            reply = self.model.reply(history, tools=seat.tools)
            seat.spend(reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost_microdollars)
            history.append(reply.message)
            without_a_call = 0 if reply.calls else without_a_call + 1
            if reply.calls:
                history += _act(seat, reply)
            elif self.last_message_ends and not reply.cut:
                seat.tell(reply.text)
                return
            else:
                history.append(Message("user", _speak(seat, reply)))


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
