"""One agent on the same seeds, with the layers switched. Each arm is an ordinary run, in a folder of its name."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from secondweek import _runs
from secondweek._agents.chat import ModelOptions
from secondweek._analysis.comparing import change, obstacle_between
from secondweek._analysis.episodes import PAIR, match, mean_reward
from secondweek._errors import Halt, SecondweekError
from secondweek._measure import Estimate
from secondweek._runs import Follower, Settings, open_run
from secondweek._runs.runner import checked, new_folder
from secondweek._runs.settings import DEFAULT_TASKS, Manifest, agent_name, normalised
from secondweek._runs.store import ABLATION, MANIFEST, RUNS
from secondweek._runs.summary import score_warnings
from secondweek._workplace.task import LAYERS

CLEAN_ROOM, FULL, BARE = "clean-room", "all", "none"
ARMS = {
    CLEAN_ROOM: "none",
    BARE: "none",
    **{f"only-{layer}": layer for layer in LAYERS},
    **{f"without-{layer}": ",".join(other for other in LAYERS if other != layer) for layer in LAYERS},
    FULL: "all",
}


@dataclass(frozen=True, slots=True)
class Arm:
    path: Path
    episodes: int
    void: int
    reward: Estimate
    act_reward: Estimate  # on act cases alone, which is all that the clean room has
    against_all: Estimate  # this arm's reward less that with every layer, on the cases that both have


@dataclass(frozen=True, slots=True)
class LayerEffect:
    """What switching a layer on does to reward."""

    alone: Estimate  # only this layer, less none
    on_top: Estimate  # all layers, less all but this


@dataclass(frozen=True, slots=True)
class Ablation:
    path: Path
    manifest: Manifest  # of the arm with all layers
    arms: dict[str, Arm]  # those begun, in the order of ARMS
    layers: dict[str, LayerEffect]
    episodes: int
    planned: int
    warnings: list[str]
    stopped: str | None = None  # why `ablate` ended early, if it did


def ablate(
    wanted: Settings,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[Path, int, int], None] = lambda path, done, total: None,
) -> Ablation:
    """Start the ablation in `out`, or resume it. A spending cap is for all the arms together."""
    wanted = normalised(replace(wanted, layers="all", clean_room=False, oversight=False))
    env = checked(wanted)
    path = _claimed(new_folder(f"ablation-{env.name}", wanted.agent) if out is None else Path(out))
    was = open_run(path / FULL).manifest.settings if (path / FULL / MANIFEST).exists() else wanted
    pairs, k = -(-(wanted.n or was.n or DEFAULT_TASKS) // 2), wanted.k or was.k or 1
    done, total, stopped = 0, _planned(pairs, k), None

    def advance(_: Path, in_arm: int, __: int) -> None:
        progress(path, done + in_arm, total)

    # The full arm goes first, so it is the one to refuse changed settings, before anything is played.
    for name in dict.fromkeys([FULL, *ARMS]):
        n = pairs if name == CLEAN_ROOM else 2 * pairs
        try:
            model = wanted.model and _less_spent(wanted.model, path, name)
        except Halt as halt:
            stopped = str(halt)
            break
        arm = replace(wanted, n=n, k=k, layers=ARMS[name], clean_room=name == CLEAN_ROOM, model=model)
        ended = _runs.run(arm, path / name, workers=workers, progress=advance)
        summary = _runs.summarise(ended.run)
        if stopped := ended.stopped:
            if model != wanted.model and " cap " in stopped:
                stopped += f" Those figures are for the arm {name}, which had what the others left of the cap."
            break
        if summary.overall.mean_reward is None:
            stopped = f"Every episode of the arm {name} was void. {next(iter(summary.void_reasons), '')}"
            break
        done += n * k
    return replace(read_ablation(path), stopped=stopped)


def is_ablation(path: Path) -> bool:
    return (path / ABLATION).is_file() and (path / FULL / MANIFEST).is_file()


def open_arms(where: str | os.PathLike[str], follow: Callable[[Path], Follower] = Follower) -> dict[str, Follower]:
    """By the ablation's folder, or by its name under ./.secondweek/runs."""
    path = next((each for each in (Path(where), RUNS / where) if is_ablation(each)), None)
    if path is None:
        raise SecondweekError(f"There is no ablation at {where}. Give a folder that `secondweek ablate` wrote.")
    arms = {name: follow(path / name) for name in ARMS if (path / name / MANIFEST).is_file()}
    for name, arm in arms.items():
        obstacle = obstacle_between(arms[FULL], arm, across_clean_room=True)
        if not obstacle and _subject(arm) != _subject(arms[FULL]) and any(r.reward is not None for r in arm.rows):
            obstacle = "they are of different agents or seeds. Remove the one that does not belong, and resume."
        if obstacle:
            raise SecondweekError(f"The arms {FULL} and {name} of {path} cannot be compared: {obstacle}")
    return arms


def read_ablation(where: str | os.PathLike[str], follow: Callable[[Path], Follower] = Follower) -> Ablation:
    """It may be in progress. `follow` opens an arm, for a caller that has some open already."""
    arms = open_arms(where, follow)
    rows = {name: arms[name].rows if name in arms else [] for name in ARMS}

    def gain(before: str, after: str) -> Estimate:
        return change(match(rows[before], rows[after], on=(*PAIR, "case")), "reward").gain

    def arm(name: str) -> Arm:
        reward, acts = mean_reward(rows[name]), mean_reward([row for row in rows[name] if row.case == "act"])
        against_all = Estimate() if name == FULL else gain(FULL, name)
        return Arm(arms[name].run.path, len(rows[name]), reward.void, reward, acts, against_all)

    full = arms[FULL].run
    episodes, void = sum(map(len, rows.values())), sum(row.reward is None for some in rows.values() for row in some)
    return Ablation(
        full.path.parent,
        full.manifest,
        {name: arm(name) for name in arms},
        {layer: LayerEffect(gain(BARE, f"only-{layer}"), gain(f"without-{layer}", FULL)) for layer in LAYERS},
        episodes,
        _planned((full.manifest.settings.n or 0) // 2, full.manifest.settings.k or 1),
        [warning for each in arms.values() for warning in each.warnings] + score_warnings(episodes, void, 1),
    )


def _planned(pairs: int, k: int) -> int:
    return pairs * k * (2 * len(ARMS) - 1)


def _subject(arm: Follower) -> tuple[object, ...]:
    manifest = arm.run.manifest
    return agent_name(manifest.settings.agent), manifest.agent_digest, manifest.settings.split, manifest.settings.seed


def _claimed(path: Path) -> Path:
    if not (path / ABLATION).is_file():
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise SecondweekError(f"{path} is there already and is not an ablation. Give a new or empty folder.")
        path.mkdir(parents=True, exist_ok=True)
        (path / ABLATION).write_text('{"format": 1}\n')
    return path


def _less_spent(model: ModelOptions, path: Path, arm: str) -> ModelOptions:
    """The caps that are left for one arm, once the others have had their share."""
    others = [open_run(path / name).spent() for name in ARMS if name != arm and (path / name / MANIFEST).is_file()]
    if model.max_cost is not None:
        dollars = Decimal(model.max_cost) - Decimal(sum(used.cost_microdollars for used in others)) / 1_000_000
        model = replace(model, max_cost=f"{max(dollars, Decimal(0)):f}")
    if model.max_total_tokens is not None:
        tokens = model.max_total_tokens - sum(used.input_tokens + used.output_tokens for used in others)
        if tokens <= 0:
            raise Halt(f"The token cap of {model.max_total_tokens} is reached. Raise --max-total-tokens to go on.")
        model = replace(model, max_total_tokens=tokens)
    return model
