"""What a folder holds. An address names something only by being a key here, so none can lead out of the folder."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._analysis import is_ablation
from secondweek._certify import certificate
from secondweek._errors import SecondweekError
from secondweek._runs.files import STATE
from secondweek._runs.store import EPISODES, MANIFEST, RUNS
from secondweek._train import folder as training

_DEPTH, _MOST_FOLDERS = 5, 20_000
_NEVER_HOLD_RUNS = ("node_modules", "__pycache__", "site-packages")
_AUDIT_OPENING = re.compile(rb'"format":\s*\d+,\s*"target":')

Stamp = tuple[tuple[int, int, int] | None, ...]


@dataclass(slots=True)
class Contents:
    """Each is named by its path within the folder."""

    runs: dict[str, Path] = field(default_factory=dict)  # the arms of ablations too
    ablations: dict[str, Path] = field(default_factory=dict)
    audits: dict[str, Path] = field(default_factory=dict)
    trainings: dict[str, Path] = field(default_factory=dict)
    certificates: dict[str, Path] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def find_root(where: str | None) -> Path:
    """A folder, a run's file, or a name under ./.secondweek/runs."""
    path = Path(where) if where else STATE
    if path.name in (MANIFEST, EPISODES) and path.is_file():
        path = path.parent
    for each in (path, RUNS / path):
        if each.is_dir():
            return each.resolve()
    if where:
        raise SecondweekError(f"{where} is not a folder. Give a run, or a folder that holds runs or audits.")
    raise SecondweekError(f"There is no {STATE} here. Make a run first with `secondweek run`, or give a folder.")


def contents(root: Path) -> Contents:
    found, waiting = Contents(), deque([root])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return found
        folder = waiting.popleft()
        try:
            waiting += _look_in(folder, root, found)
        except OSError as error:
            found.warnings.append(f"{name_of(folder, root)} cannot be read: {error.strerror}.")
    found.warnings.append(f"Only the first {_MOST_FOLDERS:,} folders were looked in. Give one nearer to the runs.")
    return found


def name_of(path: Path, root: Path) -> str:
    name = (root.name or "run") if path == root else path.relative_to(root).as_posix()
    return name if name.isprintable() else ascii(name)[1:-1]


def stamp(*files: Path) -> Stamp:
    """It changes when any of them does."""
    found = (file.stat() if file.is_file() else None for file in files)
    return tuple(each and (each.st_ino, each.st_size, each.st_mtime_ns) for each in found)


def run_files(run: Path) -> tuple[Path, Path]:
    return run / MANIFEST, run / EPISODES


def check_inside(root: Path, *files: Path) -> None:
    for file in files:
        if not Path(os.path.realpath(file)).is_relative_to(root):
            raise SecondweekError(f"{name_of(file, root)} is a link that leads out of the folder, and is not followed.")
        if file.exists() and not file.is_file():
            raise SecondweekError(f"{name_of(file, root)} is not a plain file. Restore it.")


def _look_in(folder: Path, root: Path, found: Contents) -> list[Path]:
    """Returns the folders to look in next."""
    if any(os.path.lexists(file) for file in run_files(folder)):
        found.runs[name_of(folder, root)] = folder
        return []
    if is_ablation(folder):
        found.ablations[name_of(folder, root)] = folder
    if os.path.lexists(folder / training.MANIFEST):
        found.trainings[name_of(folder, root)] = folder
    if os.path.lexists(folder / certificate.FILE):
        found.certificates[name_of(folder, root)] = folder
    deeper = []
    for path in sorted(folder.iterdir()):
        if (path.name.startswith(".") and path.name != STATE.name) or path.name in _NEVER_HOLD_RUNS:
            continue
        if path.is_symlink():
            if path.name == STATE.name or path.suffix == ".json" or (path / MANIFEST).exists():
                found.warnings.append(f"{name_of(path, root)} is a link, and is not followed. View its own folder.")
        elif path.is_dir():
            deeper.append(path)
        elif (
            path.suffix == ".json"
            and path.is_file()
            and ("audits" in (folder.name, folder.parent.name) or _opens_as_an_audit(path))
        ):
            found.audits[name_of(path, root)] = path
    return deeper if len(folder.relative_to(root).parts) < _DEPTH else []


def _opens_as_an_audit(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(4096).replace(b"\0", b"")  # a Windows shell redirects to UTF-16
    except OSError:
        return False
    return bool(_AUDIT_OPENING.search(start))
