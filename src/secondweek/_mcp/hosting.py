"""MCP on loopback, from a thread of its own, for callers that are not async."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from anyio import to_thread
from mcp.server.lowlevel import Server
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from secondweek._mcp.http import answer
from secondweek._mcp.listening import HttpServer, listen, origin
from secondweek._workplace.seat import Seat

_starting = threading.Lock()


class Lent:
    """A seat in another program's hands, until it is taken back."""

    def __init__(self, seat: Seat, before_each: Callable[[], None] = lambda: None) -> None:
        self._seat: Seat | None = seat
        self._before_each = before_each
        self._lock = threading.Lock()

    async def reach(self, action: Callable[[Seat], Any]) -> Any:
        return await to_thread.run_sync(self._act, action)

    def take_back(self) -> None:
        """Waits for a call in hand. None acts after this."""
        with self._lock:
            self._seat = None

    def give(self, seat: Seat) -> None:
        self._seat = seat

    def _act(self, action: Callable[[Seat], Any]) -> Any:
        with self._lock:
            if self._seat is None:
                raise RuntimeError("This piece of work is closed.")
            self._before_each()
            return action(self._seat)


class Host:
    def __init__(self, port: int = 0) -> None:
        listener = listen(port=port)
        self._origin = origin(listener)
        self._servers: dict[str, Server[Any]] = {}
        self._http = HttpServer(self._application)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._http.serve([listener])), daemon=True)
        self._thread.start()

    @contextmanager
    def serving(self, server: Server[Any]) -> Iterator[str]:
        """Gives a URL that cannot be guessed."""
        path = f"/mcp/{secrets.token_hex(16)}"
        self._servers[path] = server
        try:
            yield self._origin + path
        finally:
            del self._servers[path]

    def close(self) -> None:
        self._http.should_exit = True
        self._thread.join()

    async def _application(self, scope: Scope, receive: Receive, send: Send) -> None:
        if server := self._servers.get(scope["path"].rstrip("/")):
            await answer(server, scope, receive, send)
        else:
            await PlainTextResponse("There is nothing at this address.", 404)(scope, receive, send)


def shared_host() -> Host:
    """One for the whole process."""
    with _starting:
        return _host()


@cache
def _host() -> Host:
    return Host()
