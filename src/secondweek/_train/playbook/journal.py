"""Whatever was paid for. A resumed training goes through its rounds again, and finds the answers here."""

import json
import os
import threading
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._errors import Halt, SecondweekError
from secondweek._runs import lines
from secondweek._runs.files import Appender
from secondweek._train.playbook.checks import Traces
from secondweek._train.playbook.transcripts import Transcript

FORMAT = 1
FILE = "journal.jsonl"


class BudgetSpent(Halt):
    pass


@dataclass(frozen=True, slots=True)
class Attempt:
    number: int  # among the training's episodes
    task: str
    pair: str
    figures: dict[str, float]
    transcript: Transcript | None = None  # never of a task that is set aside
    particulars: tuple[str, ...] = ()
    grader_text: tuple[str, ...] = ()

    @property
    def signal(self) -> float:
        return self.figures["signal"]

    @property
    def traces(self) -> Traces:
        return Traces(frozenset(self.particulars), frozenset(self.grader_text))


@dataclass(frozen=True, slots=True)
class _Line:
    key: str = ""
    attempt: Attempt | None = None
    reply: str | None = None
    tokens: int = 0
    format: int = FORMAT


@dataclass
class Journal:
    """Safe from any thread."""

    path: Path
    budget: int
    tokens: int = 0
    attempts: dict[str, Attempt] = field(default_factory=dict)
    replies: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        if self.path.exists():
            whole, _, _torn = self.path.read_bytes().rpartition(b"\n")
            for number, text in enumerate(whole.splitlines(), 1):
                self._take(self._parsed(text, number))
            os.truncate(self.path, len(whole) + bool(whole))
        self._file = Appender(self.path)

    def check_budget(self) -> None:
        if self.tokens >= self.budget:
            raise BudgetSpent(f"The budget is spent: {self.tokens:,} tokens of {self.budget:,}.")

    def spend(self, tokens: int) -> None:
        self._add(_Line(tokens=tokens))

    def add_attempt(self, key: str, attempt: Attempt) -> None:
        self._add(_Line(key, attempt))

    def add_reply(self, key: str, reply: str, tokens: int) -> None:
        self._add(_Line(key, reply=reply, tokens=tokens))

    def close(self) -> None:
        self._file.close()

    def _add(self, line: _Line) -> None:
        with self._lock:
            self._file.add(lines.dumps(line).encode() + b"\n")
            self._take(line)

    def _take(self, line: _Line) -> None:
        self.tokens += line.tokens
        if line.attempt:
            self.attempts[line.key] = line.attempt
        if line.reply is not None:
            self.replies[line.key] = line.reply

    def _parsed(self, text: bytes, number: int) -> _Line:
        try:
            fields = json.loads(text)
            if fields["format"] > FORMAT:
                raise SecondweekError(f"{self.path} was written by a newer secondweek. Upgrade to resume it.")
            line: _Line = lines.adapter(_Line).validate_python(fields)
        except (ValueError, KeyError, TypeError):
            raise SecondweekError(f"Line {number} of {self.path} is damaged. Restore it.") from None
        return line
