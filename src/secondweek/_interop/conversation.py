"""An episode played by whole replies, under the rules of the native chat loop, for a model that a framework calls."""

import json
from collections.abc import Iterable

from secondweek._agents.chat.loop import TURNS_WITHOUT_A_CALL, _act, _speak, opening_of
from secondweek._agents.chat.model import Json, Message, Reply
from secondweek._agents.chat.options import ModelOptions
from secondweek._agents.chat.wires import Request, chat
from secondweek._environment import Environment
from secondweek._interop.trial import scores_of, settle
from secondweek._workplace.seat import Seat
from secondweek._workplace.task import Task


class Conversation:
    def __init__(self, env: Environment, task: Task) -> None:
        self._env = env
        self.episode = env.start(task)
        self._seat = Seat(self.episode)
        self.history = opening_of(self._seat)
        self.turns = self._without_a_call = 0

    def read(self, completion: Json) -> Reply:
        """A chat completion as a reply: reasoning is taken out, and each call has an id of its own."""
        return chat.decode(completion, Request("", ModelOptions(), self.history, (), None))

    def take(self, reply: Reply) -> list[Message]:
        """Plays one reply, and returns what the model is shown next."""
        if self.episode.done:
            self.episode.tell(reply.text)
            return []
        self.turns += 1
        self._without_a_call = 0 if reply.calls else self._without_a_call + 1
        answers = _act(self._seat, reply) if reply.calls else [Message("user", _speak(self._seat, reply))]
        self.history += [reply.message, *answers]
        if self._without_a_call >= TURNS_WITHOUT_A_CALL:
            self.episode.close()
        return answers

    def result(self) -> Json:
        """Ends the episode. Its scores, why it stopped, and a line for each lost point: all for the trainer alone."""
        verdict = settle(self._env, self.episode)
        reasons = [f"{reason.code}: {reason.message}" for reason in verdict.reasons]
        return {**scores_of(verdict), "stop": str(self.episode.record.stop), "reasons": reasons}


def completion_of(
    text: str, calls: Iterable[tuple[str, str, object]], *, cut: bool = False, reasoning: str = ""
) -> Json:
    """For a framework that has taken the reply apart. A call is its id, name and arguments, parsed or as text."""

    def written(arguments: object) -> object:
        # In a reply that was cut off, parsed arguments may have been completed by a server, and `read` must know.
        return arguments if cut or isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)

    tool_calls = [{"id": id, "function": {"name": name, "arguments": written(given)}} for id, name, given in calls]
    message = {"content": text, "tool_calls": tool_calls, "reasoning": reasoning}
    return {"choices": [{"message": message, "finish_reason": "length" if cut else "stop"}]}


def as_chat(message: Message) -> Json:
    """In the format of Chat Completions."""
    call = {"tool_call_id": message.call_id} if message.role == "tool" else {}
    return {"role": message.role, "content": message.content, **call}
