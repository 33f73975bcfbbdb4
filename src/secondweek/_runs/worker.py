"""A worker process, and the parent's handle on one.

Each is a fresh interpreter: nothing is forked, and the caller's main module is not imported again.
A process pool would not do, as one death breaks it without saying which episode was in hand.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, NoReturn

from secondweek._agents.rollout import resolve
from secondweek._errors import Halt, SecondweekError
from secondweek._loading import load
from secondweek._runs.playing import Job, play_job, void_line
from secondweek._runs.settings import Manifest, manifest_of

_COMMAND = (sys.executable, "-P", "-c", "from secondweek._runs.worker import serve; serve()")
_PIPE_BROKE = (OSError, EOFError, pickle.UnpicklingError)


class Worker:
    """Plays one job at a time. It starts its process on first use, and again after a death."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, job: Job) -> bytes:
        if self._process is None:
            # In a session of its own, so that Ctrl-C reaches the parent alone.
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, start_new_session=True)
            try:
                self._ask((sys.path, self._manifest))
            except _PIPE_BROKE:
                raise Halt(f"A worker died while loading ({self.close()}). Try fewer --workers.") from None
        try:
            return self._ask(job)
        except _PIPE_BROKE:
            return void_line(job, self._manifest.digests, f"The worker process died ({self.close()}).")

    def kill(self) -> None:
        """Safe from any thread."""
        if process := self._process:
            process.kill()

    def close(self) -> str:
        """Ends the process, and says how it ended."""
        process, self._process = self._process, None
        if process is None:
            return ""
        with suppress(OSError), process:  # closes its input, which it takes as the word to leave
            pass
        code = process.wait()
        return f"signal {-code}" if code < 0 else f"exit code {code}"

    def _ask(self, message: object) -> bytes:
        assert self._process and self._process.stdin and self._process.stdout
        _send(self._process.stdin, message)
        answer: bytes | str = pickle.load(self._process.stdout)
        if isinstance(answer, str):
            raise Halt(answer)
        return answer


def serve() -> NoReturn:
    """Answers each job with a line, or with the words of a halt."""
    requests, answers = _take_pipes()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        sys.path[:], manifest = inbox.get()
        settings = manifest.settings
        env, agent = load(settings.environment), resolve(settings.agent, playbook=settings.playbook)
        if manifest_of(env, settings) != manifest:
            raise Halt(
                "The environment or the agent is not the same in a worker process. "
                "Do not edit them during a run, and keep unseeded randomness out of the environment."
            )
        _send(answers, b"")
        while True:
            _send(answers, play_job(env, agent, inbox.get(), settings.last_message_as_report))
    except SecondweekError as error:
        _send(answers, str(error))
    finally:
        os._exit(1)  # whatever threads the agent left running


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves them out of the agent's way: it reads nothing, and what it prints goes to standard error."""
    pipes = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if hasattr(os, "register_at_fork"):  # or a child of the agent's would hold them open after our death
        os.register_at_fork(after_in_child=lambda: [os.dup2(nothing, pipe) for pipe in pipes])
    return os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")


def _listen(requests: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes however the parent ends, SIGKILL included."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
