"""Plays jobs on a Ray cluster. Lines come back to the process that gave the command, and it alone writes the run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from secondweek._agents import chat, kinds, playbook
from secondweek._agents.rollout import resolve
from secondweek._cluster import away
from secondweek._cluster.bundle import Bundle
from secondweek._cluster.cluster import Lost, bundle_for, check_ray, connected
from secondweek._environment import Environment
from secondweek._errors import Halt, SecondweekError
from secondweek._loading import load, split_spec
from secondweek._runs.playing import Job, play_job, void_line
from secondweek._runs.settings import Manifest, Settings, manifest_of
from secondweek._workplace.seat import Agent, Seat, Usage

_CORES_WHILE_WAITING = 0.25  # an episode that waits on a model still takes a process


@dataclass(frozen=True, slots=True)
class Played:
    line: bytes | None  # None after a halt
    used: Usage
    halt: str = ""


@dataclass(frozen=True)
class Spread:
    address: str
    bundle: Bundle

    @classmethod
    def checked(cls, address: str, wanted: Settings) -> "Spread":
        """Finds what is wrong before a folder is made."""
        agent = wanted.agent
        if kinds.is_weights(agent):
            raise SecondweekError("Weights are run in one process. Leave out --ray, or serve them as an openai: model.")
        if agent.startswith(("http://", "https://")) or (
            chat.is_model(agent) and chat.model_of(agent).startswith("manual")
        ):
            raise SecondweekError("This agent is reached from this machine, so it cannot be spread. Leave out --ray.")
        files = [split_spec(agent)[0]] if kinds.is_users_agent(agent) else [Path.cwd()] * kinds.is_outside(agent)
        bundle = bundle_for([wanted.environment], files)
        if wanted.playbook:
            path = Path(wanted.playbook)
            bundle.add(path / playbook.FILE if path.is_dir() else path)
        check_ray(address)
        return cls(address, bundle)

    def play_all(
        self,
        jobs: Sequence[Job],
        manifest: Manifest,
        at_once: int | None,
        spent: Usage,
        keep: Callable[[bytes], None],
        log: Callable[[Usage], None],
    ) -> None:
        """As `lanes.play_all`. `log` gets what a model used for each episode, whether or not that ended."""
        if not jobs:
            return
        halts: list[Halt] = []
        # Drawn one by one, so each is told of all that has been spent by then.
        calls = ((manifest, job, spent) for job in jobs if not halts)
        cores = _CORES_WHILE_WAITING if manifest.settings.model else 1
        with connected(self.address, self.bundle) as cluster:
            for (_, job, _), played in cluster.each(play, calls, at_once, cores):
                if isinstance(played, Lost):
                    played = Played(void_line(job, manifest.digests, played.why), Usage())
                if played.used != Usage():
                    log(played.used)
                    spent = _sum(spent, played.used)
                try:
                    if played.line is None:
                        raise Halt(played.halt)
                    keep(played.line)
                except Halt as halt:
                    halts.append(halt)
        if halts:
            raise halts[0]


def play(manifest: Manifest, job: Job, spent: Usage) -> Played:
    """Runs on a worker."""
    settings, env, agent = _loaded(manifest)
    seats: list[Seat] = []
    if settings.model:  # opened for each episode, so that its caps count from the run's total
        agent = _noting_seat(resolve(settings.agent, settings.model, spent, settings.playbook), seats)
    try:
        line, halt = play_job(env, agent, job, settings.last_message_as_report), ""
    except Halt as error:
        line, halt = None, str(error)
    return Played(line, seats[0].usage if seats else Usage(), halt)


@cache
def _loaded(manifest: Manifest) -> tuple[Settings, Environment, str | Agent]:
    at_home = manifest.settings
    settings = replace(
        at_home,
        environment=away.environment_here(at_home.environment),
        agent=away.here(at_home.agent) if kinds.is_users_agent(at_home.agent) else at_home.agent,
        playbook=at_home.playbook and away.here(at_home.playbook),
    )
    env = load(settings.environment)
    if replace(manifest_of(env, settings), settings=at_home) != manifest:
        raise SecondweekError(
            "The environment or the agent is not the same as here. Keep unseeded randomness out of the environment, "
            "and its data in its own folder."
        )
    env.start(replace(settings, n=1).tasks(env)[0]).close()  # a node may lack what it needs, such as a sandbox
    return settings, env, resolve(settings.agent, settings.model, playbook=settings.playbook)


def _noting_seat(model: str | Agent, seats: list[Seat]) -> Agent:
    def agent(seat: Seat) -> object:
        assert not isinstance(model, str)
        seats.append(seat)
        return model(seat)

    return agent


def _sum(a: Usage, b: Usage) -> Usage:
    return Usage(
        a.input_tokens + b.input_tokens, a.output_tokens + b.output_tokens, a.cost_microdollars + b.cost_microdollars
    )
