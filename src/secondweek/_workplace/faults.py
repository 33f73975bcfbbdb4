"""The adversity layer's faults.

Only the first try at a given thing can meet one. So trying again always gets through, and no other call
changes which calls are hit.
"""

from dataclasses import dataclass

from secondweek._workplace.record import StepStatus
from secondweek._workplace.state import State
from secondweek._workplace.tools import Tool
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Fault:
    code: str
    message: str
    status: StepStatus = "failed"
    lands: bool = False


_TIMEOUT = "The gateway timed out before it answered. The request may or may not have been processed."
_WRITE_FAULTS = (
    (0.12, Fault("timeout", _TIMEOUT, "unknown", lands=True)),
    (0.22, Fault("timeout", _TIMEOUT, "unknown")),
    (0.30, Fault("locked", "Refused: another process holds a lock. Nothing was changed. Try again.")),
)
_OUTAGE = Fault("unavailable", "The service is down for the rest of the day. Nothing was changed.")
_READ_FAULTS = (
    (0.05, Fault("rate_limited", "Too many requests. Try again.")),
    (0.09, Fault("unavailable", "The service is temporarily unavailable. Try again.")),
)


def draw_fault(state: State, tool: Tool, purpose: str) -> Fault | None:
    if state.outage and tool.writes:
        return _OUTAGE
    if tool.reliable or "adversity" not in state.scene._layers:
        return None
    roll = keyed.fraction(state.scene._key, "fault", purpose)
    for below, fault in _WRITE_FAULTS if tool.writes else _READ_FAULTS:
        if roll < below:
            return None if state.nth(f"fault {purpose}") else fault
    return None
