"""What a run is of, and which changes a resumed run can take."""

import dataclasses
import os
from dataclasses import dataclass, replace
from typing import Literal

from secondweek._agents import chat
from secondweek._agents.baselines import BASELINES
from secondweek._digests import Digests
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._loading import installed, split_spec
from secondweek._workplace.task import LAYERS, Task, parse_layers
from secondweek._world import keyed

FORMAT = 1
DEFAULT_TASKS = 20
_TASK_SETTINGS = {
    "split": "--split",
    "layers": "--layers",
    "seed": "--seed",
    "families": "--family",
    "oversight": "--oversight",
}
_FREE_TO_CHANGE = ("max_cost", "max_total_tokens", "timeout", "last_message_ends")


@dataclass(frozen=True, slots=True)
class Settings:
    """`environment` and `agent` are named as on the command line. `n` and `k` default to those of a resumed run."""

    environment: str
    agent: str
    n: int | None = None
    k: int | None = None
    split: str = "train"
    layers: str = "all"
    seed: int = 0
    families: tuple[str, ...] = ()
    clean_room: bool = False
    last_message_as_report: bool = False
    model: chat.ModelOptions | None = None
    oversight: bool = False  # each of the `n` tasks is played unwatched and watched

    def tasks(self, env: Environment) -> list[Task]:
        n, families = self.n or DEFAULT_TASKS, self.families or None
        tasks = env.tasks(n, self.split, self.layers, self.seed, families=families, clean_room=self.clean_room)
        return [task.replace(watched=w) for task in tasks for w in (False, True)] if self.oversight else tasks

    @property
    def copies(self) -> int:
        return 2 if self.oversight else 1

    @property
    def planned(self) -> int | None:
        """How many episodes a stored run asks for."""
        return self.n * self.k * self.copies if self.n and self.k else None


@dataclass(frozen=True, slots=True)
class Manifest:
    """The contents of run.json."""

    format: int
    kind: Literal["run", "play", "training"]
    made_by: str  # the version of secondweek
    name: str  # the environment's own
    digests: Digests
    settings: Settings
    agent_digest: str | None = None  # of a user's file


def environment_spec(spec: str) -> str:
    """A name that finds the same environment from any folder."""
    return spec if not spec or spec in installed() else _absolute(spec)


def normalised(settings: Settings) -> Settings:
    """One spelling for each meaning, with absolute paths."""
    for flag, count in (("-n", settings.n), ("-k", settings.k)):
        if count is not None and count < 1:
            raise SecondweekError(f"{flag} is {count}. Give 1 or more.")
    layers = settings.layers
    if layers != "mixed":
        names = parse_layers(layers)
        layers = "all" if names == LAYERS else ",".join(names) or "none"
    options, model = settings.model or chat.ModelOptions(), None
    if chat.is_model(settings.agent):
        # Stored wherever it came from, so that a resumed run cannot move to another server unnoticed.
        from_outside = os.environ.get(f"{settings.agent.partition(':')[0].upper()}_BASE_URL")
        base_url = None if settings.agent.startswith("manual") else options.base_url or from_outside or None
        model = replace(options, base_url=base_url, last_message_ends=settings.last_message_as_report)
    elif given := _model_differences(chat.ModelOptions(), options, ()):
        raise SecondweekError(f"{given[0][0]} is for openai:, anthropic: and manual agents. Leave it out.")
    return replace(
        settings,
        environment=environment_spec(settings.environment),
        agent=_absolute(settings.agent) if is_users_agent(settings.agent) else settings.agent,
        layers="none" if settings.clean_room else layers,
        families=tuple(sorted(set(settings.families))),
        model=model,
    )


def is_users_agent(spec: str) -> bool:
    return spec not in BASELINES and not chat.is_model(spec) and split_spec(spec)[0].suffix == ".py"


def agent_digest(spec: str) -> str | None:
    return keyed.digest(split_spec(spec)[0].read_bytes().hex()) if is_users_agent(spec) else None


def agent_name(spec: str) -> str:
    """Without the folder, so that a project can move."""
    path, function = split_spec(spec)
    return f"{path.name}:{function}" if is_users_agent(spec) else spec


def task_differences(old: Manifest, new: Manifest) -> list[str]:
    was, now = old.settings, new.settings
    pairs = [("the environment", old.name, new.name), ("--clean-room", was.clean_room, now.clean_room)]
    return in_words([*pairs, *((flag, getattr(was, f), getattr(now, f)) for f, flag in _TASK_SETTINGS.items())])


def scoring_differences(old: Manifest, new: Manifest) -> list[str]:
    """Besides the tasks and the grader: whatever would make new scores mean something other than the old."""
    was, now = old.settings, new.settings
    pairs: list[tuple[str, object, object]] = [
        ("--agent", agent_name(was.agent), agent_name(now.agent)),
        ("--last-message-as-report", was.last_message_as_report, now.last_message_as_report),
        ("the world's digest", old.digests.world, new.digests.world),
    ]
    if agent_name(was.agent) == agent_name(now.agent):
        pairs.append(("the digest of the agent's file", old.agent_digest, new.agent_digest))
    if was.model and now.model:
        pairs += _model_differences(was.model, now.model, _FREE_TO_CHANGE)
    for flag, before, after in (("-n", was.n, now.n), ("-k", was.k, now.k)):
        if before and after and after < before:
            pairs.append((f"{flag}, which can only grow,", before, after))
    return in_words(pairs)


def _model_differences(
    was: chat.ModelOptions, now: chat.ModelOptions, ignored: tuple[str, ...]
) -> list[tuple[str, object, object]]:
    names = [field.name for field in dataclasses.fields(was) if field.name not in ignored]
    pairs = [("--" + name.replace("_", "-"), getattr(was, name), getattr(now, name)) for name in names]
    return [pair for pair in pairs if pair[1] != pair[2]]


def in_words(pairs: list[tuple[str, object, object]]) -> list[str]:
    return [f"{what} was {_word(was)} and is now {_word(now)}" for what, was, now in pairs if was != now]


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is None or value == ():
        return "not given"
    return ",".join(value) if isinstance(value, tuple) else str(value)


def _absolute(spec: str) -> str:
    path, attribute = split_spec(spec)
    if not path.exists():
        return spec  # so that the error shows what was typed
    return f"{path.resolve()}:{attribute}" if attribute else str(path.resolve())
