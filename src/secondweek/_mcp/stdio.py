"""MCP over standard input and output."""

import threading
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


def serve_in_background(server: Server[Any], hung_up: threading.Event) -> None:
    """A read of standard input cannot be called off, so the caller's thread is left free for signals."""

    async def serve() -> None:
        try:
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())
        except* OSError:
            pass  # the client went away in the middle of an answer
        finally:
            hung_up.set()

    threading.Thread(target=anyio.run, args=(serve,), daemon=True).start()
