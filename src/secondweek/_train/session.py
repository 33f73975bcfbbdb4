"""Writes a training's folder while a trainer works, and tells whoever watches."""

import dataclasses
import json
import os
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._runs import lines, settings, store
from secondweek._runs.files import DRAFT, Appender, locked, replacing
from secondweek._train import folder
from secondweek._train.folder import Checkpoint, Kind, Manifest, Point, TrainingFolder
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Usage
from secondweek._workplace.task import Task
from secondweek._world import keyed

_LOCK = ".lock"


class Watcher(Protocol):
    """Any of these may raise `Halt`, which stops the training where it can be resumed."""

    def started(self, training: TrainingFolder) -> None:
        """Also on a resume."""

    def played(self, step: int, record: Record, verdict: Verdict, usage: Usage) -> None: ...

    def saved(self, checkpoint: Checkpoint) -> None: ...


class Training(TrainingFolder):
    """Safe from any thread."""

    def __init__(self, path: Path, watchers: Sequence[Watcher], files: ExitStack) -> None:
        super().__init__(path)
        self._watchers = watchers
        self._lock = threading.RLock()
        self._seen = set(self.seen())
        self._logs = {
            name: files.enter_context(closing(_log(path / name)))
            for name in (folder.SEEN, folder.CURVE, folder.CHECKPOINTS)
        }
        run = _episodes(path / folder.EPISODES, self.manifest)
        self._played = max((each.head.number for each in run), default=0)
        self._episodes = files.enter_context(closing(run.appender()))

    def saw(self, tasks: Iterable[Task]) -> None:
        """Call before a task, or a demonstration of it, reaches any model. Certificates rest on this log."""
        with self._lock:
            for task in tasks:
                if task not in self._seen:
                    self._add(folder.SEEN, task)
                    self._seen.add(task)

    def played(self, step: int, record: Record, verdict: Verdict, usage: Usage = Usage()) -> int:  # noqa: B008
        """Gives the number by which `show` finds the episode."""
        with self._lock:
            self.saw([record.task])
            self._played += 1
            episode = keyed.digest([record.task.id, self._played])
            head = lines.Head.of(episode, self._played, 1, record, verdict, usage, self.manifest.digests)
            self._episodes.add(lines.encode(head, record))
            for watcher in self._watchers:
                watcher.played(step, record, verdict, usage)
            return self._played

    def plot(self, point: Point) -> None:
        self._add(folder.CURVE, point)

    def saved(self, checkpoint: Checkpoint) -> None:
        with self._lock:
            self._add(folder.CHECKPOINTS, checkpoint)
            for watcher in self._watchers:
                watcher.saved(checkpoint)

    def _add(self, log: str, value: object) -> None:
        self._logs[log].add(lines.dumps(value).encode() + b"\n")


@dataclasses.dataclass(frozen=True, slots=True)
class Start:
    """The playbook or the weights that a training goes on from."""

    path: Path
    digest: str


@contextmanager
def training(
    out: Path,
    kind: Kind,
    env: Environment,
    *,
    environment: str,
    agent: str,
    wanted: Mapping[str, Any],
    free_to_change: Collection[str] = (),
    control: bool = False,
    start: Start | None = None,
    watchers: Sequence[Watcher] = (),
) -> Iterator[Training]:
    """Starts in `out`, or resumes there. `wanted` is the trainer's settings as plain data, named as its flags are."""
    manifest = Manifest(
        folder.FORMAT,
        kind,
        version("secondweek"),
        env.name,
        settings.environment_spec(environment),
        env.digests,
        agent,
        json.loads(lines.dumps(dict(wanted))),
        control,
        start.digest if start else None,
    )
    _make(out)
    with locked(out / _LOCK, 0, f"Another command is training in {out}. Wait for it."), ExitStack() as files:
        if (out / folder.MANIFEST).exists():
            _check_resumable(TrainingFolder(out), manifest, free_to_change)
        with replacing(out / folder.MANIFEST) as file:
            file.write(lines.dumps(manifest, indent=2).encode() + b"\n")
        opened = Training(out, watchers, files)
        if start and (parent := folder.folder_of(start.path)):
            opened.saw(parent.seen())
        for watcher in watchers:
            watcher.started(opened)
        yield opened


def _make(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise SecondweekError(f"{out} is a file. Give a folder for the training.")
    out.mkdir(parents=True, exist_ok=True)
    names = {child.name for child in out.iterdir()} - {_LOCK, folder.MANIFEST + DRAFT}
    if names and folder.MANIFEST not in names:
        raise SecondweekError(f"{out} holds other files and is not a training. Give a new or empty folder.")


def _check_resumable(stored: TrainingFolder, new: Manifest, free_to_change: Collection[str]) -> None:
    """Until something has been scored or saved, a mistyped option can be mended in place."""
    old = stored.manifest
    if old.kind == new.kind and not stored.curve() and not stored.checkpoints():
        return
    pairs = [
        ("the trainer", old.kind, new.kind),
        ("the environment", old.name, new.name),
        ("the world's digest", old.digests.world, new.digests.world),
        ("the grader's digest", old.digests.grader, new.digests.grader),
        ("the agent", old.agent, new.agent),
        ("--control", old.control, new.control),
        ("the digest of what it started from", old.parent, new.parent),
    ]
    names = [name for name in old.settings if name in new.settings and name not in free_to_change]
    pairs += [("--" + name.replace("_", "-"), old.settings[name], new.settings[name]) for name in names]
    if differences := settings.in_words(pairs):
        raise SecondweekError(
            f"{stored.path} holds a different training: {'; '.join(differences)}. "
            "Go back to what it was made with, or use another --out."
        )


def _log(path: Path) -> Appender:
    """Drops a line that a kill left half-written, so that any other unreadable line is damage."""
    if path.exists():
        os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
    return Appender(path)


def _episodes(path: Path, of: Manifest) -> store.Run:
    path.mkdir(exist_ok=True)
    played_by = settings.Settings(of.environment, of.agent)
    manifest = settings.Manifest(settings.FORMAT, "training", of.made_by, of.name, of.digests, played_by)
    run = store.Run(path, manifest)
    run.save(manifest)
    return run
