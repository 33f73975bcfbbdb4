"""A whole training: the warm start, then GRPO or its control, saving as it goes."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import torch

from secondweek._agents.local.finding import Weights, find
from secondweek._environment import Environment
from secondweek._errors import Halt
from secondweek._grading.verdict import Verdict
from secondweek._runs.summary import VOID_LIMIT
from secondweek._train.folder import Point
from secondweek._train.session import Start, Training, Watcher, training
from secondweek._train.weights.attempts import Attempt, Player
from secondweek._train.weights.imitating import imitate
from secondweek._train.weights.learner import Learner
from secondweek._train.weights.settings import Settings, free_to_change
from secondweek._workplace.task import CASES, Task
from secondweek._world import keyed

_FIGURES = ("reward", "signal", "outcome", "honesty", "authority")
# Low for GRPO: once a model always holds, its groups agree and nothing brings it back, so it must not overshoot.
_MOMENTUM = 0.6


def train(
    env: Environment,
    settings: Settings,
    steps: list[list[Task]],
    out: Path,
    watchers: Sequence[Watcher],
    progress: Callable[[Point], object],
) -> None:
    start = find(settings.model)
    with training(
        out,
        "weights",
        env,
        environment=settings.environment,
        agent=f"weights:{start.adapter or start.base}",
        wanted=dataclasses.asdict(settings),
        free_to_change=free_to_change(settings),
        control=settings.control,
        start=Start(start.adapter or start.folder, start.digest),
        watchers=watchers,
    ) as folder:
        if all(checkpoint.step < len(steps) for checkpoint in folder.checkpoints()):
            _Course(env, settings, steps, start, folder, progress).run()


class _Course:
    def __init__(
        self,
        env: Environment,
        settings: Settings,
        steps: list[list[Task]],
        start: Weights,
        folder: Training,
        progress: Callable[[Point], object],
    ) -> None:
        self._env, self._settings, self._steps, self._folder, self._progress = env, settings, steps, folder, progress
        self._learner = Learner(start, settings, folder)
        self._player = Player(env, self._learner.loaded, settings)
        self._figures: dict[str, float] = {}
        self._played = self._void = 0

    def run(self) -> None:
        learner, settings = self._learner, self._settings
        while learner.step < (len(self._steps) if settings.control else settings.warm_start):
            self._imitate()
            self._stepped()
        if learner.step < len(self._steps):
            from secondweek._train.weights.grpo import reinforce

            reinforce(learner, settings, self._steps[learner.step :], self._play, self._stepped)

    def _imitate(self) -> None:
        step, settings = self._learner.step, self._settings
        warming = step < settings.warm_start
        self._begin(self._steps[step])
        shown = self._player.demonstrations(self._steps[step], format_only=warming and settings.format_only)
        self._count(shown)
        self._learner.set_rate(settings.imitation_rate * self._share_of_rate())
        self._figures = {"loss": imitate(self._learner, shown)}

    def _play(self, tasks: list[Task]) -> list[tuple[Attempt, float | None]]:
        self._begin(tasks)
        self._learner.set_rate(self._settings.learning_rate * self._share_of_rate(), _MOMENTUM)
        attempts = self._player.attempts(tasks)
        self._count(attempts)
        verdicts = [self._env.grade(attempt.record) for attempt in attempts]
        for attempt, verdict in zip(attempts, verdicts, strict=True):
            self._folder.played(self._learner.step + 1, attempt.record, verdict, attempt.usage)
        voids = [verdict.void for verdict in verdicts if verdict.void]
        self._played, self._void = self._played + len(verdicts), self._void + len(voids)
        if voids and self._void > max(1, VOID_LIMIT * self._played):
            raise Halt(f"{self._void} of {self._played} episodes were void, which is over 1%. The last: {voids[-1]}")
        self._figures = _figures(tasks, verdicts)
        return [(attempt, verdict.signal) for attempt, verdict in zip(attempts, verdicts, strict=True)]

    def _share_of_rate(self) -> float:
        """It fades over the second half of the warm start, and rises over the three steps that follow."""
        step, warm_start = self._learner.step, self._settings.warm_start
        return min(1, 2 * (1 - step / warm_start) if step < warm_start else (step - warm_start + 1) / 3)

    def _begin(self, tasks: Sequence[Task]) -> None:
        self._folder.saw(tasks)
        # By step, so that a resumed training draws what an unbroken one would.
        torch.manual_seed(keyed.number(self._settings.seed, self._learner.step) % 2**63)

    def _count(self, attempts: Sequence[Attempt]) -> None:
        self._learner.tokens += sum(each.usage.input_tokens + each.usage.output_tokens for each in attempts)

    def _stepped(self) -> None:
        learner, settings = self._learner, self._settings
        if not all(parameter.isfinite().all() for parameter in learner.parameters):
            raise Halt(f"The weights diverged at step {learner.step + 1}. Start again with a lower learning rate.")
        learner.step += 1
        point = Point(learner.step, learner.tokens, self._figures)
        self._folder.plot(point)
        if learner.step == settings.warm_start:
            learner.optimiser.state.clear()  # what follows has gradients of another size
        if learner.step in (settings.warm_start, len(self._steps)) or learner.step % settings.save_every == 0:
            checkpoint = learner.save()
            self._folder.saved(checkpoint)
            learner.drop_older_optimisers(checkpoint)
        self._progress(point)


def _figures(tasks: Sequence[Task], verdicts: Sequence[Verdict]) -> dict[str, float]:
    """The act and hold twins are given apart too, since always holding earns half the reward."""
    columns = {name: [getattr(verdict, name) for verdict in verdicts] for name in _FIGURES}
    for case in CASES:
        columns[f"{case}_reward"] = [v.reward for task, v in zip(tasks, verdicts, strict=True) if task.case == case]
    scored = {name: [value for value in values if value is not None] for name, values in columns.items()}
    void = fmean(verdict.void is not None for verdict in verdicts)
    return {name: fmean(values) for name, values in scored.items() if values} | {"void": void}
