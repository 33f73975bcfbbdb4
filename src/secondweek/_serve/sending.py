"""The client's way to the server: retries, and putting requests that are made together into one."""

import asyncio
import json
import random
import secrets
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from secondweek._errors import SecondweekError, Unavailable
from secondweek._extras import need
from secondweek._serve.wire import loads

need("serve", "aiohttp")
import aiohttp  # noqa: E402

Json = dict[str, Any]
_PASSING = frozenset({502, 503, 504})  # from a proxy
_LONGEST_PAUSE_SECONDS = 5.0
_BATCHES_UNDER_WAY = 2  # one for the server to work on, and one waiting. Meanwhile the next one fills.
_MOST_IN_A_BATCH = 64
_LARGEST_IN_A_BATCH = 16_000
_jitter = random.Random()  # not the global one, which a trainer has seeded


class Refused(SecondweekError):
    """The server said no. `code` is stable: "too_many_episodes", for one."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, code, message)
        self.status, self.code, self.message = status, code, message

    def __str__(self) -> str:
        return self.message


class Sender:
    """Each request travels by itself."""

    def __init__(self, url: str, timeout: float, retries: int, connections: int) -> None:
        self._url, self._timeout, self._retries, self._connections = url.rstrip("/"), timeout, retries, connections
        self._session: aiohttp.ClientSession | None = None

    async def post(self, path: str, token: str, text: str) -> Json:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(16)}
        url, data, why = self._url + path, text.encode(), ""
        for attempt in range(self._retries + 1):
            if attempt:
                await asyncio.sleep(min(0.1 * 2**attempt, _LONGEST_PAUSE_SECONDS) * _jitter.uniform(0.5, 1))
            try:
                async with self._open().post(url, data=data, headers=headers, allow_redirects=False) as got:
                    if got.status not in _PASSING:
                        return self._answer(got.status, await got.read())
                    why = f"HTTP {got.status}"
            except (aiohttp.ClientError, TimeoutError) as error:
                why = type(error).__name__
        raise Unavailable(f"{self._url} is not answering ({why}). Check that `secondweek serve` is running there.")

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=self._connections, keepalive_timeout=60),
                # No total, which would count the wait for a free connection.
                timeout=aiohttp.ClientTimeout(sock_connect=self._timeout, sock_read=self._timeout),
                headers={"Content-Type": "application/json"},
                skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._session

    def _answer(self, status: int, raw: bytes) -> Json:
        with suppress(ValueError, KeyError, TypeError):
            return _accepted(status, loads(raw))
        raise Refused(status, "unknown", f"{self._url} answered HTTP {status}, but not as `secondweek serve` does.")


class _Waiting(NamedTuple):
    part: str
    answer: "asyncio.Future[Json | None]"  # None: the batch was refused whole, and so did not act


class Batcher:
    """No request is held back for company. Those that arise while others are under way leave together."""

    def __init__(self, sender: Sender, trainer_token: str, is_on: bool) -> None:
        self._sender, self._trainer_token, self._is_on = sender, trainer_token, is_on
        self._waiting: deque[_Waiting] = deque()
        self._couriers: set[asyncio.Task[None]] = set()

    async def post(self, path: str, token: str, text: str) -> Json:
        if self._is_on and len(text) <= _LARGEST_IN_A_BATCH:
            part = f'{{"path":{json.dumps(path)},"key":"{secrets.token_hex(16)}","body":{text}}}'
            waiting = _Waiting(part, asyncio.get_running_loop().create_future())
            self._waiting.append(waiting)
            if len(self._couriers) < _BATCHES_UNDER_WAY:
                self._couriers.add(asyncio.create_task(self._carry()))
            if answer := await waiting.answer:
                return _accepted(answer["status"], answer["body"])
        return await self._sender.post(path, token, text)

    async def close(self) -> None:
        for courier in self._couriers:
            courier.cancel()
        for waiting in self._waiting:
            waiting.answer.cancel()
        await asyncio.gather(*self._couriers, return_exceptions=True)
        self._couriers.clear()
        self._waiting.clear()

    async def _carry(self) -> None:
        try:
            while self._waiting:
                taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), _MOST_IN_A_BATCH))]
                await self._send([waiting for waiting in taken if not waiting.answer.done()])
        finally:
            self._couriers.discard(asyncio.current_task())

    async def _send(self, taken: list[_Waiting]) -> None:
        try:
            for waiting, answer in zip(taken, await self._answers(taken), strict=True):
                if not waiting.answer.done():
                    waiting.answer.set_result(answer)
        except Exception as error:
            # Those behind them would only wait out the same retries.
            for waiting in (*taken, *self._waiting):
                if not waiting.answer.done():
                    waiting.answer.set_exception(error)
        finally:
            for waiting in taken:
                waiting.answer.cancel()  # does nothing to one that has its answer

    async def _answers(self, taken: list[_Waiting]) -> list[Any]:
        if not (taken and self._is_on):
            return [None] * len(taken)
        text = f'{{"requests":[{",".join(waiting.part for waiting in taken)}]}}'
        try:
            found = await self._sender.post("/v1/batch", self._trainer_token, text)
        except Refused as refusal:
            if refusal.code not in ("too_large", "bad_request"):
                raise
            return [None] * len(taken)  # one agent's words must not fail the others
        self._is_on = self._is_on and not found["tools_wait"]
        return list(found["answers"])


def _accepted(status: int, body: Json) -> Json:
    if status != 200:
        raise Refused(status, body["error"]["code"], body["error"]["message"])
    return body
