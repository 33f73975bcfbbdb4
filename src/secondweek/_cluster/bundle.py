"""One zip file with all that another machine needs besides installed packages: this library and the user's files.

The library is at the top, so the unpacked folder goes on the import path. The user's files are under files/.
"""

import importlib.util
import os
import stat
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib.metadata import entry_points, version
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._loading import GROUP, installed, split_spec
from secondweek._tables import read_text

LIBRARY = Path(__file__).parents[1]
FILES = "files"
IGNORE_FILE = ".secondweekignore"
MOST_BYTES, MOST_FILES = 200 * 2**20, 20_000
# Hidden files go too, for .env and its like.
_NEVER_SENT = (".*", "__pycache__", "node_modules", "*.pyc", "*.pem", "*.key", "id_rsa*", "id_ed25519*")
# A folder with one of these is a virtual environment, a run, an export or a copy of this library.
_MARKS_OF_OUTPUT = ("pyvenv.cfg", "conda-meta", "episodes.jsonl", "pack.json", "harbor.json", "_cluster/bundle.py")


@dataclass
class Bundle:
    """The user's files keep their places relative to `anchor`."""

    anchor: Path = Path("/")
    own: dict[str, Path] = field(default_factory=dict)  # by name in the zip file
    _points: dict[str, str] = field(default_factory=dict)
    _bytes: int = 0

    def add_environment(self, spec: str) -> None:
        if spec not in installed():
            self.add(project_of(split_spec(spec)[0]), split_spec(spec)[0])
            return
        point = next(iter(entry_points(group=GROUP, name=spec)))
        top = point.module.partition(".")[0]
        self._points[spec] = point.value
        if top != LIBRARY.name and (found := importlib.util.find_spec(top)):
            for root in map(Path, found.submodule_search_locations or [str(found.origin)]):
                self._take(root, ((file.relative_to(root.parent).as_posix(), file) for file in _files_in(root)))

    def add(self, *paths: Path) -> None:
        """Files, and folders less what should not be sent."""
        for root in (Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100
            self._take(root, ((self.name_of(file), file) for file in _files_in(root)))

    def name_of(self, path: Path) -> str:
        return (FILES / path.relative_to(self.anchor)).as_posix()

    def write(self, path: Path) -> None:
        """The same files give the same bytes, so that Ray's and Docker's caches hit."""
        library = {file.relative_to(LIBRARY.parent).as_posix(): file for file in _walk(LIBRARY, ("__pycache__",))}
        info = f"secondweek-{version('secondweek')}.dist-info"
        points = "".join(f"{name} = {value}\n" for name, value in sorted(self._all_points().items()))
        metadata = f"Metadata-Version: 2.1\nName: secondweek\nVersion: {version('secondweek')}\n"
        with zipfile.ZipFile(path, "w") as archive:
            _put(archive, f"{info}/METADATA", metadata.encode())
            _put(archive, f"{info}/entry_points.txt", f"[{GROUP}]\n{points}".encode())
            for name, file in sorted((library | self.own).items()):
                _put(archive, name, file.read_bytes(), is_program=bool(file.stat().st_mode & stat.S_IXUSR))

    def _all_points(self) -> dict[str, str]:
        shipped = (point for point in entry_points(group=GROUP) if point.module.startswith(f"{LIBRARY.name}."))
        return {point.name: point.value for point in shipped} | self._points

    def _take(self, root: Path, files: Iterable[tuple[str, Path]]) -> None:
        for name, file in files:
            self._bytes += 0 if name in self.own else file.stat().st_size
            self.own[name] = file
            if self._bytes > MOST_BYTES or len(self.own) > MOST_FILES:
                largest = max(self.own.values(), key=lambda each: each.stat().st_size)
                raise SecondweekError(
                    f"{root} is too large to send: over {MOST_BYTES // 2**20} MB or {MOST_FILES:,} files. The largest "
                    f"so far is {largest}. List what is not needed in {IGNORE_FILE} there, or use a smaller folder."
                )


def project_of(path: Path) -> Path:
    """The folder in which a file or a package may look for its modules and its data."""
    folder = path if path.is_dir() else path.parent
    while (folder / "__init__.py").is_file() and (folder.parent / "__init__.py").is_file():
        folder = folder.parent
    if (folder / "__init__.py").is_file():
        above = folder.parent.parent if folder.parent.name == "src" else folder.parent
        return above if (above / "pyproject.toml").is_file() else folder
    return folder


def _files_in(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        return iter([root] if root.is_file() else [])
    if root in (Path(tempfile.gettempdir()), Path.home(), *Path.home().parents):  # which is nobody's project
        return (file for file in sorted(root.glob("[!.]*.py")) if file.is_file())
    listed = lines_in(root / IGNORE_FILE)
    patterns = [line.strip().replace("\\", "/").removeprefix("./").strip("/") for line in listed]
    return _walk(root, (*_NEVER_SENT, *(each for each in patterns if not each.startswith("#"))))


def lines_in(path: Path) -> list[str]:
    """Of a file that may be missing or empty."""
    return read_text(path).splitlines() if path.is_file() and path.read_bytes().strip() else []


def _walk(root: Path, ignored: tuple[str, ...]) -> Iterator[Path]:
    """Links are followed, since the other machine lacks what they point to."""

    def is_wanted(path: Path) -> bool:
        names = (path.name, path.relative_to(root).as_posix())
        return not any(fnmatchcase(name, pattern) for name in names for pattern in ignored)

    def is_entered(folder: Path) -> bool:
        is_loop = folder.is_symlink() and any(
            each.resolve().is_relative_to(folder.resolve()) for each in folder.parents
        )
        return not is_loop and not any(os.path.lexists(folder / mark) for mark in _MARKS_OF_OUTPUT)

    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(n for n in folders if is_wanted(Path(parent, n)) and is_entered(Path(parent, n)))
        yield from (file for name in sorted(names) if is_wanted(file := Path(parent, name)) and file.is_file())


def _put(archive: zipfile.ZipFile, name: str, content: bytes, *, is_program: bool = False) -> None:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFREG | (0o755 if is_program else 0o644)) << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
