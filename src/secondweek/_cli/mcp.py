"""secondweek mcp. Over stdio it prints nothing of the grading, even to standard error, which the client reads."""

import threading
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from secondweek._cli.options import AsJson, Drill, Env, Families, Full, Layers, Split
from secondweek._cli.serve import stopping_on_signals
from secondweek._cli.terminal import command, print_json, say, stray_output_to_stderr
from secondweek._errors import SecondweekError
from secondweek._extras import need

if TYPE_CHECKING:
    from secondweek._serve.sitting import Sitting


def mcp(
    env: Env,
    http: Annotated[bool, Option("--http", help="Use streamable HTTP on loopback, and not stdio.")] = False,
    port: Annotated[int | None, Option(min=0, max=65535, help="With --http. By default, any that is free.")] = None,
    family: Families = None,
    split: Split = "train",
    layers: Layers = "all",
    drill: Drill = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same task. The default is random.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run that the episode is added to.")] = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Offer one episode to an MCP agent.

    The record and its score are saved in a run, and the agent is shown neither.
    """
    need("mcp", "mcp", "uvicorn")
    if not http and (as_json or port is not None):
        raise SecondweekError(f"{'--json' if as_json else '--port'} goes with --http. Add it, or leave this out.")
    from secondweek._loading import load
    from secondweek._runs.settings import environment_spec
    from secondweek._serve.sitting import Sitting, pick

    with stray_output_to_stderr():
        environment = load(env)
        task = pick(environment, split, layers, family or (), seed, drill)
        sitting = Sitting(environment, environment_spec(env), task, out)
    stopped = threading.Event()
    with stopping_on_signals(stopped.set):
        if http:
            _over_http(sitting, stopped, port or 0, full, as_json)
        else:
            _over_stdio(sitting, stopped)


def _over_stdio(sitting: "Sitting", stopped: threading.Event) -> None:
    from secondweek._mcp.stdio import serve_in_background

    say("Waiting for an MCP client on standard input.", err=True)
    serve_in_background(sitting.server, stopped)
    sitting.wait(stopped)
    if sitting.settle():
        say(f"Saved in {sitting.path.resolve()}", err=True)
    while not stopped.wait(0.2):
        pass


def _over_http(sitting: "Sitting", stopped: threading.Event, port: int, full: bool, as_json: bool) -> None:
    from secondweek._cli.episode_view import episode_json, print_episode
    from secondweek._mcp.hosting import Host
    from secondweek._mcp.server import READ_REQUEST

    with stray_output_to_stderr(), closing(Host(port)) as host, host.serving(sitting.server) as url:
        say(f"Connect your agent to {url}", err=True)
        say(f"Tell it to call {READ_REQUEST}, and do the work. Ctrl-C ends the episode as it stands.", err=True)
        sitting.wait(stopped)
        ended = sitting.settle()
    if ended is None:
        raise SecondweekError("No agent read the request, so nothing was saved. Connect one to the URL next time.")
    head, record = ended
    if as_json:
        print_json(episode_json(head, record) | {"run": str(sitting.path.resolve())})
    else:
        print_episode(head, record, full=full)
        say(f"\nSaved. To see it again: {command('show', sitting.path, head.label)}")
