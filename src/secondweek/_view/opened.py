"""A run as it stood at one moment, with what pages ask of it worked out once."""

import threading
import time
from dataclasses import dataclass
from functools import cached_property

from secondweek import _analysis
from secondweek._analysis import Follower, Report, Row, Scan
from secondweek._analysis.scanning import Scanner
from secondweek._errors import SecondweekError
from secondweek._runs import Head
from secondweek._workplace.record import Record

SAMPLE = 1000  # episodes that a summary scans
_QUEUE = 20


class NotFound(SecondweekError):
    """The address names nothing."""


@dataclass(frozen=True, slots=True)
class Scanned:
    scan: Scan
    read: int
    total: int
    goes_on: bool  # asking again will read more


class OpenRun:
    """Safe across threads."""

    def __init__(self, name: str, followed: Follower, earlier: "OpenRun | None" = None) -> None:
        self.transfer: tuple[str, str] | None = None  # two runs for its report, from the command line
        self.name, self.followed, self.rows = name, followed, followed.rows
        self.manifest = followed.run.manifest
        self.planned = self.manifest.settings.planned or len(self.rows)
        self.seconds = 0.0  # that its report took
        self._scanning: threading.Lock = earlier._scanning if earlier else threading.Lock()
        self._scanner: Scanner | None = earlier._scanner if earlier else None
        self._scan: Scan | None = None

    @property
    def may_grow(self) -> bool:
        """A resumed run plays its void episodes again, and `play` adds to its run at any time."""
        return len(self.rows) < self.planned or self.manifest.kind != "run" or self.has_voids

    @cached_property
    def has_voids(self) -> bool:
        return any(row.reward is None for row in self.rows)

    @cached_property
    def report(self) -> Report:
        start = time.monotonic()
        report = _analysis.report(self.followed, self.transfer)
        self.seconds = time.monotonic() - start
        return report

    @cached_property
    def worst_first(self) -> list[Row]:
        """Lowest signal first, and voids last."""
        return sorted(self.in_order, key=lambda row: 2 if row.signal is None else row.signal)

    @cached_property
    def in_order(self) -> list[Row]:
        return sorted(self.rows, key=lambda row: row.number * 2**32 + row.attempt)

    @cached_property
    def families(self) -> list[str]:
        return sorted({row.family for row in self.rows})

    @cached_property
    def codes(self) -> list[str]:
        return sorted(frozenset[str]().union(*{row.codes for row in self.rows}))

    def find(self, name: str) -> Row:
        """By label or by id."""
        number = name.partition(".")[0]
        place = int(number) if number.isascii() and number.isdigit() and len(number) < 13 else None
        for row in self.rows:
            if row.id == name or (row.number == place and name in (row.label, f"{place}.{row.attempt}")):
                return row
        raise NotFound(" ".join([f"{self.name} has no episode {name}.", *self.followed.warnings]))

    def read(self, row: Row) -> tuple[Head, Record]:
        run = self.followed.run
        stored = run.at(row.offset)
        if stored.head.id != row.id:
            raise SecondweekError(f"{self.name} has changed. If the run was being regraded, try again.")
        return stored.head, run.record(stored)

    def scanned(self, most: int | None, seconds: float) -> Scanned:
        """Reads on for about `seconds`, until `most` episodes have been read."""
        with self._scanning:
            if self._scanner is None or self._scanner.followed is not self.followed:
                self._scanner = Scanner(self.followed, self._scanner)
            scanner, deadline = self._scanner, time.monotonic() + seconds
            wanted = min(most or scanner.total, scanner.total)
            while scanner.done < wanted and time.monotonic() < deadline:
                scanner.read_one()
                self._scan = None
            self._scan = self._scan or scanner.result(_QUEUE)
            return Scanned(self._scan, scanner.done, scanner.total, scanner.done < wanted)
