"""A run's folder: run.json, episodes.jsonl, and spend.jsonl where tokens were used."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._runs import lines
from secondweek._runs.files import DRAFT, STATE, Appender, locked, replacing
from secondweek._runs.lines import Head
from secondweek._runs.settings import FORMAT, Manifest
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Usage

RUNS = STATE / "runs"
MANIFEST, EPISODES, SPEND = "run.json", "episodes.jsonl", "spend.jsonl"
ABLATION = "ablation.json"  # marks a folder of runs
_LOCK = ".lock"


@dataclass(frozen=True, slots=True)
class Stored:
    """A head, and where its line starts. A regrade moves the lines."""

    head: Head
    offset: int


class Run:
    """Reading takes no lock, so a run in progress can be read."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest
        self.damaged: list[int] = []  # the numbers of the lines that the latest pass skipped
        self._torn_at: int | None = None

    def __iter__(self) -> Iterator[Stored]:
        """Each episode once, without parsing records. Voids come last: a later line may take their place."""
        scored: set[str] = set()
        voids: dict[str, Stored] = {}
        self.damaged, self._torn_at = [], None
        for number, (offset, line) in enumerate(self.lines(), 1):
            try:
                head = lines.head_of(line)
            except (ValueError, SecondweekError):
                if line.strip():
                    self.damaged.append(number)
                    self._torn_at = None if line.endswith(b"\n") else offset
                continue
            if head.id in scored:
                continue
            voids.pop(head.id, None)
            if head.is_void:
                voids[head.id] = Stored(head, offset)
            else:
                scored.add(head.id)
                yield Stored(head, offset)
        yield from voids.values()

    def lines(self) -> Iterator[tuple[int, bytes]]:
        if not (self.path / EPISODES).exists():
            return
        with (self.path / EPISODES).open("rb", buffering=2**20) as file:
            offset = file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
            for line in file:
                yield offset, line
                offset += len(line)

    def at(self, offset: int) -> Stored:
        """The episode of a `Row`."""
        try:
            return Stored(lines.head_of(self._line_at(offset)), offset)
        except ValueError:
            raise SecondweekError(f"{self.path} has changed. If the run was being regraded, try again.") from None

    def _line_at(self, offset: int) -> bytes:
        with (self.path / EPISODES).open("rb") as file:
            file.seek(offset)
            return file.readline()

    def record(self, stored: Stored) -> Record:
        line = self._line_at(stored.offset)
        try:
            if lines.head_of(line).id == stored.head.id:
                return lines.record_of(line)
        except ValueError:
            pass
        raise SecondweekError(
            f"Episode {stored.head.label} of {self.path} cannot be read. If the run was being regraded, try again."
        )

    def find(self, name: str) -> Stored:
        """By number (7, or 7.2 for a second try), by id, or by four or more characters that start one id."""
        number = re.fullmatch(r"#?([0-9]{1,12})(?:\.([0-9]{1,12}))?", name)
        place = (int(number[1]), int(number[2] or 1)) if number else None
        matches = []
        for stored in self:
            head = stored.head
            if head.id == name or (head.number, head.attempt) == place:
                return stored
            if len(name) >= 4 and head.id.startswith(name.lower()):
                matches.append(stored)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise SecondweekError(f"{len(matches)} episodes have an id that starts with {name}. Give more of it.")
        raise SecondweekError(
            " ".join([f"{self.path} has no episode {name!r}. Give a number from 1, or an id.", *self.warnings])
        )

    def spent(self) -> Usage:
        """Everything used so far, also by episodes that were cut short or run again."""
        totals = [0, 0, 0]
        if (self.path / SPEND).exists():
            with (self.path / SPEND).open("rb") as file:
                for line in file:
                    try:
                        used = lines.adapter(Usage).validate_json(line.removeprefix(codecs.BOM_UTF8))
                    except ValueError:
                        continue  # torn by a kill
                    amounts = (used.input_tokens, used.output_tokens, used.cost_microdollars)
                    totals = [total + amount for total, amount in zip(totals, amounts, strict=True)]
        return Usage(*totals)

    @property
    def warnings(self) -> list[str]:
        return damage_warnings(self.path, self.damaged)

    def save(self, manifest: Manifest) -> None:
        with replacing(self.path / MANIFEST) as file:
            file.write(lines.dumps(manifest, indent=2).encode() + b"\n")
        self.manifest = manifest

    def appender(self) -> Appender:
        """Call under `holding`, after a whole pass. It drops a line that a kill left half-written."""
        if self._torn_at is not None:
            os.truncate(self.path / EPISODES, self._torn_at)
            self._torn_at = None
        return Appender(self.path / EPISODES)


def damage_warnings(path: Path, numbers: list[int]) -> list[str]:
    if not numbers:
        return []
    listed = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    return [f"Skipped {len(numbers)} torn or damaged line(s) of {path / EPISODES}: line {listed}."]


def open_run(where: str | os.PathLike[str]) -> Run:
    """By its folder, or by its name under ./.secondweek/runs."""
    path = Path(where)
    if path.name in (MANIFEST, EPISODES) and path.is_file():
        path = path.parent
    elif not (path / MANIFEST).exists() and (RUNS / path / MANIFEST).exists():
        path = RUNS / path
    if not (path / MANIFEST).is_file():
        for folder in (each for each in (path, RUNS / path) if (each / ABLATION).is_file()):
            raise SecondweekError(
                f"{folder} is an ablation, which holds several runs. Give one, such as {folder / 'all'}."
            )
        if (path / "episodes" / MANIFEST).is_file():
            raise SecondweekError(f"{path} is a training. Its attempts are the run {path / 'episodes'}.")
        raise SecondweekError(f"There is no run at {path}. Give a folder that `secondweek run` wrote.")
    try:
        fields = json.loads((path / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise SecondweekError(
                f"{path} is in format {fields['format']}, and this secondweek reads up to {FORMAT}. Upgrade it."
            )
        return Run(path, lines.adapter(Manifest).validate_python(fields))
    except (ValueError, KeyError, TypeError):
        raise SecondweekError(
            f"{path / MANIFEST} is damaged, or is not a secondweek run's. Restore it, or use another folder."
        ) from None


@contextmanager
def holding(path: Path, wait: float = 0) -> Iterator[Run | None]:
    """The sole right to write in a folder, which is made if need be. Gives the run that is there, if any."""
    if path.exists() and not path.is_dir():
        raise SecondweekError(f"{path} is a file. Give a folder for the run.")
    path.mkdir(parents=True, exist_ok=True)
    names = {child.name for child in path.iterdir()}
    if MANIFEST in names:
        open_run(path)  # before the lock, so that nothing is left in someone else's folder
    elif names - {_LOCK, MANIFEST + DRAFT}:
        raise SecondweekError(f"{path} holds other files and is not a run. Give a new or empty folder.")
    with locked(path / _LOCK, wait, f"Another command is writing to {path}. Wait for it, or use another folder."):
        yield open_run(path) if (path / MANIFEST).exists() else None
