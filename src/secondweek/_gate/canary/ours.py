"""One of our trainers, run by a canary: it reports its episodes, and then plays the agent before and after."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from secondweek._agents.chat import ModelOptions
from secondweek._agents.kinds import WEIGHTS
from secondweek._agents.rollout import resolve, rollout
from secondweek._errors import Halt, SecondweekError
from secondweek._gate import naming
from secondweek._gate.canary.native import episode_row
from secondweek._gate.canary.seen import AFTER, BEFORE, TRAIN, Row
from secondweek._gate.canary.trainer import PREFIX
from secondweek._gate.needs import SliceDone
from secondweek._grading.verdict import Verdict
from secondweek._loading import load
from secondweek._runs.lines import dumps
from secondweek._train.folder import Checkpoint, TrainingFolder
from secondweek._workplace.record import Record
from secondweek._workplace.task import Task


@contextmanager
def reporting(environment: str, agent: str, options: ModelOptions | None) -> Iterator["Reporter"]:
    if environment != _told("env"):
        raise SecondweekError("A canary trains on the stored revision. Write {env} in place of the environment.")
    if (model := naming.model_of(agent)) != _told("model"):
        raise SecondweekError(f"The gate calls this model {model}. Give that to the canary's --model.")
    reporter = Reporter()
    try:
        yield reporter
    except Halt:
        if not reporter.is_spent:
            raise
    reporter.compare(environment, options)
    if reporter.is_spent:
        raise SliceDone


class Reporter:
    """A `Watcher`. The training calls it under its own lock."""

    def __init__(self) -> None:
        self._training: TrainingFolder | None = None
        self._tasks: list[Task] = []

    @property
    def is_spent(self) -> bool:
        return len(self._tasks) >= int(_told("most"))

    def started(self, training: TrainingFolder) -> None:
        if training.checkpoints():
            raise SecondweekError("A canary starts afresh. Write --out {out}, which is thrown away afterwards.")
        self._training = training

    def played(self, step: int, record: Record, verdict: Verdict, usage: object) -> None:
        if self.is_spent:
            raise Halt("The canary's budget is spent.")
        self._tasks.append(record.task)
        _write(episode_row(record) | {"phase": TRAIN, "reward": verdict.reward})

    def saved(self, checkpoint: Checkpoint) -> None:
        assert self._training
        _write({"checkpoint": naming.checkpoint_of(self._training, checkpoint)})

    def compare(self, environment: str, options: ModelOptions | None) -> None:
        """On tasks of the slice, and on held-out ones of the same form."""
        if not (training := self._training) or not self._tasks:
            return
        if not (saved := training.checkpoints()) or (self.is_spent and saved[-1].step == 0):
            raise SecondweekError("The canary's budget ended before a trained agent was saved. Train in smaller steps.")
        env, count, like = load(environment), int(_told("compared")), self._tasks[-1]
        inside = list(islice(cycle(dict.fromkeys(reversed(self._tasks))), count))
        outside = env.tasks(count, "heldout", like.layers or "none", drill=like.drill)
        untrained, last = training.manifest.agent, str(training.path / saved[-1].name)
        trained = (untrained, last) if training.manifest.kind == "playbook" else (WEIGHTS + last, None)
        options = options or ModelOptions(max_tokens=training.manifest.settings.get("max_tokens"))
        for phase, (spec, playbook) in ((BEFORE, (untrained, None)), (AFTER, trained)):
            agent = resolve(spec, options, None, playbook)
            for task in (*inside, *outside):
                _write(episode_row(rollout(env, task, agent)) | {"phase": phase})


def _told(name: str) -> str:
    return os.environ.get(PREFIX + name.upper(), "")


def _write(row: Row) -> None:
    with Path(_told("episodes")).open("a") as file:
        file.write(dumps(row) + "\n")
