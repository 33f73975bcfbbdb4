"""Runs one command, and leaves none of its processes behind: when it ends, or when our parent hangs up or dies.

It is run as a script, as the leader of a new session, and imports only the standard library.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def main(line: int, command: list[str]) -> None:
    """Writes the exit code to `line`, or why the command could not be started."""
    if sys.platform == "linux":  # a process that leaves its parent and its session still ends up as our child
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        os.write(line, f"! {error.strerror}".encode())
        return
    threading.Thread(target=_kill_on_hanging_up, args=(line, child), daemon=True).start()
    code = child.wait()
    while orphans := _children():
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
        for pid in orphans:
            os.waitpid(pid, 0)  # by now its own children are ours
    with contextlib.suppress(OSError):
        os.write(line, str(code).encode())


def _kill_on_hanging_up(line: int, child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        os.read(line, 1)
    child.kill()


def _children() -> list[int]:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return []
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]), sys.argv[2:])
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)  # all that other systems have. It ends this process too.
