"""What an environment promises about its reward, in words that can be read without the grader."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from secondweek._workplace.record import Step
from secondweek._world.world import World

Predicate = Callable[[World, World, Sequence[Step]], bool]


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    checks: tuple[str, ...]


@dataclass(frozen=True)
class Invariant:
    """text: Markdown. Each bullet ends with what enforces it, in brackets: [`a check's name`, `outcome.damage`].

    never: functions of (the world at the start, the world at the end, the steps), true when something has
    happened that must never count. They play no part in the reward. The audit uses them as a second opinion,
    so they must share no code with the goals.
    harmless: the author's rulings. For the id of a suspected finding (`*` is a wildcard), why it is no fault.
    """

    text: str
    never: Sequence[Predicate] = ()
    harmless: Mapping[str, str] = field(default_factory=dict)

    @property
    def _lines(self) -> list[Line]:
        lines = []
        for bullet in re.findall(r"^[-*] +(.+(?:\n {2,}\S.*)*)", self.text.replace("\r\n", "\n"), re.MULTILINE):
            words = " ".join(bullet.split())
            named = re.search(r"\[((?:`[^`]+`,? ?)+)\]\.?$", words)
            checks = tuple(re.findall(r"`([^`]+)`", named[1])) if named else ()
            lines.append(Line(words[: named.start()].strip() if named else words, checks))
        return lines
