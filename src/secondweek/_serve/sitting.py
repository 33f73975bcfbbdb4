"""One episode for one MCP agent. Its score goes into a run, and never to the agent."""

import re
import secrets
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from secondweek._environment import Environment
from secondweek._interop.trial import choose
from secondweek._mcp.hosting import Lent
from secondweek._mcp.server import server_for
from secondweek._runs.lines import Head
from secondweek._runs.settings import Settings
from secondweek._runs.store import RUNS
from secondweek._serve.recording import recording
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Seat
from secondweek._workplace.task import Task
from secondweek._world import keyed

QUIET_SECONDS = 3.0  # after the close-out, for whatever more the agent has to say
_WAIT_SECONDS = 120


def pick(
    env: Environment, split: str, layers: str, families: Sequence[str], seed: int | None, drill: str | None
) -> Task:
    """For a seed, the task that `play start` gives."""
    seed = secrets.randbits(48) if seed is None else seed
    names = env._families_in(split, families or None)
    tasks = choose(env, 4 * len(names), split, layers, seed, families=names, drill=drill)
    return tasks[keyed.number("play", seed) % len(tasks)]


class Sitting:
    def __init__(self, env: Environment, spec: str, task: Task, out: Path | None) -> None:
        name = re.sub(r"\W+", "-", env.name)
        self.path = out or RUNS / f"mcp-{name}-{keyed.digest([env.digests.world, env.digests.grader])[:6]}"
        self._env, self._settings = env, Settings(spec, "mcp")
        self._episode = env.start(task)
        self._was_read = False
        self._touched = time.monotonic()
        self._lent = Lent(Seat(self._episode), self._touch)
        self.server = server_for(self._lent.reach, self._note_reading)
        with recording(self.path, env, self._settings, _WAIT_SECONDS):
            pass  # a folder that will not do is refused now, and not after the work

    def wait(self, stopped: threading.Event) -> None:
        """Until the episode has ended and gone quiet, or we are stopped."""
        while not stopped.wait(0.1):
            if self._episode.done and time.monotonic() - self._touched > QUIET_SECONDS:
                return

    def settle(self) -> tuple[Head, Record] | None:
        """None if no agent so much as read the request: many programs start a server only to list its tools."""
        self._lent.take_back()
        self._episode.close()
        record = self._episode.record
        self._lent.give(Seat(self._episode.fork()))  # so that a client which stays is told that the work is closed
        if not (self._was_read or record.steps):
            return None
        verdict = self._env.grade(record)
        with recording(self.path, self._env, self._settings, _WAIT_SECONDS) as recorder:
            return recorder.add(secrets.token_hex(8), record, verdict), record

    def _note_reading(self) -> None:
        self._was_read = True

    def _touch(self) -> None:
        self._touched = time.monotonic()
