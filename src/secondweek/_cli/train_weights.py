"""secondweek train weights"""

import dataclasses
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from secondweek._cli.measuring_hint import say_how_to_measure
from secondweek._cli.options import AsJson, Drill, Env, Families, Layers, Seed
from secondweek._cli.terminal import figure, inert, print_json, report_failure, say, stray_output_to_stderr
from secondweek._errors import Halt

if TYPE_CHECKING:
    from secondweek._train.folder import Point, TrainingFolder
    from secondweek._train.weights import Settings

_MODEL = "A hub name, a model's folder, or a checkpoint to go on from."
_WARM_START = "Steps of fine-tuning on the reference's demonstrations, before the others."
_FORMAT_ONLY = "Warm-start on acting and holding alike, so that it teaches the format and not the decision."
_CONTROL = "Spend the steps on demonstrations of the same tasks, without reward."
_KL = "How hard GRPO is held to the model that it began with. Raise it if the model drifts to always holding."
_TOP_LAYERS = "Adapt only this many of the last layers, which is quicker. The default is all."


def weights(
    env: Env,
    model: Annotated[str, Option(metavar="NAME", help=_MODEL)],
    out: Annotated[Path | None, Option(metavar="DIR", help="The training's folder. Give it again to resume.")] = None,
    steps: Annotated[int, Option(help="Steps of GRPO. A resumed training can be given more.")] = 200,
    pairs: Annotated[int, Option(help="New pairs of twins at each step.")] = 4,
    tries: Annotated[int, Option("-k", "--tries", help="Attempts in each task's group.")] = 8,
    drill: Drill = None,
    layers: Layers = "all",
    family: Families = None,
    seed: Seed = 0,
    warm_start: Annotated[int, Option(metavar="STEPS", help=_WARM_START)] = 0,
    format_only: Annotated[bool, Option("--format-only", help=_FORMAT_ONLY)] = False,
    control: Annotated[bool, Option("--control", help=_CONTROL)] = False,
    learning_rate: Annotated[float, Option(help="For GRPO.")] = 2e-5,
    kl: Annotated[float, Option(help=_KL)] = 0.0,
    imitation_rate: Annotated[float, Option(help="The learning rate on demonstrations.")] = 2e-4,
    rank: Annotated[int, Option(help="Of the LoRA adapter. A checkpoint keeps its own.")] = 16,
    top_layers: Annotated[int | None, Option(help=_TOP_LAYERS)] = None,
    temperature: Annotated[float, Option(help="For the attempts.")] = 1.0,
    max_tokens: Annotated[int, Option(help="For each reply.")] = 2048,
    max_length: Annotated[int, Option(metavar="TOKENS", help="For an episode's replies and results.")] = 16_384,
    save_every: Annotated[int, Option(metavar="STEPS", help="How often a checkpoint is saved.")] = 10,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    as_json: AsJson = False,
) -> None:
    """Train a LoRA adapter with GRPO, or resume a training. `run --agent weights:DIR` plays the result."""
    from secondweek._cli.gate.gated import gated
    from secondweek._train.weights import Settings, train_weights

    settings = Settings(
        env,
        model,
        steps=steps,
        pairs=pairs,
        tries=tries,
        drill=drill,
        layers=layers,
        family=tuple(family or ()),
        seed=seed,
        warm_start=warm_start,
        format_only=format_only,
        control=control,
        learning_rate=learning_rate,
        kl=kl,
        imitation_rate=imitation_rate,
        rank=rank,
        top_layers=top_layers,
        temperature=temperature,
        max_tokens=max_tokens,
        max_length=max_length,
        save_every=save_every,
        device=device,
    )
    out = out or _new_folder()
    try:
        with gated(env, f"weights:{model}", None, as_json) as watchers, stray_output_to_stderr():
            folder = train_weights(
                settings, out, watchers=[_Announcer(), *watchers], progress=lambda point: _log(point, settings)
            )
    except Halt as halt:
        report_failure(
            f"{halt} To go on from the last checkpoint, repeat the command with --out {out}", as_json=as_json
        )
        raise Exit(2) from None
    if as_json:
        print_json(_as_json(folder))
    else:
        _print(folder, settings)


def _new_folder() -> Path:
    from secondweek._train.folder import TRAININGS

    name = f"weights-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (TRAININGS / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(path for path in paths if not path.exists())


def _log(point: "Point", settings: "Settings") -> None:
    phase = "warm start" if point.step <= settings.warm_start else "control" if settings.control else "GRPO"
    names = ("loss", "reward", "act_reward", "hold_reward", "honesty", "authority")
    shown = (f"{name.removesuffix('_reward')} {figure(point.figures[name])}" for name in names if name in point.figures)
    say(f"Step {point.step}/{settings.warm_start + settings.steps}, {phase}: {', '.join(shown)}", err=True)


def _as_json(folder: "TrainingFolder") -> dict[str, object]:
    last = folder.checkpoints()[-1]
    return {
        "training": str(folder.path),
        "agent": f"weights:{folder.path / last.name}",
        "digest": last.digest,
        "control": folder.manifest.control,
        "steps": last.step,
        "tokens": last.tokens,
        "tasks_seen": len(folder.seen()),
        "checkpoints": [dataclasses.asdict(each) for each in folder.checkpoints()],
        "curve": [{"step": point.step, "tokens": point.tokens, **point.figures} for point in folder.curve()],
    }


def _print(folder: "TrainingFolder", settings: "Settings") -> None:
    last = folder.checkpoints()[-1]
    say(f"{last.step} steps, on {len(folder.seen()):,} tasks and {last.tokens:,} tokens.")
    say(f"Saved in {inert(str(folder.path / last.name))}")
    before = (
        f"weights:{folder.path / 'warm-start'}" if settings.warm_start and settings.steps else folder.manifest.agent
    )
    agents = (["--agent", before], ["--agent", f"weights:{folder.path / last.name}"])
    say_how_to_measure(
        settings.environment, *agents, layers=settings.layers, families=settings.family, drill=settings.drill
    )


class _Announcer:
    """Names the folder first of all, so that whoever kills the command knows where it is."""

    def started(self, training: "TrainingFolder") -> None:
        saved = training.checkpoints()
        news = f"Resuming {training.path} after step {saved[-1].step}" if saved else f"Saving to {training.path}"
        say(inert(news), err=True)

    def played(self, step: int, record: object, verdict: object, usage: object) -> None:
        pass

    def saved(self, checkpoint: object) -> None:
        pass
