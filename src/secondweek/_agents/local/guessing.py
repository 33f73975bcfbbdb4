"""Guesses how a reply goes on, from what followed the same tokens before.

Calls are mostly set forms and copied values. A pass of the model takes little longer for several tokens than for one,
so it checks the guesses all at once. A wrong guess costs time, and never changes what is drawn.
"""

from collections.abc import Sequence

_LONGEST, _SHORTEST = 8, 2  # tokens that must match
_MOST_KEPT = 200_000


class Phrases:
    """For each run of tokens, the one that last followed it."""

    def __init__(self) -> None:
        self._next: dict[tuple[int, ...], int] = {}

    def note(self, ids: Sequence[int], start: int = 0) -> None:
        if len(self._next) > _MOST_KEPT:
            self._next.clear()
        for place in range(start, len(ids)):
            for length in range(_SHORTEST, min(_LONGEST, place) + 1):
                self._next[tuple(ids[place - length : place])] = ids[place]

    def after(self, run: tuple[int, ...]) -> int | None:
        return self._next.get(run)


def guess(so_far: Sequence[int], most: int, *sources: Phrases) -> list[int]:
    """The longest match wins, and then the earlier source."""
    tail, guessed = list(so_far[-_LONGEST:]), list[int]()
    while len(guessed) < most:
        runs = (tuple(tail[-length:]) for length in range(_LONGEST, _SHORTEST - 1, -1))
        found = (token for run in runs for source in sources if (token := source.after(run)) is not None)
        if (token := next(found, None)) is None:
            break
        guessed.append(token)
        tail.append(token)
    return guessed
