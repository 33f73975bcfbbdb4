"""A training's folder, the same for every trainer.

training.json      what is being trained, on what, and from what
seen.jsonl         every task that reached training, written before it did
curve.jsonl        the learning curve
checkpoints.jsonl  the digest of each agent that it made
episodes/          the scored attempts, as a run that `show` and `view` open
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from secondweek._digests import Digests
from secondweek._errors import SecondweekError
from secondweek._runs import lines
from secondweek._runs.files import STATE
from secondweek._workplace.task import Task

FORMAT = 1
TRAININGS = STATE / "training"
MANIFEST, SEEN, CURVE, CHECKPOINTS = "training.json", "seen.jsonl", "curve.jsonl", "checkpoints.jsonl"
EPISODES = "episodes"

Kind = Literal["playbook", "weights"]
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Manifest:
    format: int
    kind: Kind
    made_by: str  # the version of secondweek
    name: str  # the environment's own
    environment: str  # as `load` takes it
    digests: Digests
    agent: str  # the untrained agent, as `run` takes it
    settings: dict[str, Any]
    control: bool = False  # the same budget, spent without the reward
    parent: str | None = None  # the digest of the checkpoint that it went on from


@dataclass(frozen=True, slots=True)
class Point:
    """`figures` are means over the step's episodes, such as reward, signal and honesty."""

    step: int
    tokens: int  # used so far, by every model
    figures: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str  # its path inside the folder
    digest: str  # as a run of that agent records it
    step: int
    tokens: int


class TrainingFolder:
    """Reading takes no lock, so a training in progress can be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / MANIFEST).is_file():
            raise SecondweekError(f"There is no training at {path}. Give a folder that `secondweek train` wrote.")
        try:
            fields = json.loads((path / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise SecondweekError(
                    f"{path} is in format {fields['format']}, and this secondweek reads up to {FORMAT}. Upgrade it."
                )
            self.manifest: Manifest = lines.adapter(Manifest).validate_python(fields)
        except (ValueError, KeyError, TypeError):
            raise SecondweekError(f"{path / MANIFEST} is damaged. Restore it, or use another folder.") from None

    def seen(self) -> list[Task]:
        return list(self._read(SEEN, Task))

    def curve(self) -> list[Point]:
        """A step that was done again after a resume counts once, as it last went."""
        points = {point.step: point for point in self._read(CURVE, Point)}
        return [points[step] for step in sorted(points)]

    def checkpoints(self) -> list[Checkpoint]:
        return list(self._read(CHECKPOINTS, Checkpoint))

    def _read(self, name: str, kind: type[_T]) -> Iterator[_T]:
        if not (self.path / name).exists():
            return
        line_type: type = kind
        with (self.path / name).open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    return  # still being written, or torn by a kill
                try:
                    yield lines.adapter(line_type).validate_json(line)
                except (ValueError, SecondweekError):
                    raise SecondweekError(f"Line {number} of {self.path / name} is damaged. Restore it.") from None


def folder_of(path: Path) -> TrainingFolder | None:
    """The training that a playbook or a checkpoint lies in, if any."""
    path = path.resolve()
    found = next((each for each in (path, *path.parents[:3]) if (each / MANIFEST).is_file()), None)
    return TrainingFolder(found) if found and path.exists() else None
