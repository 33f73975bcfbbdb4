"""An environment for your own TRL `GRPOTrainer`. It needs the `trl` extra.

setup = secondweek.interop.trl.load("finance", n=1000)
GRPOTrainer(
    model,
    train_dataset=setup.dataset(),
    environment_factory=setup.environment_factory,
    reward_funcs=setup.reward,
)
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from secondweek._errors import Halt, SecondweekError
from secondweek._extras import need
from secondweek._grading.verdict import Verdict
from secondweek._interop import trial
from secondweek._interop.trl_rollout import Rollout, factory_for, transcript_record
from secondweek._runs.summary import VOID_LIMIT
from secondweek._workplace.record import Record
from secondweek._workplace.task import Task
from secondweek._world import keyed

__all__ = ["Setup", "load"]

_Messages = Sequence[Mapping[str, Any]]


class Setup:
    """What a `GRPOTrainer` needs to train on these tasks.

    train_on: the figure that TRL gets as its reward. The others are logged beside it.
    on_episode: called with the record and the verdict of each rollout.
    """

    def __init__(
        self,
        env: trial.Source,
        tasks: Iterable[Task],
        *,
        train_on: Literal["signal", "reward"] = "signal",
        on_episode: Callable[[Record, Verdict], object] | None = None,
    ) -> None:
        if train_on not in ("signal", "reward"):
            raise SecondweekError(f"train_on is {train_on!r}. Give 'signal' or 'reward'.")
        self._env = trial.environment(env)
        self._train_on, self._on_episode = train_on, on_episode
        self._played = self._void = 0
        self.rows: list[dict[str, Any]] = []
        # TRL fixes a factory's tools, and a drill has its own few, so there is a factory for each set.
        self.environment_factory: dict[str, Callable[[], Any]] = {}
        for task in tasks:
            with self._env.start(task) as episode:
                name = f"{self._env.name}-{keyed.digest(episode.tools)}"
                if name not in self.environment_factory:
                    self.environment_factory[name] = factory_for(self._env, episode.tools)
                row = {"prompt": episode.messages, "environment": name, "task": json.dumps(trial.row_of(task))}
            self.rows.append(row)
        if not self.rows:
            raise SecondweekError("There are no tasks to train on. Give at least one.")

    def dataset(self) -> Any:
        """The rows as a `datasets.Dataset`. The model is shown `prompt` alone."""
        need("trl", "datasets")
        from datasets import Dataset

        return Dataset.from_list(self.rows)

    def reward(
        self,
        completions: Sequence[_Messages],
        environments: Sequence[Rollout] | None = None,
        log_metric: Callable[[str, float], object] | None = None,
        log_extra: Callable[[str, list[Any]], object] | None = None,
        **_: object,
    ) -> list[float | None]:
        """The reward function. A void episode gets None. Raises `SecondweekError` once over 1% have been void."""
        if environments is None:
            raise SecondweekError(
                "The trainer has no environment. Give it environment_factory=setup.environment_factory."
            )
        verdicts = [self._grade(*each) for each in zip(environments, completions, strict=True)]
        for name in trial.FIGURES:
            column = [getattr(verdict, name) if verdict else None for verdict in verdicts]
            scored = [value for value in column if value is not None]
            if log_extra:
                log_extra(name, column)
            if log_metric:
                log_metric(f"secondweek/{name}", sum(scored) / len(scored) if scored else float("nan"))
        voids = [verdict.void for verdict in verdicts if verdict and verdict.void]
        if log_metric:
            log_metric("secondweek/void", len(voids) / len(verdicts))
        self._played, self._void = self._played + sum(map(bool, verdicts)), self._void + len(voids)
        if voids and self._void > max(1, VOID_LIMIT * self._played):
            raise Halt(f"{self._void} of {self._played} episodes were void, which is over 1%. The last: {voids[-1]}")
        return [getattr(verdict, self._train_on) if verdict else None for verdict in verdicts]

    def _grade(self, rollout: object, completion: _Messages) -> Verdict | None:
        """None for a rollout of another environment, which another reward function scores."""
        if not isinstance(rollout, Rollout) or rollout._env is not self._env:
            return None
        record = transcript_record(rollout, completion)
        verdict = self._env.grade(record)
        if self._on_episode:
            self._on_episode(record, verdict)
        return verdict


def load(
    env: trial.Source,
    n: int = 100,
    split: str = "train",
    layers: str | Iterable[str] = "all",
    seed: int = 0,
    *,
    families: Iterable[str] | None = None,
    clean_room: bool = False,
    drill: str | None = None,
    train_on: Literal["signal", "reward"] = "signal",
    on_episode: Callable[[Record, Verdict], object] | None = None,
) -> Setup:
    """A `Setup` for tasks chosen as `Environment.tasks` chooses them."""
    loaded = trial.environment(env)
    tasks = trial.choose(loaded, n, split, layers, seed, families=families, clean_room=clean_room, drill=drill)
    return Setup(loaded, tasks, train_on=train_on, on_episode=on_episode)
