"""Where the guard and its tests go. A file is replaced only if it is ours, for this target, and unedited."""

import hashlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from secondweek._audit.foreign.targets import split
from secondweek._errors import SecondweekError
from secondweek._runs.files import replacing

FORMAT = 1
_STAMP = "# Written by `secondweek harden`, which never replaces it once it is edited. Format {}, seal {}.\n"


@dataclass(frozen=True, slots=True)
class Place:
    """where, name: the target as seen from the folder."""

    folder: Path
    where: str
    name: str
    stem: str

    def free(self) -> tuple[Path, Path, list[Path]]:
        """The guard's path, the tests' path, and the files that are left alone although they have such names."""
        kept: list[Path] = []
        for number in itertools.count(1):
            stem = self.stem + f"_{number}" * (number > 1)
            guard, tests = self.folder / f"guarded_{stem}.py", self.folder / f"test_guarded_{stem}.py"
            if not (taken := [path for path in (guard, tests) if not self._may_replace(path)]):
                break
            kept += taken
        return guard, tests, kept

    def write(self, path: Path, source: str) -> None:
        with replacing(path) as file:
            file.write(self._stamped(source).encode())

    @contextmanager
    def trial(self, source: str) -> Iterator[Path]:
        """A draft in the guard's own folder, so that what is checked is what will be written."""
        with tempfile.NamedTemporaryFile(dir=self.folder, prefix="_secondweek_draft_", suffix=".py") as file:
            file.write(self._stamped(source).encode())
            file.flush()
            yield Path(file.name)

    def relative(self, path: Path) -> str:
        return _relative(path, self.folder)

    def _stamped(self, source: str) -> str:
        sealed = f"{self.where}:{self.name}\n{source}".encode(errors="backslashreplace")
        return _STAMP.format(FORMAT, hashlib.sha256(sealed).hexdigest()[:16]) + source

    def _may_replace(self, path: Path) -> bool:
        if not os.path.lexists(path):
            return True
        try:
            text = path.read_text(encoding="utf-8")
        except (OSError, ValueError):
            return False
        return not path.is_symlink() and text == self._stamped(text.partition("\n")[2])


def place_for(target: str, out: Path | None) -> Place:
    """Beside a file or a folder. Not inside a folder, which may be copied to where an agent can read it."""
    where, name = split(target)
    path = Path(where)
    is_path = path.is_file() or (path.is_dir() and not name)
    is_around_us = is_path and Path.cwd().is_relative_to(path.resolve())
    folder = out or (path.parent if is_path and not is_around_us else Path())
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), Path())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise SecondweekError(f"{nearest} is not a folder that can be written to. Give --out another.")
    own = (path.stem if path.is_file() else path.resolve().name) if is_path else where.rpartition(".")[2]
    stem = re.sub(r"[^A-Za-z0-9]+", "_", f"{own} {name}").strip("_")[-100:] or "grader"
    return Place(folder, _relative(path, folder) if is_path else where, name, stem)


def _relative(path: Path, folder: Path) -> str:
    """So that a project can be moved. Paths that share only the root are not one project."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    is_apart = os.path.commonpath([path, folder]) == folder.anchor
    return str(path) if is_apart else os.path.relpath(path, folder)
