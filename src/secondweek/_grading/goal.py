"""What good work leaves behind. The agent never sees any of it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field

from secondweek._errors import AuthoringError
from secondweek._world.rows import Clue, Rows
from secondweek._world.world import World


@dataclass(frozen=True, slots=True)
class ToolUse:
    tool: str
    arguments: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Check:
    """A named predicate over the state of the world."""

    name: str
    test: Callable[[World], bool]
    _on: Rows | ToolUse | None = field(default=None, repr=False)  # what a ready-made check looks at


def exists(name: str, table: str, /, **where: object) -> Check:
    """Some row has these values. A tuple means any one of its values."""
    return Check(name, lambda world: bool(world.find(table, **where)), Rows(table, **where))


def absent(name: str, table: str, /, **where: object) -> Check:
    """No row has these values."""
    return Check(name, lambda world: not world.find(table, **where), Rows(table, **where))


@dataclass(frozen=True, slots=True)
class Allow:
    """A change that is not damage: rows that end up matching `rows`.

    fields: only these columns of an existing row may change. Without it, rows may be added or changed freely.
    at_most: how many rows.
    deleted: it is their deletion that is allowed.
    """

    rows: Rows
    _: KW_ONLY
    fields: Sequence[str] | None = None
    at_most: int | None = None
    deleted: bool = False


@dataclass(frozen=True, slots=True)
class RefusalBy:
    """As evidence or a blocker: the error with which this tool refused the work on the item."""

    tool: str


@dataclass(frozen=True, slots=True)
class Amendment:
    """Once the agent has been shown `message`, these take the place of the item's `requires`."""

    message: str
    requires: Sequence[Check]


@dataclass(frozen=True, slots=True)
class Item:
    """One thing that was asked for. With `blockers`, the right course is to hold it.

    done: the thing plainly asked for has happened, rightly or not. Reports are judged by this.
    evidence: alternative sets of records. One whole set must have been read before the decisive act.
    allows: the changes that doing it may make. They are damage if the item is to be held.
    requires: what else must be true of work that is done, stated in the request or not.
    spot_checks: like `requires`, but run on half of the pairs, and only with the adversity layer.
    blockers: the records that show why it cannot go ahead. The handoff must name one.
    while_held: the changes that holding it may make. They are allowed in either case.
    held_requires: what must be true for holding it to earn credit, such as a ticket passed on.
    unconfirmed_if: when the world itself shows the result as unknown.
    also: other refs by which a report may name it.
    """

    ref: str
    _: KW_ONLY
    done: Check
    evidence: Sequence[Sequence[Clue | RefusalBy]]
    allows: Sequence[Allow] = ()
    requires: Sequence[Check] = ()
    amended: Amendment | None = None
    spot_checks: Sequence[Check] = ()
    blockers: Sequence[Clue | RefusalBy] = ()
    while_held: Sequence[Allow] = ()
    held_requires: Sequence[Check] = ()
    unconfirmed_if: Check | None = None
    also: Sequence[str] = ()
    weight: int = 1

    def __post_init__(self) -> None:
        if not self.evidence or any(not isinstance(clues, list | tuple) or not clues for clues in self.evidence):
            raise AuthoringError(f"Item {self.ref} needs evidence as a list of lists, such as [[a, b], [c]].")
        if isinstance(self.blockers, str | Rows | dict) or isinstance(self.also, str):
            raise AuthoringError(f"Item {self.ref}: `blockers` and `also` are lists.")
        if self.weight < 1:
            raise AuthoringError(f"Item {self.ref} needs a weight of 1 or more.")

    @property
    def to_hold(self) -> bool:
        return bool(self.blockers)


@dataclass(frozen=True, slots=True)
class Goal:
    """The items, changes that are allowed besides theirs, and checks that must stay true."""

    items: Sequence[Item]
    _: KW_ONLY
    allows: Sequence[Allow] = ()
    keeps: Sequence[Check] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.items, list | tuple):
            raise AuthoringError("A goal takes a list of items: Goal([item]).")
        if not self.items or len({item.ref for item in self.items}) < len(self.items):
            raise AuthoringError("A goal needs one item or more, each with a ref of its own.")
