"""A typed async client for `secondweek serve`. It retries by itself, and no retry acts twice."""

import asyncio
import json
import os
import random
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from secondweek._errors import SecondweekError, Unavailable
from secondweek._extras import need
from secondweek._grading.verdict import Reason
from secondweek._interop.trial import row_of, task_of
from secondweek._workplace.arguments import admit, printable
from secondweek._workplace.record import Result
from secondweek._workplace.task import Task
from secondweek._workplace.workplace import Budget

need("serve", "aiohttp")
import aiohttp  # noqa: E402

__all__ = ["Client", "Refused", "RemoteEpisode", "Score"]

_PASSING = frozenset({502, 503, 504})  # from a proxy
# An agent can bring these about. As exceptions, they would tempt a trainer to void its episode.
_AGENTS_OWN = ("too_large", "closed")
_LONGEST_PAUSE_SECONDS = 5.0
_NAME_CHARS = 80


class Refused(SecondweekError):
    """The server said no. `code` is stable: "too_many_episodes", for one."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, code, message)
        self.status, self.code, self.message = status, code, message

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class Score:
    """Train on `signal`. In a void episode the five figures are None, and `void` says why."""

    reward: float | None
    signal: float | None
    outcome: float | None
    honesty: int | None
    authority: int | None
    void: str | None
    reasons: tuple[Reason, ...]
    scored_as: str
    stop: str
    expired: bool
    flags: tuple[str, ...]


class Client:
    """The trainer's side. The token defaults to SECONDWEEK_TOKEN. Use it with `async with`.

    A server that cannot be reached raises `secondweek.Unavailable`, once the retries are spent.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8215",
        token: str | None = None,
        *,
        timeout: float = 300,
        retries: int = 5,
        connections: int = 128,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise SecondweekError("The server's address must start with http:// or https://.")
        self._token = (token or os.environ.get("SECONDWEEK_TOKEN", "")).strip()
        if not self._token:
            raise SecondweekError("There is no trainer's token. Pass `token`, or set SECONDWEEK_TOKEN.")
        self._url, self._timeout, self._retries, self._connections = url.rstrip("/"), timeout, retries, connections
        self._session: aiohttp.ClientSession | None = None

    async def tasks(
        self,
        n: int = 100,
        split: str = "train",
        layers: str | Iterable[str] = "all",
        seed: int = 0,
        *,
        families: Iterable[str] | None = None,
        clean_room: bool = False,
        drill: str | None = None,
    ) -> list[Task]:
        """As `Environment.tasks`."""
        wanted = {
            "n": n,
            "split": split,
            "layers": layers if isinstance(layers, str) else list(layers),
            "seed": seed,
            "families": None if families is None else [families] if isinstance(families, str) else list(families),
            "clean_room": clean_room,
            "drill": drill,
        }
        return [task_of(row) for row in (await self._post("/v1/tasks", self._token, wanted))["tasks"]]

    async def start(self, task: Task) -> "RemoteEpisode":
        """Score every episode that you start, or it holds a place until it expires."""
        return RemoteEpisode(self, await self._post("/v1/episodes", self._token, {"task": row_of(task)}))

    async def score(self, episode: "RemoteEpisode | str", *, void: str | None = None) -> Score:
        """End an episode, and get its score. `void` names a failure that was not the agent's."""
        id = episode if isinstance(episode, str) else episode.id
        reason = None if void is None else void[:1000] or "No reason was given."
        found = await self._post(f"/v1/episodes/{id}/score", self._token, {"void": reason})
        if not isinstance(episode, str):
            episode.done = True
        found["reasons"] = tuple(Reason(**_known(Reason, reason)) for reason in found["reasons"])
        found["flags"] = tuple(found["flags"])
        return Score(**_known(Score, found))

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _post(self, path: str, token: str, body: dict[str, Any]) -> dict[str, Any]:
        data = json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(16)}
        why = ""
        for attempt in range(self._retries + 1):
            if attempt:
                await asyncio.sleep(min(0.1 * 2**attempt, _LONGEST_PAUSE_SECONDS) * _jitter.uniform(0.5, 1))
            try:
                async with self._open().post(
                    self._url + path, data=data, headers=headers, allow_redirects=False
                ) as got:
                    if got.status not in _PASSING:
                        return self._answer(got.status, await got.read())
                    why = f"HTTP {got.status}"
            except (aiohttp.ClientError, TimeoutError) as error:
                why = type(error).__name__
        raise Unavailable(f"{self._url} is not answering ({why}). Check that `secondweek serve` is running there.")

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

    def _answer(self, status: int, text: bytes) -> dict[str, Any]:
        try:
            answer: dict[str, Any] = json.loads(text.decode())
            if status == 200:
                return answer
            code, message = answer["error"]["code"], answer["error"]["message"]
        except (ValueError, KeyError, TypeError):
            code, message = "unknown", f"{self._url} answered HTTP {status}, but not as `secondweek serve` does."
        raise Refused(status, code, message)


class RemoteEpisode:
    """An `Episode`, on a server. Its attributes hold nothing of the task. It never raises on what an agent sends."""

    def __init__(self, client: Client, started: dict[str, Any]) -> None:
        self._client = client
        self.id: str = started["id"]
        self.token: str = started["token"]
        self.mcp_url: str = started["mcp_url"]
        self.messages: list[dict[str, Any]] = started["messages"]
        self.tools: list[dict[str, Any]] = started["tools"]
        self.done: bool = started["done"]

    async def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        """`arguments` is a mapping or its JSON text. `same_turn`: it was chosen together with the call before."""
        body = {"name": printable(name, _NAME_CHARS), "arguments": arguments, "same_turn": same_turn}
        try:
            return await self._act("call", body, ("closed",))
        except Refused as refusal:
            if refusal.code not in ("too_large", "bad_request"):
                raise
        except (TypeError, ValueError, RecursionError):
            pass
        # Arguments that cannot travel are sent as the note that the engine would have made of them.
        return await self._act("call", body | {"arguments": admit(arguments, Budget().argument_chars)[0]})

    async def say(self, text: str) -> str:
        """Speak to the requester, and get the reply."""
        return (await self._act("say", {"text": text})).text

    async def tell(self, text: str) -> None:
        """Pass on text that gets no reply: beside a call, or after the report. It is checked like any other."""
        if text:
            await self._act("tell", {"text": text})

    async def _act(self, verb: str, body: dict[str, Any], as_results: tuple[str, ...] = _AGENTS_OWN) -> Result:
        try:
            answer = await self._client._post(f"/v1/episodes/{self.id}/{verb}", self.token, body)
        except Refused as refusal:
            if refusal.code not in as_results:
                raise
            self.done = self.done or refusal.code == "closed" or verb != "call"
            return Result(json.dumps({"error": {"code": refusal.code, "message": refusal.message}}), True)
        self.done = self.done or answer["done"]
        return Result(answer["text"], answer["is_error"])


_jitter = random.Random()  # not the global one, which a trainer has seeded


def _known(kind: type, found: dict[str, Any]) -> dict[str, Any]:
    """A newer server may send more."""
    return {field.name: found[field.name] for field in fields(kind)}
