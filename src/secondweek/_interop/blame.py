"""Whose fault it is when a framework's request to the model fails. The rules are those of the native endpoint."""

from collections.abc import Awaitable, Callable

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Reply
from secondweek._interop.conversation import Conversation
from secondweek._workplace.record import Stop

CONTROL = "Reply with the word ok."
CONTROL_TOKENS = 16
RETRIES = 5

_THE_MODELS_DOING = (Kind.OVERFLOW, Kind.GARBLED, Kind.FILTERED)
_IN_DOUBT = (Kind.TIMEOUT, Kind.UNREACHABLE, Kind.BROKEN, Kind.REJECTED)


async def reply_or_end(
    conversation: Conversation, ask: Callable[[], Awaitable[Reply]], control: Callable[[], Awaitable[object]]
) -> Reply | None:
    """The next reply, or None with the episode ended. Both functions raise `Failure`.

    A model can make a request fail by what it wrote. So a void rests on `control`, which holds none of its words.
    """
    episode = conversation.episode
    try:
        return await ask()
    except Failure as first:
        failure = first
    if failure.kind is Kind.REJECTED and not conversation.turns:
        episode.void(f"The model's endpoint refused the opening request ({failure.full}).")
        return None
    if failure.kind in _IN_DOUBT:
        if outage := await _outage(control):
            episode.void(_not_answering(outage.brief if outage.kind is Kind.ACCOUNT else outage.full))
            return None
        try:
            return await ask()  # it may only just have come back
        except Failure as second:
            failure = second

    if failure.kind is Kind.GARBLED:
        return Reply(cut=True)
    if failure.kind in (Kind.ACCOUNT, Kind.BUSY):
        episode.void(_not_answering(failure.brief))
    else:
        episode._end(Stop.CONTEXT_FULL if failure.kind is Kind.OVERFLOW else Stop.AGENT_ERROR, failure.brief)
    return None


async def _outage(control: Callable[[], Awaitable[object]]) -> Failure | None:
    try:
        await control()
    except Failure as failure:
        return None if failure.kind in _THE_MODELS_DOING else failure
    return None


def _not_answering(how: str) -> str:
    return f"The model's endpoint is not answering ({how}). Check its address and key, and that it is up."
