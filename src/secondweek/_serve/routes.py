"""Version 1 of the API: the routes, who may use each, and the checks on the way to one."""

import asyncio
import inspect
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from secondweek._errors import SecondweekError
from secondweek._serve import wire
from secondweek._serve.api import Api, Asked
from secondweek._serve.wire import Refusal

_EPISODES = "/v1/episodes"
_LONGEST_KEY = 128
_SECONDS_BEFORE_GIVING_WAY = 0.02


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    token: Literal["trainer", "episode"]
    handler: Callable[[Api, Asked], Awaitable[bytes]]
    takes: type[BaseModel] | None
    gives: type[BaseModel]
    needs_key: bool = False

    @property
    def summary(self) -> str:
        return inspect.getdoc(self.handler) or ""


def find(method: str, path: str) -> tuple[Route, str]:
    """The route, and the episode's id if the path has one."""
    id = ""
    if path.startswith(_EPISODES + "/"):
        id, slash, verb = path.removeprefix(_EPISODES + "/").partition("/")
        path = f"{_EPISODES}/{{id}}{slash}{verb}"
    if (route := _BY_PATH.get(path)) is None:
        raise Refusal(404, "not_found", "There is nothing at this address.")
    if route.method != method:
        raise Refusal(405, "wrong_method", f"Use {route.method}.")
    return route, id


async def perform(api: Api, route: Route, id: str, key: bytes, given: Any, origin: str) -> bytes:
    """For a request whose token has been checked. `given` is its body, as JSON gives it."""
    if route.needs_key and not 0 < len(key) <= _LONGEST_KEY:
        message = "Send an Idempotency-Key header: a new UUID for each request, and the same one for its retries."
        raise Refusal(400, "bad_request", message)
    try:
        body = route.takes.model_validate(given) if route.takes else None
        fingerprint = hash((route.path, repr(given))) if route.needs_key else 0
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        where = ".".join(map(str, first["loc"]))[:100] or "The body"
        why = "Input should be a JSON object" if first["type"] == "model_type" else first["msg"]
        raise Refusal(400, "bad_request", f"{where}: {why}.") from None
    except RecursionError:
        raise Refusal(400, "bad_request", "The body is nested too deeply.") from None
    try:
        return await route.handler(api, Asked(id, body, key, fingerprint, origin))
    except Refusal:
        raise
    except Exception as error:
        if route.token == "trainer" and isinstance(error, SecondweekError):
            raise Refusal(400, "bad_request", str(error)) from None
        api.episodes.warn(f"{route.method} {route.path} failed: {error!r}")  # its words may name the case
        raise Refusal(500, "internal_error", "Internal error. The server's log has the cause.") from None


async def batch(api: Api, asked: Asked) -> bytes:
    """Make several POST requests under /v1/episodes at once, for less CPU. Each succeeds or fails by itself."""

    async def one(part: wire.Part) -> bytes:
        try:
            if not part["path"].startswith(_EPISODES):
                raise Refusal(400, "bad_request", f"Only paths under {_EPISODES} can be in a batch.")
            route, id = find("POST", part["path"])
            key = part.get("key", "").encode(errors="replace")
            status, body = 200, await perform(api, route, id, key, part.get("body", {}), asked.origin)
        except Refusal as refusal:
            status, body = refusal.status, refusal.body
        return b'{"status":%d,"body":%b}' % (status, body)

    if api.episodes.working.uses_threads:
        answers = await asyncio.gather(*map(one, asked.body.requests))
    else:
        answers, since = [], time.monotonic()
        for part in asked.body.requests:
            answers.append(await one(part))
            if time.monotonic() - since > _SECONDS_BEFORE_GIVING_WAY:
                await asyncio.sleep(0)
                since = time.monotonic()
    waits = json.dumps(api.episodes.working.uses_threads).encode()
    return b'{"tools_wait":%b,"answers":[%b]}' % (waits, b",".join(answers))


ROUTES = (
    Route("GET", "/v1/server", "trainer", Api.server, None, wire.Server),
    Route("POST", "/v1/tasks", "trainer", Api.tasks, wire.TasksRequest, wire.Tasks),
    Route("POST", "/v1/episodes", "trainer", Api.start, wire.StartRequest, wire.Started, needs_key=True),
    Route("POST", "/v1/episodes/{id}/score", "trainer", Api.score, wire.ScoreRequest, wire.Score),
    Route("GET", "/v1/episodes/{id}", "episode", Api.opening, None, wire.Opening),
    Route("POST", "/v1/episodes/{id}/call", "episode", Api.call, wire.CallRequest, wire.Result, needs_key=True),
    Route("POST", "/v1/episodes/{id}/say", "episode", Api.say, wire.TextRequest, wire.Result, needs_key=True),
    Route("POST", "/v1/episodes/{id}/tell", "episode", Api.tell, wire.TextRequest, wire.Result, needs_key=True),
    Route("POST", "/v1/batch", "trainer", batch, wire.BatchRequest, wire.Batch),
)
_BY_PATH = {route.path: route for route in ROUTES}
