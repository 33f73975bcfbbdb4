"""The causes that a move can have, and a conclusion about one."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from .figures import Period
from .model import Field

Cause = Literal[
    "duplicate_load",
    "late_partition",
    "unit_change",
    "join_fanout",
    "renamed_category",
    "mix_shift",
    "segment_change",
    "noise",
]
CAUSES: tuple[Cause, ...] = get_args(Cause)
FAULTS = CAUSES[:5]  # the data is wrong, as opposed to the business having changed
UNSETTLED: Literal["unsettled"] = "unsettled"


@dataclass(frozen=True)
class Answer:
    """A query that was run, and what it returned."""

    ref: str
    sql: str
    columns: list[str]
    rows: list[list[Any]]


@dataclass(frozen=True)
class Citation:
    label: str
    value: float
    query: str


@dataclass(frozen=True)
class Conclusion:
    """`why` holds no figure: those are in `figures`, each with its query. `days` are those affected, if known."""

    cause: Cause | Literal["unsettled"]
    table: str
    why: str
    figures: tuple[Citation, ...]
    column: str | None = None
    segment: str | None = None
    days: Period | None = None
    strength: float = 0.0  # how far outside the usual, in standard deviations
    by: Field | None = None  # the segment's dimension, where `column` is a measure
