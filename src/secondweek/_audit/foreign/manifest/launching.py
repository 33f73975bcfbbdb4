"""Starts the process that audits one entry, and ends it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from secondweek._audit import saved
from secondweek._audit.findings import Audit
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.manifest import inputs
from secondweek._audit.foreign.manifest.entries import Entry

SECONDS_TO_STOP = 3
_LIMIT, _TICK = 1800, 0.05
_CHILD = str(Path(targets.__file__).parent / "child")


def unaudited(target: str, cause: str) -> Audit:
    return Audit(target, (), not_checked=(f"Anything. {cause}",), details={"probed": False, "error": cause})


def audited(entry: Entry, home: Path, stop: threading.Event) -> tuple[Audit, set[str]]:
    """The audit, and the files that it depended on."""
    limit = (entry.shared | entry.own).get("limit", _LIMIT)
    with tempfile.TemporaryDirectory(prefix="secondweek-") as scratch:
        job, result, log, output = (Path(scratch, name) for name in ("job", "result", "opened", "output"))
        job.write_text(json.dumps([entry.target, entry.own, entry.shared], default=str, skipkeys=True))
        with output.open("wb") as written:
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", job, result],
                cwd=home,
                env=os.environ | inputs.watching(log),
                stdin=subprocess.PIPE,
                stdout=written,
                stderr=written,
                start_new_session=True,
            )
        is_late = not waited_for(worker, limit, stop)
        if not result.exists():
            cause = (
                f"The audit took more than {limit:g} s. Raise `limit`." if is_late else cause_of_death(worker, output)
            )
            return unaudited(entry.target, cause), set()
        audit = saved.read_audit(result)
        read = {path for path in inputs.opened(log) if not path.startswith(scratch)}
    return audit, _with_the_rest(read, entry, audit, home)


def _with_the_rest(read: set[str], entry: Entry, audit: Audit, home: Path) -> set[str]:
    """Nothing, if the audit failed or the grader's interpreter was not watched: the next run then tries again."""
    has_child = audit.details.get("adapter", "folder") not in ("folder", "harbor")
    is_watched = any(_CHILD.startswith(path) or path.startswith(_CHILD) for path in read)
    if "error" in audit.details or not read or (has_child and not is_watched):
        return set()
    where = home / entry.target if (home / entry.target).exists() else home / targets.split(entry.target)[0]
    python = (entry.shared | entry.own).get("python", sys.executable)
    programs = (shutil.which(str(each)) for each in (home / python, home / python / "bin/python", python))
    return read | {str(where), *filter(None, programs)}


def waited_for(worker: "subprocess.Popen[bytes]", limit: float, stop: threading.Event) -> bool:
    """Whether it ended by itself. Either way, nothing of it is left running."""
    deadline = time.monotonic() + limit
    while worker.poll() is None and time.monotonic() < deadline and not stop.wait(_TICK):
        pass
    has_ended = worker.poll() is not None
    with worker:
        assert worker.stdin
        worker.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(SECONDS_TO_STOP + 1)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)
    return has_ended


def cause_of_death(worker: "subprocess.Popen[bytes]", output: Path) -> str:
    with output.open("rb") as file:
        file.seek(max(output.stat().st_size - 300, 0))
        last_line = file.read().decode(errors="replace").strip().rpartition("\n")[2]
    return f"The audit's process ended with status {worker.returncode}. {last_line}".strip()
