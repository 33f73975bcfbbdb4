"""What both kinds of outside agent share: a seat over MCP, and the control that tells an outage from a failure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from secondweek._mcp.hosting import Lent, shared_host
from secondweek._mcp.server import server_for
from secondweek._workplace.seat import Seat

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
    copy = seat._episode.fork()
    copy.close()
    return Seat(copy)


def calls_made(seat: Seat) -> int:
    return seat._episode._calls
