"""One command in one new sandbox. Files go in and come out through pipes, so nothing touches the host's disk."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from secondweek._errors import SecondweekError
from secondweek.sandbox import _walls

_MIB = 2**20
_GRACE_SECONDS = 30
_LONGEST_COMMAND = 100_000


@dataclass(frozen=True, slots=True)
class Limits:
    """memory_bytes holds for each process and for all together. files_bytes bounds the files handed back."""

    seconds: float = 10
    memory_bytes: int = 512 * _MIB
    processes: int = 32
    disk_bytes: int = 32 * _MIB
    output_bytes: int = _MIB // 4
    files_bytes: int = _MIB

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < 2**62 or (name == "disk_bytes" and value < _MIB):
                raise SecondweekError(f"The limit {name} cannot be {value}. Give more than 0, and 1 MiB of disk.")


@dataclass(frozen=True, slots=True)
class Ran:
    """output: standard output and error together.

    files: the text files left in the working folder, outside `.git`. None if they passed `files_bytes`.
    stopped: the limit that ended the command, if one did.
    """

    exit_code: int
    output: str
    files: dict[str, str] | None
    stopped: Literal["time", "memory", "output"] | None


def run(command: str, files: Mapping[str, str] | None = None, *, stdin: str = "", limits: Limits | None = None) -> Ran:
    """Run a bash command in a folder that holds `files`, which maps relative paths to text."""
    files, limits = dict(files or {}), limits or Limits()
    _check(command, files, stdin, limits)
    job = {"command": command, "files": files, "stdin": stdin, "limits": asdict(limits)}
    account = _walls.account()
    try:
        ended = subprocess.run(
            [*_walls.command_line(limits.disk_bytes), _walls.PYTHON, "-I", "-S", "-c", _supervisor()],
            input=json.dumps(job).encode(),
            capture_output=True,
            timeout=limits.seconds + _GRACE_SECONDS,
            env={},
            cwd="/",
            user=account,
            group=account,
            extra_groups=None if account is None else [],
        )
    except subprocess.TimeoutExpired:
        return Ran(137, "", None, "time")
    except OSError as error:
        raise _cannot_start(str(error)) from error
    if ended.returncode:
        raise _cannot_start(ended.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return Ran(**json.loads(ended.stdout))


def require() -> None:
    """Raises `SecondweekError`, with the mend, unless commands can be run on this machine."""
    if (ran := run("git --version && python3 -m unittest --help")).exit_code:
        raise _cannot_start(ran.output.strip().rpartition("\n")[2])


def _cannot_start(why: str) -> SecondweekError:
    return SecondweekError(
        f"The sandbox did not start: {why[:300]!r}. It needs bubblewrap 0.8 or later (`{_walls.INSTALL}`), and "
        "unprivileged user namespaces, which containers and AppArmor often turn off."
    )


def _check(command: str, files: Mapping[str, str], stdin: str, limits: Limits) -> None:
    try:
        size = sum(len(text.encode()) + len(path.encode()) + 4096 for path, text in files.items())
        size, length = max(size, len(stdin.encode())), len(command.encode())
    except (UnicodeError, AttributeError):
        raise SecondweekError("The command, its input, and files and their paths must be text.") from None
    if "\0" in command or length > _LONGEST_COMMAND:
        raise SecondweekError(f"A command has no NUL and at most {_LONGEST_COMMAND} bytes. Put it in a file.")
    if size > limits.disk_bytes // 2:
        raise SecondweekError("The files or the input do not fit in the sandbox. Raise Limits.disk_bytes.")
    for path in files:
        parts = path.split("/")
        is_plain = all(part not in ("", ".", "..") and len(part.encode()) < 256 for part in parts)
        is_under_a_file = any("/".join(parts[:n]) in files for n in range(1, len(parts)))
        if not is_plain or is_under_a_file or "\0" in path or len(path) > 500:
            raise SecondweekError(f"{path[:80]!r} cannot be a file in the sandbox. Give a plain relative path.")


@cache
def _supervisor() -> str:
    return Path(__file__).with_name("_supervisor.py").read_text(encoding="utf-8")
