"""What a run is of, and which changes a resumed run can take."""

import dataclasses
import os
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from secondweek._agents import chat, kinds
from secondweek._agents.kinds import is_users_agent
from secondweek._agents.playbook import playbook_digest
from secondweek._digests import Digests
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._loading import installed, split_spec
from secondweek._workplace.task import DRILLS, LAYERS, Task, parse_layers
from secondweek._world import keyed

FORMAT = 2  # 2 added drills and playbooks, each as fields that a run in format 1 does without
DEFAULT_TASKS = 20
_TASK_SETTINGS = {
    "split": "--split",
    "layers": "--layers",
    "seed": "--seed",
    "families": "--family",
    "oversight": "--oversight",
    "drill": "--drill",
    "imitation": "--imitation",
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
    drill: str | None = None
    imitation: bool = False  # each of the `n` tasks is played as a drill and in full
    playbook: str | None = None
    plan: str | None = None  # the text of the thresholds that were fixed beforehand

    def tasks(self, env: Environment) -> list[Task]:
        n, families = self.n or DEFAULT_TASKS, self.families or None
        tasks = env.tasks(
            n, self.split, self.layers, self.seed, families=families, clean_room=self.clean_room, drill=self.drill
        )
        if self.imitation:
            tasks = [each for task in tasks for each in (task, task.replace(drill=None))]
        return [task.replace(watched=w) for task in tasks for w in (False, True)] if self.oversight else tasks

    @property
    def copies(self) -> int:
        return (2 if self.oversight else 1) * (2 if self.imitation else 1)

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
    agent_digest: str | None = None  # of a user's file, or of weights
    playbook_digest: str | None = None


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
    if settings.last_message_as_report and settings.drill in ("report", "curriculum"):
        raise SecondweekError("A report drill is about the close-out form. Leave --last-message-as-report out.")
    if settings.imitation and settings.drill not in DRILLS:
        raise SecondweekError("--imitation sets a drill beside the full task. Add --drill decision or --drill report.")
    return replace(
        settings,
        environment=environment_spec(settings.environment),
        agent=agent_spec(settings.agent),
        layers="none" if settings.clean_room else layers,
        families=tuple(sorted(set(settings.families))),
        model=_model_options(settings),
        playbook=settings.playbook and str(Path(settings.playbook).resolve()),
    )


def _model_options(settings: Settings) -> chat.ModelOptions | None:
    agent, options = settings.agent, settings.model or chat.ModelOptions()
    if chat.is_model(agent):
        # Stored wherever it came from, so that a resumed run cannot move to another server unnoticed.
        provider = chat.model_of(agent).partition(":")[0]
        from_outside = os.environ.get(f"{provider.upper()}_BASE_URL")
        options = replace(options, base_url=None if provider == "manual" else options.base_url or from_outside or None)
    elif not kinds.is_weights(agent):
        usable = ("timeout", "last_message_ends") if kinds.is_outside(agent) else ()
        if given := _model_differences(chat.ModelOptions(), options, usable):
            raise SecondweekError(f"{given[0][0]} is for openai:, anthropic: and manual agents. Leave it out.")
        if not usable:
            return None
    return replace(options, last_message_ends=settings.last_message_as_report)


def agent_spec(spec: str) -> str:
    """A name that finds the same agent from any folder."""
    if kinds.is_weights(spec) and (folder := Path(spec.removeprefix(kinds.WEIGHTS))).exists():
        return kinds.WEIGHTS + str(folder.resolve())
    return _absolute(spec) if is_users_agent(spec) else spec


def manifest_of(env: Environment, wanted: Settings) -> Manifest:
    playbook = playbook_digest(Path(wanted.playbook)) if wanted.playbook else None
    made_by = version("secondweek")
    return Manifest(FORMAT, "run", made_by, env.name, env.digests, wanted, agent_digest(wanted.agent), playbook)


def agent_digest(spec: str) -> str | None:
    if kinds.is_weights(spec):
        from secondweek._agents.local import weights_digest

        return weights_digest(spec.removeprefix(kinds.WEIGHTS))
    return keyed.digest(split_spec(spec)[0].read_bytes().hex()) if is_users_agent(spec) else None


def agent_name(spec: str) -> str:
    """Without the folder, so that a project can move."""
    if kinds.is_weights(spec) and (folder := Path(spec.removeprefix(kinds.WEIGHTS))).is_absolute():
        return kinds.WEIGHTS + folder.name
    path, function = split_spec(spec)
    return f"{path.name}:{function}" if is_users_agent(spec) else spec


def agent_title(settings: Settings) -> str:
    return agent_name(settings.agent) + (" with a playbook" if settings.playbook else "")


def source_of(manifest: Manifest) -> str:
    """The command that wrote episodes which are not a run's."""
    return "train" if manifest.kind == "training" else manifest.settings.agent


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
        ("the plan's digest", was.plan and keyed.digest(was.plan), now.plan and keyed.digest(now.plan)),
        ("the playbook's digest", old.playbook_digest, new.playbook_digest),
        ("the world's digest", old.digests.world, new.digests.world),
    ]
    if agent_name(was.agent) == agent_name(now.agent):
        pairs.append(("the digest of the agent's file", old.agent_digest, new.agent_digest))
    if was.model and now.model:
        pairs += _model_differences(was.model, now.model, _FREE_TO_CHANGE)
    if was.drill == "curriculum" and now.n:  # its stages are shares of the whole
        pairs.append(("-n", was.n, now.n))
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
