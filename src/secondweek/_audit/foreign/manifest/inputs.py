"""The files that an audit depended on, and whether they have changed since."""

import hashlib
import importlib.util
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_WATCH = Path(__file__).parent / "watch"
_PACKAGE = re.compile(r".*?/(site|dist)-packages/[^/]+")
_NOT_INPUTS = re.compile(r"/(proc|sys|dev)/|.*/lib(64)?/python\d[\d.]*t?/(?!(site|dist)-packages/)")
_MADE_BY_TOOLS = {"__pycache__", "node_modules", ".venv", ".secondweek", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_MOST_BYTES_HASHED = 2**22


def watching(log: Path) -> dict[str, str]:
    """Variables that make every Python started with them list the files that it opens."""
    log.touch()
    search = os.pathsep.join([str(_WATCH), *_absolute(os.environ.get("PYTHONPATH", ""))])
    return {"PYTHONPATH": search, "SECONDWEEK_OPENED": str(log)}


def opened(log: Path) -> set[str]:
    """Less what the audit wrote itself. An installed package counts as one input."""
    lines = [os.fsdecode(line) for line in log.read_bytes().split(b"\0") if line]
    written = {line[1:] for line in lines if line[0] == "w"}
    paths = set()
    for path in {line[1:] for line in lines} - written:
        if "/__pycache__/" in path:
            try:
                path = importlib.util.source_from_cache(path)
            except ValueError:
                continue
        if package := _PACKAGE.match(path):
            paths.add(package[0])
        elif not _NOT_INPUTS.match(path) and not os.path.isdir(path):  # noqa: PTH112
            paths.add(path)
    return paths


class Stamps:
    """Each path is looked at once. `apart` is the folder of results, which may lie inside a target."""

    def __init__(self, apart: Path) -> None:
        self._apart = apart.absolute()
        self._known: dict[str, str] = {}
        self.last_change = 0  # in nanoseconds

    def digest(self, paths: Iterable[str]) -> str:
        return hashlib.sha256(ascii([(path, self._stamp(path)) for path in sorted(paths)]).encode()).hexdigest()

    def _stamp(self, path: str) -> str:
        if path not in self._known:
            is_installed = bool(_PACKAGE.match(path))
            marks = [(str(file), self._mark(file, is_installed)) for file in self._files(Path(path))]
            self._known[path] = hashlib.sha256(ascii(marks).encode()).hexdigest()
        return self._known[path]

    def _mark(self, file: Path, is_installed: bool) -> str:
        """By content where that is cheap, so that a fresh checkout changes nothing."""
        with suppress(OSError):
            status = file.stat()
            if status.st_mtime_ns <= time.time_ns():
                self.last_change = max(self.last_change, status.st_mtime_ns)
            if is_installed or status.st_size > _MOST_BYTES_HASHED or not file.is_file():
                return f"{status.st_size} {status.st_mtime_ns}"
            return hashlib.sha256(file.read_bytes()).hexdigest()
        return "absent"

    def _files(self, path: Path) -> Iterator[Path]:
        if not os.path.isdir(path):  # noqa: PTH112
            yield path
        for parent, folders, names in os.walk(path):
            folders[:] = sorted(n for n in folders if n not in _MADE_BY_TOOLS and Path(parent, n) != self._apart)
            yield from (Path(parent, name) for name in sorted(names))


def _absolute(search: str) -> list[str]:
    """The audit runs in the manifest's folder."""
    return [str(Path(each).absolute()) for each in search.split(os.pathsep) if each]
