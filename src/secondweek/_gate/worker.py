"""Does one job on a restored revision. Whatever the revision's code does costs only this process."""

import importlib
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from secondweek._audit.foreign.manifest.worker import end_now, stop_with
from secondweek._errors import SecondweekError
from secondweek._gate.content.contents import Contents
from secondweek._gate.isolation import Copy

_JOBS = {"examine": "examining", "reproduce": "reproducing", "watch": "canary.watching"}


def main(asked: Path, answered: Path) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=stop_with, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    job, fields, arguments = json.loads(asked.read_bytes())
    copy = Copy(**fields | {"scratch": Path(fields["scratch"]), "contents": Contents(**fields["contents"])})
    function = getattr(importlib.import_module(f"secondweek._gate.{_JOBS[job]}"), job)
    if copy.contents.kind == "environment":  # so that a package which imports itself by name gets this copy
        sys.path.insert(0, str((copy.folder / copy.contents.path).parent))
    with suppress(KeyboardInterrupt):
        try:
            answer: dict[str, Any] = {"value": function(copy, **arguments)}
        except SecondweekError as error:
            answer = {"error": str(error)}
        except Exception as error:
            answer = {"error": f"The check failed with {error!r:.300}."}
        # A user's example may hold NaN, which JSON cannot.
        answered.write_text(json.dumps(json.loads(json.dumps(answer, default=str), parse_constant=str)))
    end_now()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
