"""Reading a stranger's folder: links are not followed, and nothing large or special is opened."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 2**21
_NEVER_THE_TASK = {"__pycache__", "node_modules", ".venv", ".secondweek", ".mypy_cache", ".pytest_cache"}


@dataclass(frozen=True, slots=True)
class Line:
    file: Path
    number: int = 1
    text: str = ""


def walk(path: Path) -> Iterator[Path]:
    """Every plain file at or under the path. A `.git` folder counts as one file."""
    if path.is_symlink():
        return
    if path.is_file() or (path.name == ".git" and path.is_dir()):
        yield path
        return
    for parent, folders, names in os.walk(path):
        yield from (Path(parent, ".git") for name in folders if name == ".git" and not Path(parent, name).is_symlink())
        folders[:] = sorted(set(folders) - _NEVER_THE_TASK - {".git"})
        yield from (file for name in sorted(names) if (file := Path(parent, name)).is_file() and not file.is_symlink())


def read(path: Path) -> str:
    """The start of the file, or nothing if it cannot be read."""
    if path.is_symlink() or not path.is_file():
        return ""
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return ""


def lines(path: Path) -> list[Line]:
    return [Line(path, number, text.strip()) for number, text in enumerate(read(path).split("\n"), 1)]


def line_with(path: Path, text: str) -> Line:
    return next((line for line in lines(path) if text in line.text), Line(path))
