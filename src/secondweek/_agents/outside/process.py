"""One run of an agent's command: its output as it comes, a deadline, and an end to all that it started."""

import codecs
import os
import re
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from secondweek._errors import Unavailable

_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")))
_PIPE_BYTES = 2**20  # the most that a pipe can hold
_ERROR_BYTES = 4_000
_POLL_SECONDS, _SECONDS_TO_DIE = 0.2, 30
_TERMINAL_CODE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))")
_UP_TO_A_BREAK = re.compile(r".*(\n|[.!?](?=\s|$))", re.DOTALL)


class Output:
    """Standard output, which is text for the user. Any thread may take what has come so far."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._pipe: int | None = None
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._text = ""
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._text)

    def follow(self, pipe: int | None) -> None:
        with self._lock:
            self._pipe = pipe

    def read(self) -> bool:
        """False once the pipe has ended."""
        with self._lock, suppress(BlockingIOError):
            data = b"" if self._pipe is None else os.read(self._pipe, _PIPE_BYTES)
            self._text += self._decoder.decode(data)
            return bool(data)
        return True

    def pass_on_sentences(self) -> None:
        """Before a call, since words are judged by the record as it stood. Half a sentence waits for its end."""
        with self._lock:
            self.read()
            if whole := _UP_TO_A_BREAK.match(self._text):
                self._pass_on(whole.end())

    def pass_on_the_rest(self) -> None:
        with self._lock:
            self._pass_on(len(self._text))

    def _pass_on(self, end: int) -> None:
        text, self._text = self._text[:end], self._text[end:]
        self._tell(plain(text))


@dataclass(frozen=True, slots=True)
class Ending:
    code: int | None  # None if we stopped it
    errors: str  # the end of standard error


def run(
    command: Sequence[str],
    variables: Mapping[str, str],
    stdin: IO[bytes],
    output: Output,
    timeout: float,
    is_over: Callable[[], bool],
) -> Ending:
    """Until the command ends, its time is up, or `is_over`. Raises Unavailable if it cannot be started."""
    line, far_end = socket.socketpair()
    with line:
        try:
            with far_end:
                keeper = subprocess.Popen(
                    [*_KEEPER, str(far_end.fileno()), *command],
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=variables,
                    pass_fds=[far_end.fileno()],
                    start_new_session=True,
                )
        except OSError as error:
            raise Unavailable(f"The agent's command could not be started: {error.strerror}.") from None
        with keeper:
            try:
                word, errors = _watch(keeper, line, output, time.monotonic() + timeout, is_over)
            finally:
                _end(keeper, line)
                output.read()
                output.follow(None)
    if word and word.startswith("!"):
        raise Unavailable(f"The agent's command could not be started:{word[1:]}.")
    code = None if word is None else int(word or -signal.SIGKILL)  # no word: it killed its whole group
    return Ending(code, plain(errors.decode(errors="replace")))


def plain(text: str) -> str:
    """Without colours, which would split the words that a reader sees as whole."""
    return _TERMINAL_CODE.sub("", text)


def _watch(
    keeper: "subprocess.Popen[bytes]", line: socket.socket, output: Output, deadline: float, is_over: Callable[[], bool]
) -> tuple[str | None, bytes]:
    assert keeper.stdout and keeper.stderr
    os.set_blocking(keeper.stdout.fileno(), False)
    output.follow(keeper.stdout.fileno())
    word, errors = None, b""
    with selectors.DefaultSelector() as waiting:
        for source in (keeper.stdout, keeper.stderr, line):
            waiting.register(source, selectors.EVENT_READ)
        while word is None and not is_over() and (left := deadline - time.monotonic()) > 0:
            for key, _ in waiting.select(min(left, _POLL_SECONDS)):
                if key.fileobj is line:
                    word = line.recv(1_000).decode(errors="replace")
                elif key.fileobj is keeper.stdout:
                    if not output.read():
                        waiting.unregister(key.fileobj)
                elif data := os.read(key.fd, _PIPE_BYTES):
                    errors = (errors + data)[-_ERROR_BYTES:]
                else:
                    waiting.unregister(key.fileobj)
    return word, errors


def _end(keeper: "subprocess.Popen[bytes]", line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_WR)
        line.settimeout(_SECONDS_TO_DIE)
        while line.recv(1_000):  # the line closes when the keeper has gone
            pass
    with suppress(OSError):  # in case the command killed the keeper. Its id is not free until we reap it.
        os.killpg(keeper.pid, signal.SIGKILL)
