"""A revision's table of contents. Its digest is the revision."""

import dataclasses
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from secondweek._errors import SecondweekError
from secondweek._gate.content.gathering import ENGINE, gather
from secondweek._gate.content.source import Kind, Place, Source, place_of, versions
from secondweek._ledger.entries import Damaged, canonical, digest_of

FORMAT = 1
_MOST_BYTES = 500 * 2**20
_PRIVATE_KEY = re.compile(rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY-----")
_SECRET_NAMES = (".env", ".netrc", ".pgpass")
# Whatever of secondweek builds a task, runs an episode or scores it.
_ENGINE_PARTS = ("_world", "_workplace", "_grading", "_drills", "sandbox", "_environment.py", "_family.py")


@dataclass(frozen=True, slots=True)
class Contents:
    """Paths start from the revision's own top folder, so the digest is the same in any checkout.

    secrets: files that count in the digest, and are not stored.
    imported: the modules that it takes from installed `packages`.
    engine: for one of our environments, a digest of the part of secondweek that runs and scores it.
    """

    kind: Kind
    path: str
    attribute: str
    module: str
    home: str  # the folder to run it in
    files: dict[str, str]
    executable: list[str]
    secrets: list[str]
    empty_folders: list[str]
    examples: str | None
    image: str | None
    imported: list[str]
    packages: dict[str, str]
    engine: str | None

    def encoded(self) -> bytes:
        return canonical({"format": FORMAT, **dataclasses.asdict(self)}).encode()

    @classmethod
    def decoded(cls, data: bytes) -> "Contents":
        fields = json.loads(data)
        if (version := fields.pop("format")) > FORMAT:
            raise SecondweekError(f"This revision is in format {version}; secondweek reads up to {FORMAT}. Upgrade it.")
        contents = cls(**fields)
        for name in (contents.path, contents.home, contents.examples or "", *contents.files, *contents.empty_folders):
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise Damaged(f"a revision names {name!r}, which lies outside it.")
        return contents

    @property
    def digest(self) -> str:
        return digest_of(self.encoded())

    def target_in(self, folder: Path) -> str:
        """How the audit and the trainers name a restored copy."""
        where = self.module if self.module and self.kind == "grader" else str(folder / self.path)
        return f"{where}:{self.attribute}" if self.attribute else where

    def restore(self, folder: Path, get: Callable[[str], bytes]) -> None:
        for name in (self.home, *self.empty_folders):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, digest in self.files.items():
            if name not in self.secrets:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(get(digest))
                (folder / name).chmod(0o755 if name in self.executable else 0o644)

    def changes_from(self, old: "Contents") -> Iterator[str]:
        for name in sorted(self.files.keys() | old.files.keys()):
            if name not in old.files or name not in self.files:
                yield f"{name} was {'added' if name in self.files else 'removed'}"
            elif self.files[name] != old.files[name] or (name in self.executable) != (name in old.executable):
                yield f"{name} changed"
        for name in sorted(self.packages.keys() | old.packages.keys()):
            if (was := old.packages.get(name, "absent")) != (now := self.packages.get(name, "absent")):
                yield f"the package {name} went from {was} to {now}"
        if self.engine != old.engine:
            yield "secondweek's own engine changed"
        for part in ("image", "examples", "path", "attribute", "module", "home", "empty_folders"):
            if (was := getattr(old, part)) != (now := getattr(self, part)):
                yield f"its {part.replace('_', ' ')} went from {was or 'none'} to {now or 'none'}"


def capture(source: Source, place: Place | None = None) -> tuple[Contents, list[bytes]]:
    """Each file is read once, so the bytes that are given back are the ones that the digest names."""
    place = place or place_of(source)
    if place.kind != "grader" and (source.examples is not None or source.python):
        raise SecondweekError(f"{source.target} is not a grader of answers. Leave out --examples and --python.")
    found = gather(place, source.home)
    for name in source.include:
        if not (path := Path(os.path.normpath(source.home / name))).exists():
            raise SecondweekError(f"{name} does not exist. Check the path given to --include.")
        found.add(path)
        found.uses_home = True
    anchors = {*found.anchors, *([source.home] if found.uses_home else []), *(file.parent for file in found.files)}
    top = Path(os.path.commonpath(anchors))

    def inside(path: Path) -> str:
        return path.relative_to(top).as_posix()

    data = {inside(file): _read(file) for file in sorted(found.files)}
    if not data:
        raise SecondweekError(f"{source.target} holds no files. Check the path.")
    examples = _with_examples(source, data)
    secrets = [name for name, each in data.items() if Path(name).name in _SECRET_NAMES or _PRIVATE_KEY.match(each)]
    imported = sorted(found.imported)
    contents = Contents(
        kind=place.kind,
        path=inside(place.start),
        attribute=place.attribute,
        module=place.module,
        home=inside(source.home) if found.uses_home else inside(next(iter(found.anchors))),
        files={name: digest_of(each) for name, each in data.items()},
        executable=sorted(inside(file) for file in found.files if file.stat().st_mode & 0o100),
        secrets=secrets,
        empty_folders=sorted(inside(each) for each in found.empty_folders if each.is_relative_to(top)),
        examples=examples,
        image=source.image,
        imported=imported,
        packages=versions(source.interpreter, tuple(imported)),
        engine=engine_digest() if place.kind == "environment" else None,
    )
    return contents, [each for name, each in data.items() if name not in secrets]


@cache
def engine_digest() -> str:
    parts = [ENGINE / part for part in _ENGINE_PARTS]
    files = [file for part in parts for file in (sorted(part.rglob("*.py")) if part.is_dir() else [part])]
    return digest_of(b"\0".join(file.read_bytes() for file in files))


def _with_examples(source: Source, data: dict[str, bytes]) -> str | None:
    """Adds them at the top, wherever they came from."""
    if source.examples is None:
        return None
    if isinstance(source.examples, list):
        name, text = "examples.json", json.dumps(source.examples, default=str).encode()
    else:
        name, text = Path(source.examples).name, _read(source.home / source.examples)
    while data.setdefault(name, text) != text:
        name = f"_{name}"
    return name


def _read(file: Path) -> bytes:
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise SecondweekError(f"{file} is over 500 MB, which the ledger cannot store. Split it, or move it out.")
        return file.read_bytes()
    except OSError as error:
        raise SecondweekError(f"{file} cannot be read: {error.strerror}. Check the path.") from None
