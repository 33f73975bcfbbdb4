"""Notes each file that this interpreter opens, so that a manifest knows when an audit has gone stale.

Python runs this as it starts, since its folder is on PYTHONPATH. The interpreter may be old, and lack secondweek.
"""

import contextlib
import importlib
import os
import sys


def _watch(log: int) -> None:
    seen = set()

    def note(event: str, arguments: "tuple[object, ...]") -> None:
        if event not in ("open", "sqlite3.connect") or not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        with contextlib.suppress(Exception):  # or the grader's own call would fail
            flags = arguments[2] if event == "open" else 0
            mark = b"w" if isinstance(flags, int) and flags & os.O_TRUNC else b"r"
            line = mark + os.fsencode(os.path.abspath(arguments[0])) + b"\0"  # noqa: PTH100
            if line not in seen:
                seen.add(line)
                os.write(log, line)

    sys.addaudithook(note)


def _make_way() -> None:
    """For the interpreter's own sitecustomize, which this one hides."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]  # noqa: PTH120
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    with contextlib.suppress(KeyError, OSError):
        _watch(os.open(os.environ["SECONDWEEK_OPENED"], os.O_WRONLY | os.O_APPEND))
    _make_way()
