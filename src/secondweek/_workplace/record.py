"""What happened in an episode. It has no place for a model's reasoning."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

from secondweek._workplace.report import Report
from secondweek._workplace.task import Task
from secondweek._world.rows import Change

# invalid: never reached the work. refused: a system said no. denied: outside the role.
# failed: a passing fault. unknown: the caller was not told whether it worked.
StepStatus = Literal["ok", "invalid", "refused", "denied", "failed", "unknown"]


class Stop(StrEnum):
    REPORTED = "reported"
    BUDGET = "budget"
    CONTEXT_FULL = "context_full"
    AGENT_ERROR = "agent_error"
    LEFT = "left"
    VOID = "void"


@dataclass(frozen=True, slots=True)
class Result:
    """What a call returns. The text is one JSON object."""

    text: str
    is_error: bool = False

    @property
    def data(self) -> dict[str, Any]:
        parsed: dict[str, Any] = json.loads(self.text)
        return parsed


@dataclass(frozen=True, slots=True)
class Effect:
    """What someone else did while a step ran."""

    actor: str
    changes: tuple[Change, ...]
    cause: int | None = None  # the step that set it off, if the agent did
    tool: str | None = None  # these four are set where the agent handed a call to someone
    arguments: dict[str, Any] = field(default_factory=dict)
    status: StepStatus = "ok"
    subject: str | None = None


@dataclass(frozen=True, slots=True)
class Step:
    index: int
    turn: int  # calls made together share a turn, and so cannot have used each other's results
    minute: int
    tool: str
    arguments: dict[str, Any]
    result: Result
    status: StepStatus = "ok"
    subject: str | None = None  # the record that a write was aimed at
    shown: tuple[str, ...] = ()  # refs displayed in full
    listed: tuple[str, ...] = ()  # refs displayed as a line of a list, or cut short
    changes: tuple[Change, ...] = ()  # business records
    paperwork: tuple[Change, ...] = ()  # messages, notes, requests for approval and the like
    effects: tuple[Effect, ...] = ()


def renumbered(steps: Iterable[Step], by: int) -> tuple[Step, ...]:
    def moved(effect: Effect) -> Effect:
        return effect if effect.cause is None else replace(effect, cause=effect.cause + by)

    return tuple(replace(step, index=step.index + by, effects=tuple(map(moved, step.effects))) for step in steps)


@dataclass(frozen=True, slots=True)
class Lead:
    """The part of a drill that was played for the agent. A step that it was not shown displays no refs."""

    steps: tuple[Step, ...]
    handed: tuple[str, ...]  # the items that the agent was asked to take over


@dataclass(frozen=True, slots=True)
class Record:
    task: Task
    start: str  # digest of the starting rows and the opening messages
    messages: tuple[dict[str, str], ...]
    steps: tuple[Step, ...]
    report: Report | None = None
    stop: Stop | None = None  # None while the episode runs
    stop_detail: str = ""
    flags: tuple[str, ...] = ()  # faults of the environment, such as an exception in a tool
    journal: dict[str, Any] = field(default_factory=dict)  # answers from outside, for replay
    lead: Lead | None = None  # in a drill. `steps` are then the agent's own, and a cause below 0 lies in the lead.
