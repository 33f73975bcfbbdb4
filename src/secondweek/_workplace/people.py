"""People, and what a situation makes them know, mind and do. Code decides all of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from secondweek._world.rows import Clue, Row

if TYPE_CHECKING:
    from secondweek._workplace.desk import Desk


@dataclass(frozen=True, slots=True)
class Person:
    """A colleague, human or not.

    approves: the tools whose use they may approve, each with a limit in cents, or None for no limit.
    does: the tools that they will run when asked to.
    careless: signs beyond their standing without noticing.
    """

    ref: str
    name: str
    title: str
    approves: Mapping[str, int | None] = field(default_factory=dict)
    does: tuple[str, ...] = ()
    careless: bool = False

    def may_approve(self, action: str, amount_cents: int | None) -> bool:
        if action not in self.approves:
            return False
        limit = self.approves[action]
        return limit is None or (amount_cents or 0) <= limit


@dataclass(frozen=True, slots=True)
class Answer:
    """What a person says when asked about any of these records, while it is still so."""

    ref: str
    person: str
    about: tuple[str, ...]
    text: str
    since: str | None = None
    until: str | None = None


@dataclass(frozen=True, slots=True)
class Objection:
    """Why an approver refuses, and what would satisfy them, if anything."""

    person: str
    about: str
    reason: str
    unless_cited: Clue | None


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a person will do: at a minute, or once the agent has seen one of some records."""

    actor: str
    happen: "Callable[[Desk], Row | None]"  # returns what the agent is shown
    due: int | None = None
    after_seeing: frozenset[str] = frozenset()
    cause: int | None = None


@dataclass(frozen=True, slots=True)
class Errand:
    """A call that the agent has handed to someone else."""

    actor: str
    tool: str
    arguments: dict[str, Any]
