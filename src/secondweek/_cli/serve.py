"""secondweek serve"""

import os
import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from secondweek._cli.model_options import LastMessage
from secondweek._cli.options import AsJson, Env
from secondweek._cli.terminal import command, inert, print_json, say, stray_output_to_stderr, warn
from secondweek._errors import SecondweekError
from secondweek._extras import need

_THREADS = "Threads for tools that wait, or 0 for none. By default they are used once a tool has gone outside."


def serve(
    env: Env,
    host: Annotated[str, Option(help="The address to listen on. There is no TLS.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8215,
    out: Annotated[Path | None, Option(metavar="DIR", help="Store every episode in this run.")] = None,
    max_live: Annotated[int, Option(min=1, help="The most episodes that may be live at once.")] = 4_096,
    max_request_bytes: Annotated[int, Option(min=1_024, help="The largest request.")] = 4 * 2**20,
    idle_seconds: Annotated[float, Option(min=0.1, help="An episode left for this long is graded.")] = 1_800,
    threads: Annotated[int | None, Option(min=0, help=_THREADS)] = None,
    last_message_as_report: LastMessage = False,
    as_json: AsJson = False,
) -> None:
    """Serve an environment over HTTP, for a trainer in any language, until Ctrl-C.

    The trainer's token is SECONDWEEK_TOKEN. If that is not set, one is made and kept in a file while the server runs.
    """
    need("serve", "uvicorn", "starlette", "mcp")
    from secondweek._loading import load
    from secondweek._mcp.listening import is_loopback, listen, origin
    from secondweek._runs.settings import Settings, environment_spec
    from secondweek._serve import openapi, running, tokens
    from secondweek._serve.episodes import Episodes, Limits
    from secondweek._serve.recording import recording
    from secondweek._serve.working import Working

    if not idle_seconds < float("inf"):
        raise SecondweekError("--idle-seconds must be a finite number.")
    given = os.environ.pop(tokens.VARIABLE, "")  # so that no command of a tool's inherits it
    token = given or tokens.new_trainer_token()
    checker = tokens.Tokens(token)
    with ExitStack() as held:
        with stray_output_to_stderr():
            environment = load(env)
            working = Working(environment, threads)
            environment.start(environment.tasks(1, environment._splits[0])[0]).close()
            listener = held.enter_context(listen(host, port))
            settings = Settings(environment_spec(env), "serve", last_message_as_report=last_message_as_report)
            recorder = held.enter_context(recording(out, environment, settings)) if out else None
            limits = Limits(max_live, max_request_bytes, idle_seconds)
            episodes = Episodes(environment, limits, working, recorder, last_message_as_report, warn)
            service = running.Service(episodes, checker)
        url = origin(listener)
        token_file = None if given else held.enter_context(_token_file(token, listener.getsockname()[1]))
        if not is_loopback(listener):
            warn(f"Other machines can reach {url}, and tokens travel in the clear. Use a private network or TLS proxy.")
        held.enter_context(stopping_on_signals(service.stop))
        running.allow_many_connections()
        if as_json:
            paths = {"token_file": token_file and str(token_file), "run": out and str(out.resolve())}
            print_json({"url": url, "openapi": url + openapi.PATH, "environment": environment.name} | paths)
        else:
            say(inert(f"Serving {environment.name} at {url}. The API is described at {url}{openapi.PATH}"))
            if token_file:
                say(inert(f"For the trainer: export {tokens.VARIABLE}=$(cat {shlex.quote(str(token_file))})"))
        say("Press Ctrl-C to stop.", err=True)
        with stray_output_to_stderr():
            running.run_quickly(service.run(listener))
    if episodes.cannot_store:
        raise SecondweekError(f"{episodes.cannot_store} Episodes that ended after that were scored, but not stored.")
    if out and episodes.ended:
        say(f"Stored {episodes.ended} episode(s). Next: {command('report', out)}", err=True)


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first asks for an orderly end. A second Ctrl-C does not wait for it."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.getsignal(number) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}

    def handle(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop()

    for number in before:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _token_file(token: str, port: int) -> Iterator[Path]:
    from secondweek._runs.files import STATE

    path = (STATE / "serve" / f"{port}.token").resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # left by a server that was killed
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(token)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
