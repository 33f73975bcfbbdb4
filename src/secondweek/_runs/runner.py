"""Plays whatever a run still lacks."""

import itertools
import os
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from secondweek._agents import chat, kinds
from secondweek._agents.rollout import resolve
from secondweek._environment import Environment
from secondweek._errors import Halt, SecondweekError
from secondweek._loading import load
from secondweek._runs import lines, settings
from secondweek._runs.files import Appender
from secondweek._runs.lanes import Player, play_all
from secondweek._runs.playing import Job, play_job
from secondweek._runs.settings import DEFAULT_TASKS, Manifest, Settings
from secondweek._runs.spreading import Spread
from secondweek._runs.store import RUNS, SPEND, Run, holding
from secondweek._runs.worker import Worker
from secondweek._workplace.seat import Agent, Seat, Usage

VOID_STREAK = 20
_MODEL_CALLS_AT_ONCE = 8
_BASELINE_EPISODES_A_WORKER = 100  # fewer take less time than a process takes to start


@dataclass(frozen=True, slots=True)
class Ended:
    run: Run
    played: int  # by this call, and not by an earlier one
    stopped: str | None  # why it ended early, if it did. It can then be resumed.
    warnings: tuple[str, ...] = ()


def run(
    wanted: Settings,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[Path, int, int], None] = lambda path, done, total: None,
) -> Ended:
    """Start the run in `out`, or resume it. `progress` is told at the start and after each episode."""
    if workers is not None and workers < 1:
        raise SecondweekError(f"--workers is {workers}. Give 1 or more.")
    wanted = settings.normalised(wanted)
    env = checked(wanted)
    manifest = settings.manifest_of(env, wanted)
    spread = None if ray is None else Spread.checked(ray, wanted)

    path = new_folder(env.name, wanted.agent) if out is None else Path(out)
    with holding(path) as found, ExitStack() as files:
        stored = found or Run(path, manifest)
        jobs, total = _plan(stored, manifest, env)
        warnings = tuple(stored.warnings)
        episodes = files.enter_context(closing(stored.appender()))
        spend = files.enter_context(closing(Appender(path / SPEND)))
        keeper = _Keeper(
            episodes, None if wanted.model else spend, lambda n: progress(path, total - len(jobs) + n, total)
        )
        stopped = None
        try:
            progress(path, total - len(jobs), total)
            if spread:
                at_once = workers or (_MODEL_CALLS_AT_ONCE if wanted.model else None)
                spread.play_all(jobs, stored.manifest, at_once, stored.spent(), keeper.keep, partial(_log, spend))
            else:
                play_all(jobs, _players(env, stored, spend, len(jobs), workers), keeper.keep)
        except Halt as halt:
            stopped = str(halt)
        except KeyboardInterrupt:
            stopped = "Interrupted."
    return Ended(stored, keeper.played, stopped, warnings)


def checked(wanted: Settings) -> Environment:
    """Finds whatever is wrong with normalised settings, before a folder is made."""
    env = load(wanted.environment)
    env.start(replace(wanted, n=1).tasks(env)[0]).close()
    resolve(wanted.agent, wanted.model, playbook=wanted.playbook)
    return env


def _plan(stored: Run, manifest: Manifest, env: Environment) -> tuple[list[Job], int]:
    """Checks and saves the settings. Gives the jobs left, and the size of the whole run."""
    scored: set[str] = set()
    voids: dict[str, int] = {}
    for each in stored:
        if each.head.is_void:
            voids[each.head.id] = each.offset
        else:
            scored.add(each.head.id)
    _check_resumable(stored, manifest, bool(scored), bool(voids))

    was, now = stored.manifest.settings, manifest.settings
    n, k = now.n or was.n or env._default_tasks or DEFAULT_TASKS, now.k or was.k or 1
    if voids:
        n, k = max(n, was.n or 0), max(k, was.k or 0)
    tasks = replace(now, n=n).tasks(env)
    stored.save(replace(manifest, settings=replace(now, n=len(tasks) // now.copies, k=k)))
    every = (Job(number, attempt + 1, task) for number, task in enumerate(tasks, 1) for attempt in range(k))
    # Voids go last, the longest untried first, so that lasting ones cannot stop the rest from being played.
    jobs = sorted((job for job in every if job.id not in scored), key=lambda job: voids.get(job.id, -1))
    return jobs, len(tasks) * k


def _check_resumable(stored: Run, new: Manifest, has_scores: bool, has_voids: bool) -> None:
    """Until something is scored, a mistyped model or address can be mended in place."""
    old = stored.manifest
    if old.kind != "run":
        raise SecondweekError(f"{stored.path} holds episodes from `{settings.source_of(old)}`. Use another --out.")
    if (n := new.settings.n) and not new.settings.clean_room:
        new = replace(new, settings=replace(new.settings, n=n + n % 2))  # as stored: whole pairs
    differences = settings.task_differences(old, new) if has_scores or has_voids else []
    if has_scores:
        differences += settings.scoring_differences(old, new)
    if differences:
        raise SecondweekError(
            f"{stored.path} holds a different run: {'; '.join(differences)}. "
            "Go back to what it was made with, or use another --out."
        )
    if has_scores and old.digests.grader != new.digests.grader:
        raise SecondweekError(
            f"The grader's digest was {old.digests.grader} and is now {new.digests.grader}. "
            f"Rescore what is there with `secondweek regrade {stored.path}` and then resume, or use another --out."
        )


def _players(env: Environment, stored: Run, spend: Appender, jobs: int, workers: int | None) -> list[Player]:
    wanted = stored.manifest.settings
    in_thread = partial(play_job, env, last_message_as_report=wanted.last_message_as_report)
    if wanted.model:
        model = resolve(wanted.agent, wanted.model, stored.spent(), wanted.playbook)
        assert not isinstance(model, str)
        is_manual = chat.is_model(wanted.agent) and chat.model_of(wanted.agent).startswith("manual")
        at_once = workers or (1 if is_manual else _MODEL_CALLS_AT_ONCE)
        return [partial(in_thread, _logging_spend(model, spend))] * min(at_once, jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(workers or cores, jobs)
    if not kinds.is_users_agent(wanted.agent):
        processes = min(processes, jobs // _BASELINE_EPISODES_A_WORKER)
        if processes < 2:
            return [partial(in_thread, wanted.agent)]
    return [Worker(stored.manifest) for _ in range(processes)]


def _logging_spend(model: Agent, spend: Appender) -> Agent:
    """Each request is logged as it is paid for, so that a cap also counts episodes that never ended."""

    def agent(seat: Seat) -> object:
        class Logged(Seat):
            def spend(self, input_tokens: int = 0, output_tokens: int = 0, cost_microdollars: int = 0) -> None:
                seat.spend(input_tokens, output_tokens, cost_microdollars)
                _log(spend, Usage(input_tokens, output_tokens, cost_microdollars))

        return model(Logged(seat._episode))

    return agent


def _log(spend: Appender, usage: Usage) -> None:
    spend.add(lines.dumps(usage).encode() + b"\n")


@dataclass
class _Keeper:
    episodes: Appender
    spend: Appender | None  # None where the agent logs its own
    progress: Callable[[int], None]
    played: int = 0
    void_streak: int = 0

    def keep(self, line: bytes) -> None:
        head = lines.head_of(line)
        self.episodes.add(line)
        if self.spend and head.usage != Usage():
            _log(self.spend, head.usage)
        self.played += 1
        self.progress(self.played)
        self.void_streak = self.void_streak + 1 if head.is_void else 0
        if self.void_streak >= VOID_STREAK:
            raise Halt(f"{VOID_STREAK} episodes in a row were void. The last: {head.verdict.void}")


def new_folder(lead: str, agent: str) -> Path:
    words = re.sub(r"[^\w.]+", "-", f"{lead}-{settings.agent_name(agent)}")[:80].strip("-.")
    name = f"{words}-{time.strftime('%Y%m%d-%H%M%S')}"
    RUNS.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = RUNS / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path
