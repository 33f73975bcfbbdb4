"""An agent as it is: another program, reached by a command or by a URL."""

import math

from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._workplace.seat import Agent

_COMMAND = "command:"


def open_outside(spec: str, timeout: float, last_message_ends: bool = False) -> Agent:
    """One agent for any number of threads. It has `timeout` seconds for each whole episode."""
    need("mcp", "mcp", "uvicorn")
    if not 0 < timeout < math.inf:
        raise SecondweekError(f"--timeout is {timeout}. Give a number of seconds above 0.")
    if spec.startswith(_COMMAND):
        from secondweek._agents.outside.command import CommandAgent

        return CommandAgent(spec.removeprefix(_COMMAND), timeout)
    from secondweek._agents.outside.service import ServiceAgent

    return ServiceAgent(spec, timeout, last_message_ends)
