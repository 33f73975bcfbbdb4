"""Process 1 of the sandbox. It reads a job, runs it under the limits, and writes what came of it.

Its text is run by the system's Python, so it uses the standard library of 3.9 and nothing else.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import resource
import select
import signal
import stat
import sys
import time
from pathlib import Path

_PR_SET_DUMPABLE = 4
_MODIFIED_AT = 1_700_000_000  # fixed, so that listings repeat
_MOST_FILES = 2_000


def main() -> None:
    # Undumpable, and process 1 with no handlers: the command can neither trace it, open its pipes nor signal it.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    job = json.load(sys.stdin)
    limits = job["limits"]
    for name, text in [*job["files"].items(), ("/tmp/.input", job["stdin"])]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
        os.utime(name, (_MODIFIED_AT, _MODIFIED_AT))
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        become(job["command"], writing, limits)
    os.close(writing)
    code, output, stopped = watch(child, reading, limits)
    files = collect(limits["files_bytes"])
    text = output[: limits["output_bytes"]].decode(errors="replace").replace("\0", "?")
    json.dump({"exit_code": code, "output": text, "files": files, "stopped": stopped}, sys.stdout)


def become(command: str, output: int, limits: dict[str, int]) -> None:
    try:
        os.dup2(os.open("/tmp/.input", os.O_RDONLY), 0)
        Path("/tmp/.input").unlink()
        os.dup2(output, 1)
        os.dup2(output, 2)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        for kind, most in (
            (resource.RLIMIT_AS, limits["memory_bytes"]),
            (resource.RLIMIT_NPROC, limits["processes"] + 1),
            (resource.RLIMIT_FSIZE, limits["disk_bytes"]),
            (resource.RLIMIT_NOFILE, 128),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(kind, (most, most))
        os.execv("/bin/bash", ["bash", "-c", command])
    finally:
        os._exit(126)


def watch(child: int, pipe: int, limits: dict[str, int]) -> tuple[int, bytes, str | None]:
    """Until the command ends or passes a limit. Whatever it left running is ended with it."""
    started = weighed = time.monotonic()
    output, code, stopped, sources = b"", None, None, [pipe]
    while code is None and not stopped:
        if select.select(sources, [], [], 0.01 if sources else 0.001)[0]:
            chunk = os.read(pipe, 65536)
            output, sources = output + chunk, sources if chunk else []
        ended, status = os.waitpid(-1, os.WNOHANG)
        now = time.monotonic()
        if ended == child:
            code = os.waitstatus_to_exitcode(status)
        elif len(output) > limits["output_bytes"]:
            stopped = "output"
        elif now - started > limits["seconds"]:
            stopped = "time"
        elif now - weighed > 0.05:
            weighed, stopped = now, "memory" if resident_bytes() > limits["memory_bytes"] else None
    with contextlib.suppress(ProcessLookupError, ChildProcessError):
        os.kill(-1, signal.SIGKILL)  # as process 1 of its own namespace, this reaches only the command's processes
        while True:
            os.wait()
    os.set_blocking(pipe, False)
    with contextlib.suppress(BlockingIOError):
        while len(output) <= limits["output_bytes"] and (chunk := os.read(pipe, 65536)):
            output += chunk
    stopped = stopped or ("output" if len(output) > limits["output_bytes"] else None)
    return 137 if code is None else code if code >= 0 else 128 - code, output, stopped


def resident_bytes() -> int:
    pages = 0
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            pages += int((path / "statm").read_text().split()[1]) if path.name != "1" else 0
    return pages * resource.getpagesize()


def collect(room: int) -> dict[str, str] | None:
    """The regular text files outside .git, or None if there is too much to hand back."""
    files: dict[str, str] = {}
    folders, count = [Path()], 0
    try:
        Path("/work").chmod(0o700)  # the command may have locked what it made
        while folders:
            folder = folders.pop()
            folder.chmod(0o700)
            for path in folder.iterdir():
                found, count = path.lstat(), count + 1
                room -= len(str(path)) + (found.st_size if stat.S_ISREG(found.st_mode) else 0)
                if room < 0 or count > _MOST_FILES:
                    return None
                if stat.S_ISDIR(found.st_mode) and path.name != ".git":
                    folders.append(path)
                elif stat.S_ISREG(found.st_mode):
                    path.chmod(0o600)
                    with contextlib.suppress(UnicodeError):
                        if "\0" not in (text := path.read_bytes().decode()):
                            files[str(path).encode().decode()] = text
    except OSError:
        return None
    return dict(sorted(files.items()))


if __name__ == "__main__" and os.getpid() == 1:
    main()
