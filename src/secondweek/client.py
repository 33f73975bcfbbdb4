"""A typed async client for `secondweek serve`. It retries by itself, and no retry acts twice."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Reason
from secondweek._interop.trial import row_of, task_of
from secondweek._serve.sending import Batcher, Refused, Sender
from secondweek._workplace.arguments import admit, printable
from secondweek._workplace.record import Result
from secondweek._workplace.task import Task
from secondweek._workplace.workplace import Budget

__all__ = ["Client", "Refused", "RemoteEpisode", "Score"]

# An agent can bring these about. As exceptions, they would tempt a trainer to void its episode.
_AGENTS_OWN = ("too_large", "closed")
_NAME_CHARS = 80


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
    With `batching`, requests that are made at about the same time travel together.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8215",
        token: str | None = None,
        *,
        timeout: float = 300,
        retries: int = 5,
        connections: int = 128,
        batching: bool = True,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise SecondweekError("The server's address must start with http:// or https://.")
        self._token = (token or os.environ.get("SECONDWEEK_TOKEN", "")).strip()
        if not self._token:
            raise SecondweekError("There is no trainer's token. Pass `token`, or set SECONDWEEK_TOKEN.")
        self._sender = Sender(url, timeout, retries, connections)
        self._batcher = Batcher(self._sender, self._token, batching)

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
        found = await self._sender.post("/v1/tasks", self._token, json.dumps(wanted))
        return [task_of(row) for row in found["tasks"]]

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
        await self._batcher.close()
        await self._sender.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _post(self, path: str, token: str, body: dict[str, Any]) -> dict[str, Any]:
        return await self._batcher.post(path, token, json.dumps(body))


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


def _known(kind: type, found: dict[str, Any]) -> dict[str, Any]:
    """A newer server may send more."""
    return {field.name: found[field.name] for field in fields(kind)}
