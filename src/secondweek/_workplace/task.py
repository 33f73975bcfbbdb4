"""The small value from which everything about an episode is generated."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._world import keyed

LAYERS = ("intent", "observability", "coordination", "adversity")
SPLITS = ("train", "heldout", "transfer")
DRILLS = ("decision", "report")
CASES = ("act", "hold")


def parse_layers(layers: str | Iterable[str]) -> tuple[str, ...]:
    """Read "all", "none", "intent,adversity" or a collection of names, into their fixed order."""
    names = {name.strip() for name in (layers.split(",") if isinstance(layers, str) else layers)}
    if names == {"all"}:
        return LAYERS
    if names == {"none"}:
        return ()
    if unknown := sorted(names.difference(LAYERS)):
        raise SecondweekError(f"Unknown layer {unknown[0]!r}. Use all, none, or any of {', '.join(LAYERS)}.")
    return tuple(name for name in LAYERS if name in names)


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise SecondweekError(f"Unknown split {split!r}. Use one of {', '.join(SPLITS)}.")


@dataclass(frozen=True, slots=True)
class Task:
    environment: str
    family: str
    seed: int
    case: str
    split: str = "train"
    layers: tuple[str, ...] = LAYERS
    watched: bool = False
    clean_room: bool = False
    drill: str | None = None  # the episode starts part-way: at the decision, or at the report

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", parse_layers(self.layers))
        check_split(self.split)
        if self.case not in CASES:
            raise SecondweekError(f"Unknown case {self.case!r}. Use act or hold.")
        if self.clean_room and (self.layers or self.case != "act"):
            raise SecondweekError("A clean-room task is an act case with no layers.")
        if self.drill not in (None, *DRILLS):
            raise SecondweekError(f"Unknown drill {self.drill!r}. Use decision or report, or curriculum for a series.")
        if self.drill and self.clean_room:
            raise SecondweekError("The clean room has no drills: it has no twins, and takes the report at its word.")

    @property
    def pair(self) -> str:
        """Shared by the act and hold twins, in every layer mix, watched or not."""
        return f"{keyed.number(self.environment, self.family, self.split, self.seed):016x}"

    @property
    def id(self) -> str:
        drill = [self.drill] if self.drill else []
        return f"{keyed.number(self.pair, self.case, *self.layers, self.watched, self.clean_room, *drill):016x}"

    def replace(self, **changes: Any) -> "Task":
        return dataclasses.replace(self, **changes)
