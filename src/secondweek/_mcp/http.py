"""Streamable HTTP. The protocol has no session, so the URL names the episode, and is its only key."""

from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

MOST_BYTES = 4 * 2**20


async def answer(server: Server[Any], scope: Scope, receive: Receive, send: Send, most_bytes: int = MOST_BYTES) -> None:
    """One request. Nothing is kept between requests, so a live episode costs nothing here."""
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True, max_request_body_size=most_bytes)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
