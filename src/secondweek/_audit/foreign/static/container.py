"""What the agent's container holds, as far as files say without building it."""

import fnmatch
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._audit.foreign.static.files import Line, read, walk

_ROOT = ("", "root", "0")


@dataclass(frozen=True, slots=True)
class Held:
    """A file in the container: a copy of `source`, or else `written` by the build. `mount` is "", "ro" or "rw"."""

    origin: Line
    source: Path | None = None
    written: str = ""
    mount: str = ""

    def text(self) -> str:
        return read(self.source) if self.source else self.written


@dataclass
class Container:
    files: dict[str, Held] = field(default_factory=dict)
    variables: dict[str, tuple[str, Line]] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    private: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # which anyone may write
    commands: list[Line] = field(default_factory=list)
    writable_mounts: dict[str, Line] = field(default_factory=dict)
    user: str = ""
    workdir: str = "/"
    is_guessed: bool = False  # some files were found only outside the build's context

    @property
    def is_root(self) -> bool:
        return self.user.partition(":")[0] in _ROOT

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.workdir, path))

    def under(self, pattern: str) -> list[str]:
        """The files that a path or a shell pattern names, with all that is inside them."""
        pattern = self.absolute(pattern).rstrip("/")
        return [path for path in self.files if fnmatch.fnmatch(path, pattern) or fnmatch.fnmatch(path, f"{pattern}/*")]

    def add(self, source: Path, path: str, origin: Line, mount: str = "") -> None:
        for file in walk(source):
            self.files[posixpath.normpath(f"{path}/{file.relative_to(source)}")] = Held(origin, file, mount=mount)

    def readable(self) -> dict[str, Held]:
        return {path: held for path, held in self.files.items() if self._is_own(path) or not self._is_private(path)}

    def can_write(self, path: str) -> bool:
        mount = self.files[path].mount if path in self.files else ""
        return mount == "rw" if mount else self._is_own(path) or any(each in self.shared for each in _lineage(path)[:2])

    def _is_own(self, path: str) -> bool:
        nearest = next((self.owners[each] for each in _lineage(path) if each in self.owners), "root")
        return self.is_root or nearest == self.user.partition(":")[0]

    def _is_private(self, path: str) -> bool:
        return any(each in self.private or each == "/root" for each in _lineage(path))


def _lineage(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) or "/" for end in range(len(parts), 0, -1)]
