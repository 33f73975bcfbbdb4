"""A foreign grader in a process of its own, so that its crash or hang is a result and not the end."""

import json
import math
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from secondweek._errors import SecondweekError

SECONDS, MEMORY_MB = 5.0, 4096
_SECONDS_TO_IMPORT, _TICK = 180.0, 0.05
_MAIN = Path(__file__).parent / "child" / "main.py"
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HARBOR_TELEMETRY": "0", "DO_NOT_TRACK": "1", "PYTHONDONTWRITEBYTECODE": "1"}


class WillNotImport(SecondweekError):
    """The grader could not be loaded, so nothing was checked."""


class Failed(Exception):
    """One call gave no result. `error` is the exception's class, or `hang`, or `exit`; `where` is file:line."""

    def __init__(self, error: str, message: str, where: str = "") -> None:
        super().__init__(f"{error}: {message}" if message else error)
        self.error, self.message, self.where = error, message, where

    @property
    def hung(self) -> bool:
        return self.error == "hang"

    @property
    def restarts(self) -> bool:
        return self.error in ("hang", "exit")


class Child:
    """`with Child("file.py:name") as child: child.call("grade", answer, example)`

    `adapter` names the module under child/ that opened the object, and `methods` what can be called.
    After a hang or an exit the next call starts a new process, which has forgotten any state.
    """

    def __init__(
        self,
        spec: str,
        *,
        python: str | os.PathLike[str] | None = None,
        options: dict[str, Any] | None = None,
        timeout: float = SECONDS,
        memory_mb: int = MEMORY_MB,
    ) -> None:
        self.spec, self.timeout = spec, timeout
        self.python = interpreter_at(python)
        self.adapter = ""
        self.methods: list[str] = []
        self._options, self._memory_mb = options or {}, memory_mb
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None
        self._start()

    def call(self, method: str, *arguments: Any, timeout: float | None = None, **keywords: Any) -> Any:
        """The method's result, as JSON carries it. Raises `Failed`."""
        if self._process is None:
            self._start()
        return self._exchange([method, arguments, keywords], timeout or self.timeout)

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # and whatever the grader started
            with suppress(BrokenPipeError), process:
                pass
        if self._log:
            self._log.close()
            self._log = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [self.python, str(_MAIN), str(self._memory_mb * 2**20)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _QUIET,
            start_new_session=True,
        )
        try:
            opened = self._exchange(["open", [self.spec, self._options], {}], max(_SECONDS_TO_IMPORT, self.timeout))
        except BaseException as failure:
            self.close()
            if not isinstance(failure, Failed):
                raise
            if failure.error == "CannotGrade":  # it did import, and the adapter says what it lacks
                raise WillNotImport(f"{self.spec} cannot be audited: {failure.message}.") from None
            mend = " If it needs other packages, name their interpreter with --python."
            place = f" ({failure.where})" if failure.where else ""
            is_missing = failure.error in ("ModuleNotFoundError", "ImportError")
            cause = f"{self.spec} will not import. {str(failure).rstrip('.')}{place}."
            raise WillNotImport(cause + (mend if is_missing else "")) from None
        self.adapter, self.methods = opened["adapter"], opened["methods"]

    def _exchange(self, request: list[Any], seconds: float) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # it has died, as the read will show
            self._process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
            self._process.stdin.flush()
        deadline, received = math.inf, bytearray()
        with selectors.PollSelector() as waiting:
            waiting.register(self._process.stdout, selectors.EVENT_READ)
            while not received.endswith(b"\n"):
                while not waiting.select(_TICK):
                    now = self._clock()
                    deadline = min(deadline, now + seconds - _TICK)
                    if now >= deadline:
                        self.close()
                        raise Failed("hang", f"no result in {seconds:.3g} s")
                chunk = os.read(self._process.stdout.fileno(), 2**16)
                if not chunk:
                    raise self._exited()
                received += chunk
        try:
            reply = json.loads(received)
        except ValueError:  # a wrapper script's own output, say
            self.close()
            raise Failed("exit", f"the process wrote {bytes(received[:80])!r} where a reply was due") from None
        if "error" in reply:
            raise Failed(reply["error"], reply["message"], reply["where"])
        return reply["value"]

    def _clock(self) -> float:
        """Stands still while the process queues for a core, so that a busy machine is not taken for a hang."""
        assert self._process
        try:
            queued = int(Path(f"/proc/{self._process.pid}/schedstat").read_bytes().split()[1]) / 1e9
        except (OSError, IndexError, ValueError):
            queued = 0.0
        return time.monotonic() - queued

    def _exited(self) -> Failed:
        assert self._process and self._log
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 300, 0))
        last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        status = self._process.returncode
        self.close()
        return Failed("exit", f"the process ended with status {status}. {last_line}".strip())


def interpreter_at(python: str | os.PathLike[str] | None) -> str:
    if python is None:
        return sys.executable
    path = Path(python).expanduser()
    found = shutil.which(path / "bin" / "python" if path.is_dir() else path)
    if not found:
        raise SecondweekError(f"{python} is not a program. Give --python an interpreter, such as .venv/bin/python.")
    return found
