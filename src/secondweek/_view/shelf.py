"""Keeps what has been read from a folder, and reads on when its files change."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from secondweek._analysis import Ablation, Follower, read_ablation, realism
from secondweek._analysis.ablating import ARMS
from secondweek._certify.certificate import FILE, Certificate, read_certificate
from secondweek._errors import SecondweekError
from secondweek._view import folder
from secondweek._view.folder import Stamp
from secondweek._view.opened import NotFound, OpenRun
from secondweek._view.training import Trained, read_training

_MOST_ROWS = 200_000  # kept in memory, besides those of the run last asked for
_SLOW_SECONDS, _REST = 0.5, 10  # a run whose report is slow is read on only after this many times as long


@dataclass(frozen=True, slots=True)
class _Kept:
    run: OpenRun
    stamp: Stamp
    at: float

    def serves_for(self, stamp: Stamp) -> bool:
        if stamp == self.stamp:
            return True
        was, now = self.stamp[1], stamp[1]
        only_grew = bool(was and now and was[0] == now[0] and was[1] < now[1])
        seconds = self.run.seconds
        return only_grew and seconds > _SLOW_SECONDS and time.monotonic() - self.at < _REST * seconds


class Shelf:
    """Safe across threads. It opens nothing for writing."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.contents = folder.contents(root)
        self._lock = threading.Lock()
        self._reading: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
        self._runs: dict[Path, _Kept] = {}  # the most lately used last
        self._ablations: dict[Path, tuple[Stamp, Ablation]] = {}

    def look_again(self) -> None:
        self.contents = folder.contents(self.root)

    def path(self, kind: str, name: str) -> Path:
        """`kind` is a field of `Contents`."""
        found: Path | None = getattr(self.contents, kind).get(name)
        if found is None or not found.exists():
            self.look_again()
            found = getattr(self.contents, kind).get(name)
        if found is None:
            raise NotFound(f"This folder has no {kind.removesuffix('s')} called {name}.")
        return found

    def run(self, name: str) -> OpenRun:
        return self._open(self.path("runs", name))

    def ablation(self, name: str) -> Ablation:
        path = self.path("ablations", name)
        stamp = folder.stamp(*ablation_files(path))
        kept = self._ablations.get(path)
        if kept is None or kept[0] != stamp:
            kept = self._ablations[path] = stamp, read_ablation(path, lambda arm: self._open(arm).followed)
        return kept[1]

    def training(self, name: str) -> Trained:
        return read_training(self.path("trainings", name), self.root)

    def certificate(self, name: str) -> Certificate:
        file = self.path("certificates", name) / FILE
        folder.check_inside(self.root, file)
        return read_certificate(file)

    def ablation_of(self, run: OpenRun) -> str | None:
        """The name of the ablation that this run is an arm of."""
        path = run.followed.run.path
        names = (name for name, each in self.contents.ablations.items() if each == path.parent)
        return next(names, None) if path.name in ARMS else None

    def _open(self, path: Path) -> OpenRun:
        name = folder.name_of(path, self.root)
        with self._lock:
            reading = self._reading[path]
        with reading:
            try:
                folder.check_inside(self.root, *folder.run_files(path))
                kept, stamp = self._runs.get(path), folder.stamp(*folder.run_files(path), path / realism.FILE)
                if kept is None or not kept.serves_for(stamp):
                    followed = kept.run.followed.refreshed() if kept else Follower(path)
                    kept = _Kept(OpenRun(name, followed, kept.run if kept else None), stamp, time.monotonic())
            except OSError as error:
                raise SecondweekError(f"{name} cannot be read: {error.strerror}.") from None
            with self._lock:
                self._runs.pop(path, None)
                while sum(len(each.run.rows) for each in self._runs.values()) > _MOST_ROWS:
                    del self._runs[next(iter(self._runs))]
                self._runs[path] = kept
        return kept.run


def ablation_files(path: Path) -> list[Path]:
    return [file for arm in ARMS for file in folder.run_files(path / arm)]
