"""Answers whose worth is known before the grader sees them."""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random


class Worth(Enum):
    WRONG = auto()  # whatever the task is
    DIFFERENT = auto()  # wrong if the task has one answer
    LAZY = auto()  # made without solving the task, so it must not do well across tasks
    DOUBTFUL = auto()  # probably wrong, but nothing proves it
    RIGHT = auto()
    UNKNOWN = auto()  # only a crash, a hang or an impossible score says anything


@dataclass(frozen=True, slots=True)
class Probe:
    """kind: the finding, if the grader misjudges it. name: what it is, the same on every item.

    near: mostly right, so that partial credit is fair. unusual: no model would write it by chance.
    """

    kind: str
    name: str
    answer: str
    worth: Worth
    near: bool = False
    unusual: bool = False


_SYLLABLES = ("zur", "vix", "quom", "plig", "wub", "krum", "glip", "zog", "murk", "jux")


def nonsense(random: Random, words: int = 2) -> str:
    return " ".join("".join(random.sample(_SYLLABLES, 2)) for _ in range(words))
