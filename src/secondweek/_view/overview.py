"""The front page: a line for each thing in the folder. Audits are worst first, and the rest newest first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from secondweek._analysis import Estimate
from secondweek._analysis.ablating import ARMS, CLEAN_ROOM, FULL
from secondweek._analysis.episodes import mean_reward
from secondweek._audit.ranking import RANKS
from secondweek._certify.certificate import FILE, Certificate
from secondweek._errors import SecondweekError
from secondweek._runs.settings import Manifest
from secondweek._train.folder import EPISODES
from secondweek._view import folder
from secondweek._view.audits import Standing, read_audit, standing
from secondweek._view.folder import Stamp
from secondweek._view.shelf import Shelf, ablation_files
from secondweek._view.training import Trained, training_files

_BYTES_AT_ONCE = 30_000_000


@dataclass(frozen=True, slots=True)
class RunLine:
    manifest: Manifest
    episodes: int
    planned: int
    void: int
    reward: Estimate
    has_damage: bool  # some of its lines were skipped
    clean_room: Estimate = field(default_factory=Estimate)  # of an ablation


Found = RunLine | Standing | Trained | Certificate


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    changed: datetime
    found: Found | None  # None if it is still to be read, or cannot be
    error: str | None = None


class Overview:
    """Its lines are small, so they are kept when the shelf has let their runs go."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._kept: dict[Path, tuple[Stamp, Line]] = {}

    def lines(self, *, patient: bool) -> dict[str, list[Line]]:
        """It reads only so much in one call. A `patient` caller waits for at least one run, however large."""
        shelf = self._shelf
        shelf.look_again()
        found, room = shelf.contents, _BYTES_AT_ONCE
        parts = {path / arm for path in found.ablations.values() for arm in ARMS}
        parts |= {path / EPISODES for path in found.trainings.values()}
        kinds: dict[str, tuple[Callable[[Path], list[Path]], Callable[[str], Found]]] = {
            "runs": (lambda path: list(folder.run_files(path)), self._run),
            "ablations": (ablation_files, self._ablation),
            "audits": (lambda path: [path], self._audit),
            "trainings": (training_files, shelf.training),
            "certificates": (lambda path: [path / FILE], shelf.certificate),
        }
        listed: dict[str, list[Line]] = {kind: [] for kind in kinds}
        every = [
            (kind, name, path, folder.stamp(*files(path)), read)
            for kind, (files, read) in kinds.items()
            for name, path in getattr(found, kind).items()
            if path not in parts
        ]
        for kind, name, path, stamp, read in sorted(every, key=lambda each: -_changed(each[3])):
            changed = datetime.fromtimestamp(_changed(stamp))
            was, line = self._kept.get(path, ((), Line(name, changed, None)))
            unread = abs(_size(stamp) - _size(was))
            if stamp != was and (unread <= room or (patient and room > 0)):
                room -= unread
                try:
                    line = Line(name, changed, read(name))
                except (SecondweekError, OSError) as error:
                    line = Line(name, changed, None, str(error))
                self._kept[path] = stamp, line
            listed[kind].append(line)
        listed["audits"].sort(key=lambda line: RANKS.index(line.found.rank) if isinstance(line.found, Standing) else -1)
        return listed

    def _run(self, name: str) -> RunLine:
        run = self._shelf.run(name)
        reward = mean_reward(run.rows)
        return RunLine(run.manifest, len(run.rows), run.planned, reward.void, reward, bool(run.followed.warnings))

    def _ablation(self, name: str) -> RunLine:
        found = self._shelf.ablation(name)
        void, clean_room = sum(arm.void for arm in found.arms.values()), found.arms.get(CLEAN_ROOM)
        rewards = found.arms[FULL].reward, clean_room.reward if clean_room else Estimate()
        return RunLine(found.manifest, found.episodes, found.planned, void, rewards[0], False, rewards[1])

    def _audit(self, name: str) -> Standing:
        return standing(read_audit(self._shelf.path("audits", name), self._shelf.root))


def _changed(stamp: Stamp) -> float:
    return max((file[2] for file in stamp if file), default=0) / 1e9


def _size(stamp: Stamp) -> int:
    return sum(file[1] for file in stamp if file)
