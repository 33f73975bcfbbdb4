"""secondweek view"""

from typing import Annotated

from typer import Argument, Option

from secondweek._cli.options import AsJson
from secondweek._cli.terminal import inert, print_json, say
from secondweek._extras import need

_FOLDER = "A run, or a folder that holds runs and audits. By default, .secondweek."


def view(
    folder: Annotated[str | None, Argument(metavar="[DIR]", help=_FOLDER)] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="By default 8214, or any that is free.")] = None,
    as_json: AsJson = False,
) -> None:
    """Browse runs, audits, trainings and certificates in a browser, until Ctrl-C.

    It only reads, and answers only on this machine.
    """
    need("view", "starlette", "uvicorn")
    from secondweek._view.folder import find_root
    from secondweek._view.server import serve

    root = find_root(folder)

    def ready(url: str) -> None:
        if as_json:
            print_json({"url": url, "folder": str(root)})
        else:
            say(inert(f"Showing {root} at {url}"))
        say("Press Ctrl-C to stop.", err=True)

    serve(root, port, ready)
