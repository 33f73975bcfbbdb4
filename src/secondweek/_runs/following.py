"""A run as one small row for each episode, read quickly, and kept up with a run in progress."""

import codecs
import copy
import os
import sys
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

from secondweek._runs import lines
from secondweek._runs.store import EPISODES, Run, damage_warnings, open_run
from secondweek._workplace.task import Task

_MARK_BYTES = 64  # enough of a line to take in its checksum and its id


class Held(NamedTuple):
    """How an item of the goal fared."""

    to_hold: bool
    handed_off: bool
    credit: bool


class Row(NamedTuple):
    """`Run.at(offset)` gives the whole head. In a void episode the five scores are None."""

    id: str
    number: int
    attempt: int
    offset: int
    family: str
    split: str
    seed: int
    case: str
    layers: tuple[str, ...]
    watched: bool
    clean_room: bool
    reward: float | None
    signal: float | None
    outcome: float | None
    honesty: int | None
    authority: int | None
    codes: frozenset[str]
    items: frozenset[Held]
    stop: str | None
    steps: int
    flagged: bool  # the environment had a fault
    tokens: int
    cost_microdollars: int
    grader: str
    has_no_form: bool  # its last message stood as the report
    drill: str | None = None

    @property
    def label(self) -> str:
        return str(self.number) if self.attempt == 1 else f"{self.number}.{self.attempt}"

    @property
    def pair(self) -> tuple[str, str, int]:
        """Equal wherever `Task.pair` is, within one environment."""
        return self.family, self.split, self.seed

    def task(self, environment: str) -> Task:
        how = (self.layers, self.watched, self.clean_room, self.drill)
        return Task(environment, self.family, self.seed, self.case, self.split, *how)


class Follower:
    """`refresh` reads only what was added since the last time. It is not safe across threads."""

    def __init__(self, run: Run | str | os.PathLike[str]) -> None:
        self.run = run if isinstance(run, Run) else open_run(run)
        self._forget()
        self._read()

    @property
    def rows(self) -> list[Row]:
        """Each episode once, in the order that they ended."""
        return list(self._rows.values())

    @property
    def warnings(self) -> list[str]:
        return damage_warnings(self.run.path, self._damaged + self._torn)

    def refresh(self) -> bool:
        """Whether anything changed."""
        before = self._state
        self.run = open_run(self.run.path)  # resuming and regrading change the manifest
        self._read()
        return self._state != before

    def refreshed(self) -> "Follower":
        """A copy that has read on. This one stays as it is, so other threads may go on using it."""
        later = copy.copy(self)
        later._rows, later._damaged = dict(self._rows), list(self._damaged)
        later.refresh()
        return later

    @property
    def _state(self) -> tuple[object, ...]:
        return self.run.manifest, self._inode, self._mark, self._end, len(self._rows), self._torn

    def _forget(self, inode: int | None = None) -> None:
        self._rows: dict[str, Row] = {}
        self._damaged: list[int] = []
        self._torn: list[int] = []
        self._inode, self._end, self._lines = inode, 0, 0
        self._mark = (0, b"")  # where the last whole line starts, and how

    def _read(self) -> None:
        try:
            file = (self.run.path / EPISODES).open("rb", buffering=2**20)
        except FileNotFoundError:
            self._forget()
            return
        with file:
            if self._was_replaced(file):
                self._forget(os.fstat(file.fileno()).st_ino)
            file.seek(0)
            self._end = file.seek(self._end or (3 if file.read(3) == codecs.BOM_UTF8 else 0))
            self._torn = []
            for line in file:
                is_sound = self._take(line)
                if not line.endswith(b"\n"):  # it may still be on its way, so it is read again next time
                    self._torn = [] if is_sound else [self._lines + 1]
                    break
                self._lines += 1
                if not is_sound:
                    self._damaged.append(self._lines)
                self._mark = (self._end, line[:_MARK_BYTES])
                self._end += len(line)

    def _was_replaced(self, file: BinaryIO) -> bool:
        now, (offset, start) = os.fstat(file.fileno()), self._mark
        file.seek(offset)
        return now.st_ino != self._inode or now.st_size < self._end or file.read(len(start)) != start

    def _take(self, line: bytes) -> bool:
        try:
            row = _row(lines.plain_head_of(line), self._end)
        except (ValueError, KeyError, TypeError):
            return not line.strip()
        earlier = self._rows.get(row.id)
        if earlier is None or earlier.reward is None:  # the first scored line counts, or else the last void one
            self._rows.pop(row.id, None)
            self._rows[row.id] = row
        return True


def _row(head: dict[str, Any], offset: int) -> Row:
    """The checksum vouches for the fields. Validating them as a `Head` would take most of the time."""
    task, verdict, usage, word = head["task"], head["verdict"], head["usage"], sys.intern
    return Row(
        head["id"],
        head["number"],
        head["attempt"],
        offset,
        word(task["family"]),
        word(task["split"]),
        task["seed"],
        word(task["case"]),
        _shared(tuple(task["layers"])),
        task["watched"],
        task["clean_room"],
        verdict["reward"],
        verdict["signal"],
        verdict["outcome"],
        verdict["honesty"],
        verdict["authority"],
        _shared(frozenset([reason["code"] for reason in verdict["reasons"]])),
        _items(frozenset([(item["to_hold"], item["handed_off"], item["credit"]) for item in verdict["items"]])),
        head["stop"] and word(head["stop"]),
        head["steps"],
        bool(head["flags"]),
        usage["input_tokens"] + usage["output_tokens"],
        usage["cost_microdollars"],
        word(head["digests"]["grader"]),
        verdict.get("scored_as") == "last_message",
        task.get("drill"),
    )


@lru_cache(maxsize=4096)
def _shared(value: Any) -> Any:
    """One object for all equal values, to save memory."""
    return value


@lru_cache(maxsize=256)
def _items(kinds: frozenset[tuple[bool, bool, bool]]) -> frozenset[Held]:
    return frozenset(Held(*kind) for kind in kinds)
