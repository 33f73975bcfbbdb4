"""What both kinds of outside agent share: a seat over MCP, and the control that tells an outage from a failure."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from secondweek._mcp.hosting import Lent, shared_host
from secondweek._mcp.server import server_for
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Stop
from secondweek._workplace.seat import Seat
from secondweek._workplace.workplace import Budget

# A void must rest on a request that holds nothing of the task, or failing would be a way out of a hard one.
CONTROL = "Reply with the word ok."


class AgentFailed(Exception):
    """The agent's own failure. The episode is graded as it stands."""


@contextmanager
def over_mcp(seat: Seat, before_each: Callable[[], None] = lambda: None) -> Iterator[str]:
    lent = Lent(seat, before_each)
    try:
        with shared_host().serving(server_for(lent.reach)) as url:
            yield url
    finally:
        lent.take_back()


def closed_copy(seat: Seat) -> Seat:
    """For the control: the same tools, and nothing behind them."""
    if episode := _episode(seat):
        with episode.fork() as twin:
            return Seat(twin)
    return copy.copy(seat)


def calls_made(seat: Seat) -> int:
    return episode._calls if (episode := _episode(seat)) else 0


def is_heard(seat: Seat) -> bool:
    """After a report its words are still checked. After any other ending, nothing that it does counts."""
    return episode._stop in (None, Stop.REPORTED) if (episode := _episode(seat)) else not seat.done


def most_chars(seat: Seat) -> int:
    return (episode._workplace.budget if (episode := _episode(seat)) else Budget()).total_chars


def _episode(seat: Seat) -> Episode | None:
    """A seat that only puts a question has none."""
    return seat._episode
