"""A target as someone names it, and where its files lie. None of its code is run to find them."""

import importlib.util
import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

from secondweek import _loading
from secondweek._audit.foreign import process, targets
from secondweek._audit.foreign.manifest.entries import entries_in
from secondweek._errors import SecondweekError

Kind = Literal["environment", "grader", "folder"]
_FIND_MODULE = """
import importlib.util, json, sys
spec = importlib.util.find_spec(sys.argv[1])
print(json.dumps(spec and (list(spec.submodule_search_locations or []) or [spec.origin])[0]))
"""
_VERSIONS = """
import json, sys
from importlib import metadata
found, by_module = {}, None
for name in sys.argv[1:]:
    try:
        found[name] = metadata.version(name)
    except metadata.PackageNotFoundError:
        by_module = by_module or getattr(metadata, "packages_distributions", dict)()
        found.update({each: metadata.version(each) for each in by_module.get(name, ())})
print(json.dumps(found))
"""


@dataclass(frozen=True, slots=True)
class Source:
    """Relative paths start from `home`, which is the current folder or a manifest's."""

    target: str
    home: Path
    name: str | None = None
    examples: str | list[Any] | None = None
    include: tuple[str, ...] = ()
    image: str | None = None
    python: str | None = None
    timeout: float | None = None
    memory: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "home", self.home.resolve())

    @property
    def interpreter(self) -> str | None:
        if self.python and (self.home / self.python).exists():
            return str(self.home / self.python)
        return self.python


@dataclass(frozen=True, slots=True)
class Place:
    """`start` is a file or a folder. `module` is set where the target is imported by name."""

    kind: Kind
    start: Path
    attribute: str
    module: str = ""


def place_of(source: Source) -> Place:
    target = source.target
    if target in _installed():
        return _of_entry_point(target)
    is_whole = (source.home / target).exists()
    where, attribute = (target, "") if is_whole else targets.split(target)
    path = Path(os.path.normpath(source.home / where))
    if not where or not path.exists():
        if attribute and not where.endswith(".py") and all(part.isidentifier() for part in where.split(".")):
            return Place("grader", _of_module(where.partition(".")[0], source), attribute, where)
        raise SecondweekError(
            f"There is nothing called {target!r}. Give a path, FILE.py:NAME, MODULE:NAME, or one of: "
            f"{', '.join(_installed())}."
        )
    is_foreign = source.examples is not None or source.python is not None
    if path.is_file() and path.suffix != ".py":
        raise SecondweekError(f"{target} is not a Python file or a folder. Give a list of targets to --manifest.")
    if not (is_foreign and path.is_file()) and targets.is_ours(f"{path}:{attribute}" if attribute else str(path)):
        return Place("environment", _loading.inside_project(path), attribute)
    if path.is_dir() and attribute:
        raise SecondweekError(f"{where} is a folder. Name the grader in it as FILE.py:NAME, or the folder alone.")
    if path.is_file() and not attribute:
        raise SecondweekError(f"Say what to submit in {where}, as {where}:NAME.")
    return Place("folder" if path.is_dir() else "grader", path, attribute)


def sources_in(manifest: Path, warn: Callable[[str], None]) -> list[Source]:
    """The audit's manifest. How hard each target is attacked is for the policy to say."""
    ignored, home, sources = set[str](), manifest.absolute().parent, []
    for entry in entries_in(manifest, {}, ignored):
        if entry.fault:
            raise SecondweekError(f"{manifest}: {entry.fault}")
        is_grader = "examples" in entry.own or "python" in entry.own or _is_grader(Source(entry.target, home))
        settings = (entry.shared if is_grader else {}) | entry.own
        ignored |= (entry.shared | entry.own).keys() & {"seed", "seeds", "attacks", "families", "limit"}
        wanted: dict[str, Any] = {name: settings.get(name) for name in ("examples", "python", "timeout", "memory")}
        sources.append(Source(entry.target, home, None if entry.name == entry.target else entry.name, **wanted))
    if ignored:
        warn(f"The gate does not use these keys of {manifest}: {', '.join(sorted(ignored))}.")
    return sources


@cache
def versions(python: str | None, modules: tuple[str, ...]) -> dict[str, str]:
    """Of the installed packages that give these modules."""
    return dict(_ask(python, _VERSIONS, *modules)) if modules else {}


def _is_grader(source: Source) -> bool:
    try:
        return place_of(source).kind == "grader"
    except SecondweekError:  # it may be a module that only the shared interpreter has
        return True


@cache
def _installed() -> list[str]:
    return _loading.installed()


def _of_entry_point(name: str) -> Place:
    point = next(iter(entry_points(group=_loading.GROUP, name=name)))
    try:
        spec = importlib.util.find_spec(point.module)
    except ImportError:
        spec = None
    if spec is None or spec.origin is None:
        raise SecondweekError(f"{point.value}, which gives {name}, is gone. Reinstall it.")
    path = Path(spec.origin)
    module = "" if point.module.startswith("secondweek.") else point.module
    return Place("environment", path.parent if path.stem == "__init__" else path, point.attr, module)


def _of_module(top: str, source: Source) -> Path:
    for path in (source.home / top, source.home / f"{top}.py"):
        if path.exists():
            return path
    found = _ask(source.interpreter, _FIND_MODULE, top)
    if not found or not Path(found).exists():
        raise SecondweekError(f"There is no module {top}. If another interpreter has it, name that with --python.")
    return Path(found)


def _ask(python: str | None, program: str, *words: str) -> Any:
    interpreter = process.interpreter_at(python)
    done = subprocess.run([interpreter, "-c", program, *words], capture_output=True, cwd="/", check=False)
    try:
        return json.loads(done.stdout.splitlines()[-1])
    except (ValueError, IndexError):
        raise SecondweekError(
            f"{interpreter} could not list its packages. Give --python a Python 3.8 or later."
        ) from None
