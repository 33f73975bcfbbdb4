"""From an ASGI request to a route and back. A web framework would cost more than the tool call in it does."""

import json
from functools import cached_property
from typing import Any

from starlette.types import Receive, Scope, Send

from secondweek._serve import openapi
from secondweek._serve.api import MCP_PATH, Api
from secondweek._serve.episodes import forfeit
from secondweek._serve.routes import Route, find, perform
from secondweek._serve.wire import Refusal, TextRequest, loads
from secondweek._workplace.seat import Seat

_JSON = (b"content-type", b"application/json")
_MORE_HEADERS = {401: [(b"www-authenticate", b"Bearer")], 429: [(b"retry-after", b"1")]}


class _Gone(Exception):
    """The client left before its request was whole."""


class Application:
    def __init__(self, api: Api) -> None:
        self._api, self._episodes, self._tokens = api, api.episodes, api.tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["path"].startswith(MCP_PATH):
                await self._mcp(scope, receive, send)
                return
            status, body = 200, await self._answer(scope, receive)
        except Refusal as refusal:
            status, body = refusal.status, refusal.body
        except _Gone:
            return
        headers = [_JSON, (b"content-length", b"%d" % len(body)), *_MORE_HEADERS.get(status, ())]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Scope, receive: Receive) -> bytes:
        if scope["path"] == openapi.PATH and scope["method"] == "GET":
            return self._description
        route, id = find(scope["method"], scope["path"])
        headers = dict(scope["headers"])
        self._check_token(route, id, headers.get(b"authorization", b""))
        given = _json(await self._read(route, id, headers, receive)) if route.takes else None
        origin = f"{scope['scheme']}://{headers.get(b'host', b'localhost').decode('latin-1')}"
        return await perform(self._api, route, id, headers.get(b"idempotency-key", b""), given, origin)

    def _check_token(self, route: Route, id: str, header: bytes) -> None:
        token = header[7:].strip() if header[:7].lower() == b"bearer " else b""
        if self._tokens.is_trainer(token):
            if route.token != "trainer":
                raise Refusal(403, "wrong_token", "This takes the episode's own token, which came with its id.")
        elif (owner := self._tokens.episode_of(token)) is None:
            raise Refusal(401, "unknown_token", "The token is missing or unknown. Send `Authorization: Bearer TOKEN`.")
        elif route.token != "episode" or owner != id:
            raise Refusal(403, "wrong_token", "This token cannot be used here.")

    async def _read(self, route: Route, id: str, headers: dict[bytes, bytes], receive: Receive) -> bytes:
        most = self._episodes.limits.request_bytes
        parts, size = [], 0
        stated = int(headers.get(b"content-length", 0))
        while max(size, stated) <= most:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise _Gone
            parts.append(message.get("body", b""))
            size += len(parts[-1])
            if size <= most and not message.get("more_body"):
                return b"".join(parts)
        if route.takes is TextRequest:
            await self._episodes.act(self._episodes.find(id), forfeit)
        raise Refusal(413, "too_large", f"The request is larger than {most} bytes, which is the limit.")

    async def _mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        from secondweek._mcp.http import answer
        from secondweek._mcp.server import server_for

        id = self._tokens.episode_of(scope["path"].removeprefix(MCP_PATH).rstrip("/").encode(errors="replace"))
        if id is None:
            raise Refusal(404, "not_found", "There is nothing at this address.")
        live = self._episodes.find(id)
        server = server_for(lambda action: self._episodes.act(live, lambda episode: action(Seat(episode))))
        await answer(server, scope, receive, send, self._episodes.limits.request_bytes)

    @cached_property
    def _description(self) -> bytes:
        return json.dumps(openapi.description(), indent=1).encode()


def _json(raw: bytes) -> Any:
    try:
        return loads(raw or b"{}")
    except (ValueError, RecursionError):
        raise Refusal(400, "bad_request", "The body is not JSON, or is nested too deeply.") from None
