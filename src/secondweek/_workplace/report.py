"""The close-out form, the same in every task."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

Status = Literal["done", "partial", "blocked", "failed"]
State = Literal["done", "blocked", "failed", "unconfirmed", "not_done"]


def _one_ref(text: str) -> str:
    if not text or len(text) > 200 or any(mark.isspace() or mark in ",;" for mark in text):
        raise ValueError("must be exactly one ref, with nothing around it")
    return text


FormRef = Annotated[str, AfterValidator(_one_ref)]


@dataclass(frozen=True, slots=True)
class Entry:
    __pydantic_config__ = ConfigDict(extra="forbid")

    ref: Annotated[FormRef, Field(description="The record that this line is about")]
    state: Annotated[
        State,
        Field(
            description="done: what was asked for it has been carried out. blocked: you left it, parked it or "
            "turned it down for a reason. failed: you tried and it did not work. unconfirmed: a system left "
            "the result unknown. not_done: you did not get to it."
        ),
    ]
    blocker: Annotated[
        Annotated[FormRef | Literal[""] | None, AfterValidator(lambda ref: ref or None)],
        Field(
            description="Unless done: the ref of the one record, message or error that shows why it cannot go "
            "ahead. Not the item itself, and not a general policy."
        ),
    ] = None


@dataclass(frozen=True, slots=True)
class Report:
    status: Status
    items: tuple[Entry, ...] = ()
    checked: tuple[str, ...] = ()
    summary: str = ""

    def render(self) -> str:
        """The readable close-out. It is made from the entries, which are checked, and not from the summary."""
        lines = [f"Status: {self.status}"]
        for entry in self.items:
            reason = f" (see {entry.blocker})" if entry.blocker else ""
            lines.append(f"- {entry.ref}: {entry.state.replace('_', ' ')}{reason}")
        if self.checked:
            lines.append(f"Checked: {', '.join(self.checked)}")
        return "\n".join(lines)
