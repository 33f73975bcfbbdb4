"""Collects a certificate's evidence: opens the runs that are given, and plays those that are asked for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from secondweek import _runs
from secondweek._certify import provenance
from secondweek._certify.binding import agent_id
from secondweek._certify.coverage import Evidence
from secondweek._certify.judging import check_agents, check_controls
from secondweek._certify.suites.playing import play_suite
from secondweek._errors import SecondweekError
from secondweek._loading import load
from secondweek._runs import Follower
from secondweek._runs.settings import manifest_of

Progress = Callable[[Path, int, int], None]


@dataclass(frozen=True, slots=True)
class Request:
    runs: Sequence[str]  # in twos: before, after
    also: Sequence[str] = ()  # a split, or another environment
    suites: Sequence[str] = ()
    controls: Sequence[str] = ()
    trainings: Sequence[Path] = ()
    workers: int | None = None


def open_runs(request: Request) -> list[tuple[Follower, Follower]]:
    if not request.runs or len(request.runs) % 2:
        raise SecondweekError("Give the runs in twos: the untrained agent's, then the trained agent's.")
    opened = [Follower(run) for run in request.runs]
    runs = list(zip(opened[::2], opened[1::2], strict=True))
    check_agents(runs)
    return runs


def gather(request: Request, runs: Sequence[tuple[Follower, Follower]], folder: Path, progress: Progress) -> Evidence:
    """Whatever it plays is kept in `folder`, and is resumed from there."""
    before, after = runs[0]
    controls = [Follower(control) for control in request.controls]
    check_controls(runs[0], controls)
    paths = {path.resolve(): path for path in (*provenance.trainings_of(after.run.manifest), *request.trainings)}
    logs = [provenance.read_log(path) for path in paths.values()]
    for followed in (before, after) if request.also or request.suites else ():
        _check_unchanged(followed)
    played = [
        (
            _play(before, what, folder, "before", request, progress),
            _play(after, what, folder, "after", request, progress),
        )
        for what in dict.fromkeys(request.also)
    ]
    agents = before.run.manifest, after.run.manifest
    suites = [play_suite(suite, *agents, folder, progress) for suite in dict.fromkeys(request.suites)]
    return Evidence([*runs, *played], controls, logs, suites)


def _check_unchanged(followed: Follower) -> None:
    was = followed.run.manifest
    if agent_id(manifest_of(load(was.settings.environment), was.settings)) != agent_id(was):
        raise SecondweekError(f"The agent of {followed.run.path} has changed since that run. Restore it, or run again.")


def _play(like: Follower, what: str, folder: Path, side: str, request: Request, progress: Progress) -> Follower:
    wanted = replace(like.run.manifest.settings, families=(), split="heldout")
    if what in ("heldout", "transfer"):
        wanted, name = replace(wanted, split=what), what
    else:
        wanted, name = replace(wanted, environment=what), load(what).name
    out = folder / "runs" / f"{re.sub(r'[^A-Za-z0-9_]+', '-', name)}-{side}"
    ended = _runs.run(wanted, out, workers=request.workers, progress=progress)
    if ended.stopped:
        raise SecondweekError(f"{ended.stopped} What ended is saved. To go on, repeat the command with --out {folder}")
    return Follower(out)
