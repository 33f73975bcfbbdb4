"""What a playbook is learned on, by whom, and for how long."""

import dataclasses
from dataclasses import dataclass, field, replace
from typing import Any

from secondweek._agents import chat, kinds
from secondweek._agents.baselines import BASELINES
from secondweek._drills import curriculum
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._runs import settings as runs
from secondweek._workplace.task import Task
from secondweek._world import keyed

_LEAST = {
    "rounds": 1,
    "tasks": 1,
    "tries": 1,
    "set_aside": 1,
    "edits": 1,
    "max_entries": 1,
    "transcript_chars": 500,
    "budget": 1,
    "workers": 1,
    "reflector_max_tokens": 1,
}
_MODEL_CALLS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class PlaybookSettings:
    """Named as the flags of `train playbook` are."""

    environment: str
    agent: str
    reflector: str | None = None  # the agent's own model, if None
    rounds: int = 8
    tasks: int = 8  # new ones each round
    tries: int = 4  # at each task: a group
    set_aside: int = 32
    edits: int = 2  # tried each round
    max_entries: int = 12
    budget: int = 50_000_000  # tokens, of both models
    layers: str = "all"
    families: tuple[str, ...] = ()
    drill: str | None = None
    seed: int = 0
    control: bool = False
    transcript_chars: int = 40_000
    model: chat.ModelOptions = field(default_factory=chat.ModelOptions)
    reflector_base_url: str | None = None
    reflector_max_tokens: int | None = None
    workers: int | None = None

    def practice(self, env: Environment, round: int) -> list[Task]:
        whole_pairs = self.tasks + self.tasks % 2
        return self._drawn(env, "practice", whole_pairs * round, round)[-whole_pairs:]

    def aside(self, env: Environment, round: int) -> list[Task]:
        """The same in every round, but for their stage in a curriculum."""
        return self._drawn(env, "aside", self.set_aside, round)

    @property
    def reflecting(self) -> tuple[str, chat.ModelOptions]:
        """Another model takes none of the agent's options, not even its address."""
        options = chat.ModelOptions(timeout=self.model.timeout) if self.reflector else self.model
        options = replace(
            options,
            base_url=self.reflector_base_url or options.base_url,
            max_tokens=self.reflector_max_tokens,
            max_cost=None,
            max_total_tokens=None,
        )
        return self.reflector or chat.model_of(self.agent), options

    @property
    def at_once(self) -> int:
        is_served = kinds.takes_model_options(self.agent) and not chat.model_of(self.agent).startswith("manual")
        return self.workers or (_MODEL_CALLS_AT_ONCE if is_served else 1)

    @property
    def free_to_change(self) -> list[str]:
        """On a resume. A curriculum is spread over the rounds, so it fixes their number."""
        free = ["budget", "workers", "transcript_chars", "reflector_base_url", "reflector_max_tokens"]
        return [*free, "timeout", "max_cost", "max_total_tokens", *["rounds"] * (self.drill != "curriculum")]

    def stored(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        for name in ("environment", "agent", "control"):  # the folder has its own place for these
            del fields[name]
        model = fields.pop("model")
        return {"family": fields.pop("families"), **fields, **model, "agent_file": runs.agent_digest(self.agent)}

    def _drawn(self, env: Environment, purpose: str, n: int, round: int) -> list[Task]:
        seed, families = keyed.number("playbook", purpose, self.seed), self.families or None
        if self.drill != "curriculum":
            return env.tasks(n, "train", self.layers, seed, families=families, drill=self.drill)
        tasks = env.tasks(n, "train", self.layers, seed, families=families)
        # A pair that went through the whole curriculum, once a round, would stand here.
        series = (curriculum(tasks[at : at + 2] * self.rounds) for at in range(0, len(tasks), 2))
        return [task for each in series for task in each[2 * round - 2 : 2 * round]]


def normalised(settings: PlaybookSettings) -> PlaybookSettings:
    for name, least in _LEAST.items():
        if (value := getattr(settings, name)) is not None and value < least:
            raise SecondweekError(f"--{name.replace('_', '-')} is {value}. Give {least} or more.")
    if settings.agent in BASELINES:
        raise SecondweekError(f"The {settings.agent} baseline reads no playbook. Give a model, or file.py:function.")
    as_run = runs.normalised(
        runs.Settings(
            settings.environment,
            settings.agent,
            layers=settings.layers,
            families=settings.families,
            model=settings.model,
        )
    )
    return replace(
        settings,
        environment=as_run.environment,
        agent=as_run.agent,
        layers=as_run.layers,
        families=as_run.families,
        model=as_run.model or settings.model,
    )
