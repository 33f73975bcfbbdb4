"""The command line. A command imports the engine when it runs, so that `--help` is quick."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from secondweek._errors import SecondweekError

_INTERRUPTED = 130  # what typer makes of Ctrl-C


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0, 1 or 2, and never with a traceback."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    try:
        from secondweek._cli.app import app

        app(arguments, prog_name="secondweek")
        sys.exit(0)
    except SystemExit as leaving:
        # Typer has already told standard error of a usage error, and leaves while handling it.
        if "--json" in arguments and (usage_error := getattr(leaving.__context__, "format_message", None)):
            from secondweek._cli.terminal import print_json

            with suppress(OSError):
                print_json({"error": usage_error()})
        if leaving.code != _INTERRUPTED:
            raise
        message = "Interrupted."
    except (Exception, KeyboardInterrupt) as error:
        message = _explained(error)

    from secondweek._cli.terminal import report_failure

    report_failure(message, as_json="--json" in arguments)
    sys.exit(2)


def _explained(error: BaseException) -> str:
    if isinstance(error, SecondweekError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the room on the disk."
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} at {frame.filename}, line {frame.lineno}. If that is not your code, please report it."
