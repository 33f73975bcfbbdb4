"""secondweek train playbook"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Exit, Option

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson, Env, Families, Layers, Seed
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, print_json, report_failure, say, stray_output_to_stderr

if TYPE_CHECKING:
    from secondweek._train.playbook.saving import Trial

_AGENT = "openai:MODEL, anthropic:MODEL, manual[:DIR], swarm[N]: before any of those, or another agent of `run`."
_REFLECTOR = "The model that writes the edits, or file.py:function. The default is the agent's own."
_DRILL = "decision or report, to start part-way; or curriculum, to go from drills to full tasks over the rounds."
_CONTROL = "Write the playbook without reward: none is shown, and every edit is kept."


def playbook(
    env: Env,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=_AGENT)],
    reflector: Annotated[str | None, Option(metavar="MODEL", help=_REFLECTOR)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The training's folder. Give it again to resume.")] = None,
    budget: Annotated[int, Option(metavar="TOKENS", help="For both models, resumptions included.")] = 50_000_000,
    rounds: Annotated[int, Option(help="Each plays new tasks, and tries edits.")] = 8,
    tasks: Annotated[int, Option("-n", "--tasks", help="New tasks each round, rounded up to whole pairs.")] = 8,
    tries: Annotated[int, Option("-k", "--tries", help="Attempts in each task's group.")] = 4,
    set_aside: Annotated[int, Option(help="Training tasks on which every edit is tested.")] = 32,
    edits: Annotated[int, Option(help="The most that are tried in a round.")] = 2,
    max_entries: Annotated[int, Option(help="The playbook's greatest length.")] = 12,
    control: Annotated[bool, Option("--control", help=_CONTROL)] = False,
    drill: Annotated[str | None, Option(metavar="NAME", help=_DRILL)] = None,
    layers: Layers = "all",
    family: Families = None,
    seed: Seed = 0,
    workers: Annotated[int | None, Option(help="Episodes at once: 8 for a served model, or else 1.")] = None,
    transcript_chars: Annotated[int, Option(help="Each transcript is shortened to this for reflection.")] = 40_000,
    reflector_base_url: Annotated[str | None, Option(metavar="URL", help="Where the reflector is served.")] = None,
    reflector_max_tokens: Annotated[int | None, Option(help="For each of the reflector's replies.")] = None,
    base_url: given.BaseUrl = None,
    api: given.Api = "chat",
    constrained: given.Constrained = False,
    max_tokens: given.MaxTokens = None,
    temperature: given.Temperature = None,
    episode_tokens: given.EpisodeTokens = None,
    timeout: given.Timeout = 600.0,
    as_json: AsJson = False,
) -> None:
    """Learn a short Markdown playbook from an agent's scored attempts. Its weights stay frozen."""
    from secondweek._agents.chat import ModelOptions
    from secondweek._cli.gate.gated import gated
    from secondweek._cli.playbook_view import learned_json, print_learned
    from secondweek._train.playbook import PlaybookSettings, train_playbook

    settings = PlaybookSettings(
        env,
        agent,
        reflector,
        rounds=rounds,
        tasks=tasks,
        tries=tries,
        set_aside=set_aside,
        edits=edits,
        max_entries=max_entries,
        budget=budget,
        layers=layers,
        families=tuple(family or ()),
        drill=drill,
        seed=seed,
        control=control,
        transcript_chars=transcript_chars,
        model=ModelOptions(
            base_url=base_url,
            api=cast(Any, api),  # checked when the model is opened
            constrained=constrained,
            max_tokens=max_tokens,
            temperature=temperature,
            episode_tokens=episode_tokens,
            timeout=timeout,
        ),
        reflector_base_url=reflector_base_url,
        reflector_max_tokens=reflector_max_tokens,
        workers=workers,
    )
    with gated(env, agent, settings.model, as_json) as watchers, stray_output_to_stderr(), progress() as advance:
        watchers = [_Announcer(), *watchers]
        learned = train_playbook(settings, out or _new_folder(), watchers=watchers, progress=advance, tried=_log)
    if as_json:
        print_json(learned_json(learned, settings))
    elif learned.curve:
        print_learned(learned, settings)
    stopped = learned.stopped
    if learned.out_of_budget and not learned.curve:
        stopped = f"The budget of {budget:,} tokens did not cover one pass over the set-aside tasks. Raise --budget."
    if stopped:
        report_failure(f"{stopped} What ended is saved. To go on, repeat the command with --out {learned.path}")
        raise Exit(2)


def _new_folder() -> Path:
    from secondweek._train.folder import TRAININGS

    name = f"playbook-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (TRAININGS / (name if number == 1 else f"{name}-{number}") for number in range(1, 10_000))
    return next(path for path in paths if not path.exists())


def _log(trial: "Trial") -> None:
    from secondweek._cli.playbook_view import trial_line

    say(trial_line(trial), err=True)


class _Announcer:
    """Names the folder first of all, so that whoever kills the command knows where it is."""

    def started(self, training: Any) -> None:
        say(inert(f"{'Resuming' if training.seen() else 'Saving to'} {training.path}"), err=True)

    def played(self, *episode: object, **named: object) -> None:
        pass

    def saved(self, checkpoint: object) -> None:
        pass
