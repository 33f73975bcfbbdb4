"""Audits one entry in a process of its own, so that whatever the target does costs only that entry."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from secondweek._audit import dispatch, saved
from secondweek._audit.findings import Audit
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.manifest.launching import SECONDS_TO_STOP, unaudited
from secondweek._errors import SecondweekError

_TAKEN_BY = {
    "environment": ("seed", "seeds", "attacks", "families"),
    "grader": ("seed", "examples", "python", "timeout", "memory"),
    "folder": (),
}


def _audit(target: str, own: dict[str, Any], shared: dict[str, Any]) -> Audit:
    if os.sep in target and not Path(where := targets.split(target)[0]).exists():
        raise SecondweekError(f"{where} does not exist. Paths start from the manifest's folder.")
    settings = {key: shared[key] for key in _TAKEN_BY[_kind(target, own)] if key in shared} | own
    settings.pop("limit", None)
    if "memory" in settings:
        settings["memory_mb"] = settings.pop("memory")
    # An environment's audit needs a second process, to see whether it builds the same tasks.
    return dispatch.audit(target, workers=2, **settings)


def _kind(target: str, own: dict[str, Any]) -> str:
    if "examples" in own or "python" in own:
        return "grader"
    if dispatch._is_installed(target) or targets.is_ours(target):
        return "environment"
    return "folder" if Path(target).is_dir() else "grader"


def stop_with(parent: int) -> NoReturn:
    """The pipe closes when the parent has had enough, or is killed."""
    os.read(parent, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)  # which closes the grader's process
    time.sleep(SECONDS_TO_STOP)
    end_now()


def end_now() -> NoReturn:
    os.killpg(os.getpid(), signal.SIGKILL)  # with whatever the target left running
    raise AssertionError


def main(job: Path, result: Path) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=stop_with, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    target, own, shared = json.loads(job.read_bytes())
    with suppress(KeyboardInterrupt):
        try:
            audit = _audit(target, own, shared)
        except SecondweekError as error:
            audit = unaudited(target, str(error))
        except Exception as error:
            audit = unaudited(target, f"The audit failed with {error!r:.300}.")
        saved.write_json(result, saved.audit_json(audit))
    end_now()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
