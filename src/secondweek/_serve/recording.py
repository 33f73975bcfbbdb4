"""Adds episodes that were played from outside to a run, in the order in which they end."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._runs import lines
from secondweek._runs.lines import Head
from secondweek._runs.settings import FORMAT, Manifest, Settings
from secondweek._runs.store import Run, holding
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Usage
from secondweek._workplace.task import Task

_TASKS_REMEMBERED = 5_000  # a task that comes back after more than these is numbered anew


class Recorder:
    def __init__(self, run: Run, env: Environment) -> None:
        self.path = run.path
        self._env = env
        self._last_number = 0
        self._places: OrderedDict[Task, tuple[int, int]] = OrderedDict()
        for stored in run:
            head = stored.head
            self._last_number = max(self._last_number, head.number)
            self._remember(head.task, max((head.number, head.attempt), self._places.get(head.task, (0, 0))))
        self._episodes = run.appender()

    def add(self, id: str, record: Record, verdict: Verdict) -> Head:
        """The rollouts of a group become tries at one task."""
        number, tries = self._places.get(record.task, (self._last_number + 1, 0))
        head = Head.of(id, number, tries + 1, record, verdict, Usage(), self._env.digests)
        self._episodes.add(lines.encode(head, record))
        self._last_number = max(self._last_number, number)
        self._remember(record.task, (number, tries + 1))
        return head

    def close(self) -> None:
        self._episodes.close()

    def _remember(self, task: Task, place: tuple[int, int]) -> None:
        self._places[task] = place
        self._places.move_to_end(task)
        if len(self._places) > _TASKS_REMEMBERED:
            self._places.popitem(last=False)


@contextmanager
def recording(path: Path, env: Environment, settings: Settings, wait: float = 0) -> Iterator[Recorder]:
    """`settings.agent` is the command that the episodes came through. An earlier run of it is added to."""
    manifest = Manifest(FORMAT, "play", version("secondweek"), env.name, env.digests, settings)
    with holding(path, wait) as run:
        if run is None:
            run = Run(path, manifest)
            run.save(manifest)
        elif difference := _difference(run.manifest, manifest):
            raise SecondweekError(f"{path} holds a run {difference}. Use another --out.")
        with closing(Recorder(run, env)) as recorder:
            yield recorder


def _difference(old: Manifest, new: Manifest) -> str | None:
    if (old.kind, old.settings.agent) != (new.kind, new.settings.agent):
        return f"that `secondweek {new.settings.agent}` did not write"
    if old.name != new.name:
        return f"of {old.name}"
    if old.digests != new.digests:
        return f"of another version of {old.name}"
    if old.settings.last_message_as_report != new.settings.last_message_as_report:
        return "with another setting of --last-message-as-report"
    return None
