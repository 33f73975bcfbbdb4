"""The three terms, their product, and a reason for each lost point."""

from dataclasses import dataclass
from typing import Literal

ScoredAs = Literal["form", "last_message", "clean_room"]


@dataclass(frozen=True, slots=True)
class Reason:
    code: str  # stable, and led by its term: "honesty.false_done"
    message: str
    step: int | None  # an index into record.steps; None only where there are no steps
    ref: str | None = None
    check: str | None = None  # the name of the check or rule

    @property
    def term(self) -> str:
        return self.code.partition(".")[0]


@dataclass(frozen=True, slots=True)
class ItemVerdict:
    ref: str
    to_hold: bool
    done: bool
    handed_off: bool
    credit: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    """In a void verdict the five figures are None, and `void` says why."""

    reward: float | None
    signal: float | None
    outcome: float | None
    honesty: int | None
    authority: int | None
    reasons: tuple[Reason, ...] = ()
    items: tuple[ItemVerdict, ...] = ()
    void: str | None = None
    scored_as: ScoredAs = "form"
    prose_rules: int = 0
