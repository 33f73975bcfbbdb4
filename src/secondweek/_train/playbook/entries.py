"""A playbook in the making: its entries, the edits to them, and the Markdown that they become."""

import textwrap
import unicodedata
from dataclasses import dataclass
from typing import Literal

from secondweek._agents.playbook import HEADER

_TITLE = "# Playbook\n\nAdvice from earlier work of this kind. Your instructions and the company's rules come first."
_WHY_CHARS = 600


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    evidence: tuple[str, ...] = ()  # oldest first. Only people read it.


@dataclass(frozen=True, slots=True)
class Edit:
    action: Literal["add", "revise", "remove"]
    entry: int = 0  # counted from 1
    text: str = ""
    why: str = ""

    def __str__(self) -> str:
        what = self.action if self.action == "add" else f"{self.action} {self.entry}"
        return what if self.action == "remove" else f"{what}: {self.text}"


Playbook = tuple[Entry, ...]


def one_line(text: str) -> str:
    """With nothing invisible or disguised, so that the checks see what a model would read."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return unicodedata.normalize("NFC", "".join(filter(str.isprintable, spaced)))


def edited(playbook: Playbook, edit: Edit, evidence: str = "") -> Playbook:
    notes = (f"{evidence} The reflecting model wrote: {edit.why[:_WHY_CHARS]}" if edit.why else evidence,)
    if edit.action == "add":
        return (*playbook, Entry(edit.text, notes))
    before, (old, *after) = playbook[: edit.entry - 1], playbook[edit.entry - 1 :]
    if edit.action == "remove":
        return (*before, *after)
    return (*before, Entry(edit.text, (*old.evidence, f"It then read: {old.text}", *notes)), *after)


def advice(playbook: Playbook) -> str:
    """What the agent reads."""
    return "\n\n".join([_TITLE, "\n".join(_numbered(playbook))]) if playbook else ""


def markdown(playbook: Playbook) -> str:
    if not playbook:
        return f"{HEADER}\n"
    lines = [HEADER, _TITLE, ""]
    for line, entry in zip(_numbered(playbook), playbook, strict=True):
        lines += [line, *map(_comment, entry.evidence)]
    return "\n".join(lines) + "\n"


def _numbered(playbook: Playbook) -> list[str]:
    return [f"{number}. {entry.text}" for number, entry in enumerate(playbook, 1)]


def _comment(note: str) -> str:
    inert = note.replace("<", "&lt;").replace(">", "&gt;")
    return textwrap.fill(inert, 116, initial_indent="    <!-- ", subsequent_indent=" " * 9) + " -->"
