"""Serves the pages on the loopback address, to this machine's own browser."""

import errno
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from secondweek._errors import SecondweekError
from secondweek._view.listing import BadQuery
from secondweek._view.opened import NotFound
from secondweek._view.pages import Pages, error_page

LOOPBACK, USUAL_PORT = "127.0.0.1", 8214
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)  # any port, for a tunnel
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def application(root: Path) -> ASGIApp:
    handlers = dict.fromkeys((SecondweekError, OSError, HTTPException, Exception), _explained)
    pages = Starlette(routes=Pages(root).routes(), exception_handlers=handlers)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        # A site whose name has been pointed at this machine still sends its own name.
        is_ours = _OUR_HOST.fullmatch(Headers(scope=scope).get("host", ""))
        answer = pages if is_ours else PlainTextResponse(f"Open this as {LOOPBACK} or localhost.", 403)
        await answer(scope, receive, send_with_headers)

    return guarded


def serve(root: Path, port: int | None, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` is given the address once requests are taken."""
    config = uvicorn.Config(
        application(root),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",  # a failure is explained on its page, and a request's text stays out of the terminal
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    with _listening(port) as listener, suppress(KeyboardInterrupt):
        ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])


def _listening(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        why = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
        raise SecondweekError(f"Port {port} {why}. Give another, or leave out --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, NotFound):
        return error_page(404, "Not found", str(error))
    if isinstance(error, BadQuery):
        return error_page(400, "No such filter", str(error))
    if isinstance(error, HTTPException):
        message = "The viewer only reads." if error.status_code == 405 else "There is no page at this address."
        return error_page(error.status_code, error.detail, message)
    if isinstance(error, SecondweekError | OSError):
        return error_page(422, "This cannot be shown", str(error))
    return error_page(
        500, "This cannot be shown", f"{error!r}. If its files are as they were written, please report it."
    )
