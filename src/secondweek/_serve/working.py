"""Where the engine's work is done: on the event loop, or on threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from secondweek._environment import Environment
from secondweek._workplace.episode import Episode

T = TypeVar("T")
_USUAL_THREADS = 32


class Working:
    """A hop to a thread costs more than most calls do, so it is made only for a world that waits on something.

    Such a world has a `ready` check, or keeps what it waited for in an episode's journal.
    """

    def __init__(self, env: Environment, threads: int | None) -> None:
        self._is_automatic = threads is None
        self.uses_threads = env._ready is not None if threads is None else threads > 0
        self._pool = ThreadPoolExecutor(threads or _USUAL_THREADS, "episode")

    async def do(self, work: Callable[[], T]) -> T:
        if self.uses_threads:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        return work()

    def notice(self, episode: Episode) -> None:
        if self._is_automatic and episode._state.journal:
            self.uses_threads = True

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
