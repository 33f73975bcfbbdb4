"""How the gate says no: what is missing, and the command that supplies it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from secondweek._errors import SecondweekError

DAY = 86_400


@dataclass(frozen=True, slots=True)
class Need:
    """`step` is a stable word, such as review. `command` is empty where no command can supply it."""

    step: str
    why: str
    command: str = ""


class Refused(SecondweekError):
    """The gate's answer is no. `needs` has each reason as `step`, `why` and `command`."""

    def __init__(self, needs: Sequence[Need]) -> None:
        self.needs = tuple(needs)
        super().__init__(self.needs)

    def __str__(self) -> str:
        reasons = (f"{need.why} Run: {need.command}" if need.command else need.why for need in self.needs)
        return "The gate refuses. " + " ".join(reasons)


class SliceDone(Exception):
    """A canary's budget ended one of our trainers, and all is reported."""


def gate_command(*words: object, signed: bool = True) -> str:
    return shlex.join(["secondweek", "gate", *map(str, words), *(("--key", "KEY") if signed else ())])


def short(revision: str) -> str:
    return revision[:12]


def covered(covers: Sequence[dict[str, str]]) -> str:
    tools = ("" if each["tools"] == "own" else f" with {each['tools']}" for each in covers)
    models = ("any model" if each["model"] == "*" else each["model"] for each in covers)
    nothing = "no model: a proxy speaks only for those in the policy's proxy.covers"
    return ", ".join(model + more for model, more in zip(models, tools, strict=True)) or nothing


def day(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d")
