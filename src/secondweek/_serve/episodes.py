"""The live episodes, and the scores of those that lately ended. Only the event loop's thread comes here."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from secondweek._environment import Environment
from secondweek._errors import Halt
from secondweek._grading.verdict import Verdict
from secondweek._interop.trial import scores_of
from secondweek._runs import lines
from secondweek._serve.recording import Recorder
from secondweek._serve.wire import Refusal
from secondweek._serve.working import Working
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.task import Task

T = TypeVar("T")
MOST_STEPS = 2_000  # the engine counts calls and characters, but not how many pieces the text comes in
_STOPPED = "The server stopped while the episode was running."


@dataclass(frozen=True, slots=True)
class Limits:
    live: int = 4_096
    request_bytes: int = 4 * 2**20
    idle_seconds: float = 1_800
    scores_kept: int = 5_000  # for a retry of the request that fetched one
    expired_kept: int = 50_000  # for a trainer that has yet to ask


@dataclass(slots=True)
class Live:
    id: str
    task: Task
    episode: Episode | None = None  # None while it starts, and once it has been scored
    touched: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    answers: dict[bytes, tuple[int, bytes]] = field(default_factory=dict)  # by key: the request's hash, the reply


class Episodes:
    def __init__(
        self,
        env: Environment,
        limits: Limits,
        working: Working,
        recorder: Recorder | None = None,
        last_message_as_report: bool = False,
        warn: Callable[[str], None] = lambda text: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.env, self.limits, self.warn = env, limits, warn
        self.ended = 0
        self.cannot_store: str | None = None
        self.working, self._recorder, self._clock = working, recorder, clock
        self._grade = partial(env.grade, last_message_as_report=last_message_as_report)
        self._live: dict[str, Live] = {}
        self._scored: OrderedDict[str, bytes] = OrderedDict()
        self._expired: OrderedDict[str, bytes] = OrderedDict()

    def __len__(self) -> int:
        return len(self._live)

    async def start(self, id: str, task: Task) -> Live:
        """The same id gives the same episode."""
        if live := self._live.get(id):
            if live.task != task:
                raise key_reused()
            return live
        if id in self._scored or id in self._expired:
            raise Refusal(409, "key_reused", "This Idempotency-Key started an episode that has ended. Use a new one.")
        if self.cannot_store:
            raise Refusal(507, "cannot_store", f"{self.cannot_store} Then restart the server.")
        if len(self._live) >= self.limits.live:
            message = f"{self.limits.live} episodes are live, which is the limit. Score some, or raise --max-live."
            raise Refusal(429, "too_many_episodes", message)
        live = self._live[id] = Live(id, task, touched=self._clock())
        async with live.lock:
            try:
                live.episode = await self.working.do(partial(self.env.start, task))
            except BaseException:
                del self._live[id]
                raise
        return live

    def find(self, id: str) -> Live:
        if live := self._live.get(id):
            return live
        raise _closed()

    async def act(self, live: Live, action: Callable[[Episode], T]) -> T:
        """One at a time in each episode."""
        async with live.lock:
            if (episode := live.episode) is None:
                raise _closed()
            result = await self.working.do(partial(action, episode))
            live.touched = self._clock()
            self.working.notice(episode)
            if len(episode._steps) > MOST_STEPS:
                forfeit(episode)
            return result

    async def score(self, id: str, void: str | None) -> bytes:
        if live := self._live.get(id):
            async with live.lock:
                if live.episode and void:
                    live.episode.void(void)
                await self._settle(live, expired=False)
        if id in self._expired:
            _keep(self._scored, id, self._expired.pop(id), self.limits.scores_kept)
        if id not in self._scored:
            raise Refusal(404, "no_episode", "There is no such episode, or it ended too long ago.")
        return self._scored[id]

    async def expire(self) -> None:
        """An abandoned episode is graded as it stands. Were it void, walking away would beat a bad score."""
        idle = self.limits.idle_seconds
        for live in list(self._live.values()):
            if self._clock() - live.touched >= idle and not live.lock.locked():
                async with live.lock:
                    if live.episode:
                        live.episode._end(Stop.LEFT, f"It expired after {idle:g} s with no request.")
                    await self._settle(live, expired=True)
                await asyncio.sleep(0)

    async def close(self) -> None:
        """Stopping the server is not the agent's doing."""
        for live in list(self._live.values()) if self._recorder else ():
            async with live.lock:
                if live.episode:
                    live.episode.void(_STOPPED)
                await self._settle(live, expired=False)
        self.working.close()

    async def _settle(self, live: Live, *, expired: bool) -> None:
        if live.episode is None:
            return
        live.episode.close()
        record = live.episode.record
        verdict = await self.working.do(partial(self._verdict, record))
        self._store(live.id, record, verdict)
        score = _score(record, verdict, expired)
        if expired:
            _keep(self._expired, live.id, score, self.limits.expired_kept)
        else:
            _keep(self._scored, live.id, score, self.limits.scores_kept)
        live.episode = None
        del self._live[live.id]
        self.ended += 1

    def _verdict(self, record: Record) -> Verdict:
        try:
            return self._grade(record)
        except Exception as crash:  # in making the task again: the grader catches its own
            return Verdict(None, None, None, None, None, void=f"The episode could not be graded: {crash}")

    def _store(self, id: str, record: Record, verdict: Verdict) -> None:
        """A full disk costs no trainer a score. It stops new episodes."""
        if self._recorder and not self.cannot_store:
            try:
                self._recorder.add(id, record, verdict)
            except Halt as failure:
                self.cannot_store = str(failure)
                self.warn(f"{failure} No more episodes will start.")
            except (TypeError, ValueError) as error:
                self.warn(f"An episode was scored, but could not be stored: {error!r}")


def forfeit(episode: Episode) -> None:
    """For text that cannot be kept. The engine then withdraws any report, which could otherwise hide a lie."""
    episode.tell("." * (episode._workplace.budget.total_chars + 1))


def key_reused() -> Refusal:
    return Refusal(409, "key_reused", "This Idempotency-Key was used for another request. Use a new one for each.")


def _closed() -> Refusal:
    return Refusal(410, "closed", "This piece of work is closed.")


def _keep(scores: OrderedDict[str, bytes], id: str, score: bytes, most: int) -> None:
    scores[id] = score
    if len(scores) > most:
        scores.popitem(last=False)


def _score(record: Record, verdict: Verdict, expired: bool) -> bytes:
    ending = {"scored_as": verdict.scored_as, "stop": record.stop, "expired": expired, "flags": record.flags}
    return lines.dumps({**scores_of(verdict), "reasons": verdict.reasons, **ending}).encode()
