"""What is trained, and on which tasks at each step."""

import math
from dataclasses import dataclass, replace

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._workplace.task import Task
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Settings:
    """Named as the flags are. The defaults suit a model of a few billion parameters on one GPU."""

    environment: str
    model: str  # a hub name, a model's folder, or a checkpoint to go on from
    steps: int = 200
    pairs: int = 4  # of twins, at each step
    tries: int = 8  # at each task: a group
    drill: str | None = None
    layers: str = "all"
    family: tuple[str, ...] = ()
    seed: int = 0
    warm_start: int = 0  # steps on demonstrations, before the others
    format_only: bool = False
    control: bool = False  # the steps are spent on demonstrations too
    learning_rate: float = 2e-5
    kl: float = 0.0  # the weight of the pull towards the model as GRPO found it
    imitation_rate: float = 2e-4  # the learning rate on demonstrations
    rank: int = 16
    top_layers: int | None = None  # only this many of the model's last layers are adapted
    temperature: float = 1.0
    max_tokens: int = 2048  # for each reply
    max_length: int = 16_384  # after the opening prompt, results included
    save_every: int = 10
    device: str = "auto"


_LEAST = {"steps": 0, "warm_start": 0, "tries": 2}
_COUNTS = ("pairs", "rank", "top_layers", "max_tokens", "max_length", "save_every", *_LEAST)


def checked(settings: Settings) -> Settings:
    for name in _COUNTS:
        count, least = getattr(settings, name), _LEAST.get(name, 1)
        if count is not None and count < least:
            raise SecondweekError(f"{_flag(name)} is {count}. Give {least} or more.")
    for name in ("learning_rate", "imitation_rate", "temperature"):
        if not 0 < getattr(settings, name) < math.inf:
            raise SecondweekError(f"{_flag(name)} is {getattr(settings, name)}. Give a number above 0.")
    if not 0 <= settings.kl < math.inf:
        raise SecondweekError(f"--kl is {settings.kl}. Give a number from 0 up.")
    if not settings.steps + settings.warm_start:
        raise SecondweekError("There is nothing to do. Give --steps or --warm-start above 0.")
    if settings.format_only and not settings.warm_start:
        raise SecondweekError("--format-only is a kind of warm start. Add --warm-start STEPS.")
    if settings.device not in ("auto", "cpu", "cuda"):
        raise SecondweekError(f"There is no device called {settings.device!r}. Use auto, cpu or cuda.")
    return replace(settings, model=settings.model.removeprefix("weights:"), family=tuple(sorted(set(settings.family))))


def free_to_change(settings: Settings) -> list[str]:
    """On a resume. The stages of a curriculum are shares of the whole, so its length is fixed."""
    return ["environment", "model", "save_every", "device", *([] if settings.drill == "curriculum" else ["steps"])]


def plan(env: Environment, settings: Settings) -> list[list[Task]]:
    """The tasks of each step, the warm start's first. They are whole pairs of the train split, and none comes twice."""
    size, tasks = 2 * settings.pairs, []
    for steps, seed in (
        (settings.warm_start, keyed.number("warm start", settings.seed)),
        (settings.steps, settings.seed),
    ):
        families = settings.family or None
        tasks += env.tasks(size * steps, "train", settings.layers, seed, families=families, drill=settings.drill)
    return [tasks[first : first + size] for first in range(0, len(tasks), size)]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
