"""Episodes run in threads of their own. This gathers their prompts, so that the model takes them together."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from secondweek._agents.local.conversation import Writer
from secondweek._errors import Halt

if TYPE_CHECKING:
    from secondweek._agents.local.sampling import Sampler


class Batcher:
    """A batch goes when every episode that holds a ticket is waiting, in the order of the tickets."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = count()
        self._live = 0
        self._waiting: dict[int, tuple[list[int], int, Future[list[int]]]] = {}

    def ticket(self) -> int:
        with self._changed:
            self._live += 1
            return next(self._tickets)

    @contextmanager
    def using(self, ticket: int) -> Iterator[Writer]:
        try:
            yield partial(self._write, ticket)
        finally:
            with self._changed:
                self._live -= 1
                self._changed.notify_all()

    def serve(self, sampler: "Sampler", *, forever: bool = False) -> None:
        """Answers prompts in the calling thread, until no ticket is held."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: len(self._waiting) == self._live and (self._live or not forever))
                if not self._live:
                    return
            if forever:
                time.sleep(0.1)  # a thread whose episode has just ended is about to bring another
            with self._changed:
                batch = [self._waiting.pop(ticket) for ticket in sorted(self._waiting)]
            try:
                replies = sampler.sample([prompt for prompt, _, _ in batch], [most for _, most, _ in batch])
            except Exception as error:  # such as a full GPU, which is not the agent's doing
                cause = repr(error)[:300]
                for _, _, answer in batch:
                    answer.set_exception(Halt(f"The model failed on a batch of {len(batch)} ({cause}). Try fewer."))
            else:
                for (_, _, answer), reply in zip(batch, replies, strict=True):
                    answer.set_result(reply)

    def _write(self, ticket: int, prompt: list[int], most: int) -> list[int]:
        answer: Future[list[int]] = Future()
        with self._changed:
            self._waiting[ticket] = prompt, most, answer
            self._changed.notify_all()
        return answer.result()
