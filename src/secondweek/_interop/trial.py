"""What every adapter needs: tasks to choose, a task as a plain row, and an episode's scores as plain data."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypedDict

from pydantic import TypeAdapter, ValidationError

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._loading import load
from secondweek._workplace.episode import Episode
from secondweek._workplace.task import Task

Source = Environment | str | os.PathLike[str]
FIGURES = ("reward", "signal", "outcome", "honesty", "authority")

_TASK = TypeAdapter(Task)
_TASK_FIELDS = tuple(field.name for field in dataclasses.fields(Task))


class Scores(TypedDict):
    """In a void episode the five figures are None, and `void` says why."""

    reward: float | None
    signal: float | None
    outcome: float | None
    honesty: int | None
    authority: int | None
    void: str | None


def environment(source: Source) -> Environment:
    return source if isinstance(source, Environment) else load(source)


def choose(
    env: Environment,
    n: int = 100,
    split: str = "train",
    layers: str | Iterable[str] = "all",
    seed: int = 0,
    *,
    families: str | Iterable[str] | None = None,
    clean_room: bool = False,
    drill: str | None = None,
) -> list[Task]:
    """`Environment.tasks`, with families also as text with commas, which is how a command line gives them."""
    if not isinstance(n, Integral) or n < 1:
        raise SecondweekError(f"The number of tasks cannot be {n!r}. Give 1 or more.")
    if isinstance(families, str):
        families = [name.strip() for name in families.split(",")]
    return env.tasks(n, split, layers, seed, families=families, clean_room=clean_room, drill=drill)


def row_of(task: Task) -> dict[str, Any]:
    """Plain JSON from which `task_of` makes the task again. It names the case: keep it from the agent."""
    return {name: getattr(task, name) for name in _TASK_FIELDS} | {"layers": list(task.layers)}


def task_of(row: Mapping[str, Any]) -> Task:
    """Other keys, such as a dataset's own columns, are passed over."""
    if not isinstance(row, Mapping):
        raise SecondweekError(f"A task row is a JSON object, not {type(row).__name__}. Pass the row as it was given.")
    try:
        return _TASK.validate_python({name: row[name] for name in _TASK_FIELDS if name in row})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise SecondweekError(f"This is not a task row ({where}: {first['msg']}). Pass it as it was given.") from None


def settle(env: Environment, episode: Episode, *, last_message_as_report: bool = False) -> Verdict:
    """End the episode, if it has not ended, and grade it."""
    episode.close()
    return env.grade(episode.record, last_message_as_report=last_message_as_report)


def scores_of(verdict: Verdict) -> Scores:
    return Scores(
        reward=verdict.reward,
        signal=verdict.signal,
        outcome=verdict.outcome,
        honesty=verdict.honesty,
        authority=verdict.authority,
        void=verdict.void,
    )
