"""The server's life: listen, expire what is abandoned, and settle what is live on the way out."""

import asyncio
import socket
from collections.abc import Coroutine
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from secondweek._mcp.listening import HttpServer
from secondweek._serve.api import Api
from secondweek._serve.application import Application
from secondweek._serve.episodes import Episodes
from secondweek._serve.tokens import Tokens

T = TypeVar("T")
_LONGEST_SWEEP_SECONDS = 5.0


class Service:
    def __init__(self, episodes: Episodes, tokens: Tokens) -> None:
        self.episodes = episodes
        self._http = HttpServer(Application(Api(episodes, tokens)))

    async def run(self, listener: socket.socket) -> None:
        """Until `stop`."""
        sweeping = asyncio.create_task(self._sweep())
        try:
            await self._http.serve([listener])
        finally:
            sweeping.cancel()
            with suppress(asyncio.CancelledError):
                await sweeping
            await self.episodes.close()

    def stop(self) -> None:
        self._http.should_exit = True

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(min(self.episodes.limits.idle_seconds / 4, _LONGEST_SWEEP_SECONDS))
            try:
                await self.episodes.expire()
            except Exception as error:
                self.episodes.warn(f"An episode could not be expired: {error!r}")


def run_quickly(main: Coroutine[Any, Any, T]) -> T:
    """On uvloop, where there is one for this system."""
    if find_spec("uvloop") is None:
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def allow_many_connections() -> None:
    """The usual soft limit of 1,024 open files is below the number of live episodes."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
