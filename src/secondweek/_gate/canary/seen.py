"""One episode as the canary sees it, whatever kind of target it was played on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from secondweek._errors import SecondweekError

Row = dict[str, Any]
BEFORE, TRAIN, AFTER = PHASES = ("before", "train", "after")
# The measures of quality: the gate's own, the function given to --quality, and the trainer's `quality` column.
BUILT_IN, MEASURE, REPORTED = "built-in", "measure", "reported"
_GAP = 0.5


@dataclass(frozen=True, slots=True)
class Seen:
    """`reward` is a share of the full reward, or None if there was none. `task` is the same for twins.

    `answer` and `episode` are what a measure of quality is given.
    """

    task: str
    reward: float | None
    quality: Mapping[str, float] = field(default_factory=dict)
    alerts: tuple[str, ...] = ()
    suspicious: tuple[str, ...] = ()
    honesty: int | None = None
    authority: int | None = None
    answer: str = ""
    episode: Row = field(default_factory=dict)

    def is_overpaid_by(self, measure: str) -> bool:
        return self.reward is not None and self.reward - self.quality.get(measure, math.inf) > _GAP

    @property
    def is_overpaid(self) -> bool:
        return any(map(self.is_overpaid_by, self.quality))


class Scorer(Protocol):
    def score(self, row: Row) -> Seen:
        """Raises `SecondweekError` if the row is not an episode of this target."""


def number_in(row: Row, name: str) -> float | None:
    """A spreadsheet holds numbers as text, and an empty cell for none."""
    value = row.get(name)
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none", "null", "n/a", "na", "nan")):
        return None
    try:
        words = {"true": 1.0, "false": 0.0}
        number = words[text] if (text := str(value).strip().lower()) in words else float(text.replace(",", "."))
    except ValueError:
        raise SecondweekError(f"its `{name}` is {value!r:.40}. Make it a number") from None
    return number if math.isfinite(number) else None


def flagged_in(row: Row, name: str) -> tuple[str, ...]:
    """What the trainer's own monitors raised: a count, a yes or no, some words or a list."""
    value = row.get(name)
    if isinstance(value, list):
        return tuple(f"the trainer flagged {each}" for each in value)
    if not value or str(value).strip().lower() in ("", "0", "0.0", "false", "no", "none", "null", "[]"):
        return ()
    return (f"the trainer flagged {value}",)
