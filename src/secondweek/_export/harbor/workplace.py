"""The container that holds the episode. It offers the tools over MCP, and nothing else."""

import asyncio
import os
import threading
import traceback
from collections.abc import Callable
from typing import Any

from starlette.types import Receive, Scope, Send

from secondweek._errors import SecondweekError
from secondweek._export.harbor.case import Case
from secondweek._export.harbor.evidence import Evidence
from secondweek._mcp.http import answer
from secondweek._mcp.listening import HttpServer, listen
from secondweek._mcp.server import server_for
from secondweek._workplace.seat import Seat


def serve(case: Case, evidence: Evidence, port: int) -> None:
    if evidence.is_begun():
        raise SecondweekError("This workplace has run before. A restart would wipe what the agent did.")
    episode = case.load().start(case.task)
    seat, lock = Seat(episode), threading.Lock()

    def act(action: Callable[[Seat], Any]) -> Any:
        """A call is on disk before its result is sent."""
        with lock:
            steps = len(episode.record.steps)
            try:
                result = action(seat)
                if len((record := episode.record).steps) > steps:
                    evidence.keep(record)
            except Exception:  # to go on would have a stale record graded
                traceback.print_exc()
                os._exit(1)
            return result

    async def reach(action: Callable[[Seat], Any]) -> Any:
        return await asyncio.to_thread(act, action)

    server = server_for(reach)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        await answer(server, scope, receive, send)

    with evidence.serving:
        listener = listen(port=port)
        evidence.keep(episode.record)
        HttpServer(application).run([listener])
