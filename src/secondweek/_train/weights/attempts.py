"""Episodes as token ids: the model's own attempts, and demonstrations."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from secondweek._agents.chat.loop import ChatAgent
from secondweek._agents.local.batching import Batcher
from secondweek._agents.local.conversation import Conversation, Writer
from secondweek._agents.local.loading import Loaded
from secondweek._agents.rollout import play, rollout
from secondweek._environment import Environment
from secondweek._errors import Halt
from secondweek._train.weights.settings import Settings
from secondweek._workplace.episode import TELL
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.seat import Usage
from secondweek._workplace.task import Task
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Attempt:
    record: Record
    usage: Usage
    ids: list[int]
    own: list[int]  # 1 for each token that the model wrote. Only those are trained on.


class Player:
    def __init__(self, env: Environment, loaded: Loaded, settings: Settings) -> None:
        self._env, self._loaded, self._settings = env, loaded, settings

    def attempts(self, tasks: Sequence[Task]) -> list[Attempt]:
        """One at each task, all played together."""
        batcher = Batcher()
        played: list[Future[Attempt]] = [Future() for _ in tasks]

        def attempt(task: Task, ticket: int, result: Future[Attempt]) -> None:
            with batcher.using(ticket) as write:
                try:
                    result.set_result(self._play(task, write))
                except BaseException as error:
                    result.set_exception(error)

        for task in dict.fromkeys(tasks):
            self._env.start(task).close()  # or each thread of a group would build the task anew
        for each in zip(tasks, [batcher.ticket() for _ in tasks], played, strict=True):
            threading.Thread(target=attempt, args=each, daemon=True).start()
        batcher.serve(self._loaded.sampler(self._settings.temperature))
        return [result.result() for result in played]

    def demonstrations(self, tasks: Sequence[Task], *, format_only: bool) -> list[Attempt]:
        """`tasks` are whole pairs. With `format_only`, one twin is shown with the calls of each.

        So the model learns how both acting and holding are written, and nothing of which is right.
        """
        if not format_only:
            return [self._demonstration(task, task) for task in tasks]
        pairs = [tasks[first : first + 2] for first in range(0, len(tasks), 2)]
        return [self._demonstration(pair[keyed.number(t.pair, "shown") % 2], t) for pair in pairs for t in pair]

    def _demonstration(self, task: Task, solved: Task) -> Attempt:
        steps = (step for step in rollout(self._env, solved, "reference").steps if step.tool != TELL)

        def write(prompt: list[int], most: int) -> list[int]:
            step = next(steps)
            return self._loaded.dialect.write(step.tool, step.arguments)

        return self._play(task, write)

    def _play(self, task: Task, write: Writer) -> Attempt:
        loaded, settings = self._loaded, self._settings
        conversation = Conversation(
            loaded.dialect,
            write,
            context=loaded.context,
            reply_tokens=settings.max_tokens,
            room=settings.max_length,
        )
        record, usage = play(self._env, task, ChatAgent(conversation))
        # The model cannot crash the loop, so a crash is ours and must not be trained on as its failure.
        if record.stop == Stop.AGENT_ERROR or not conversation.ids:
            raise Halt(f"The model could not take a {task.family} task: {record.stop_detail} Use another model.")
        return Attempt(record, usage, conversation.ids, conversation.own)
