"""Two digests, so that a run can be regraded after a grader is mended, and is never mixed with another world."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._workplace.workplace import Workplace
from secondweek._world import keyed

_ENGINE = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Digests:
    """`world` changes with what an agent can meet; `grader` with any of the code that scores it."""

    world: str
    grader: str


def digests_of(workplace: Workplace, starts: Sequence[str], roots: Sequence[Path]) -> Digests:
    """A family's file holds both its rows and its goal, so the world is known by some of the tasks that it makes."""
    world = [
        _sources(_ENGINE / "_world", _ENGINE / "_workplace", _ENGINE / "_drills"),
        [(tool.schema, _source_of(tool.function)) for tool in workplace.tools.values()],
        repr(workplace.budget),
        starts,
    ]
    return Digests(keyed.digest(world), keyed.digest(_sources(_ENGINE / "_grading", *roots)))


def source_roots(functions: Iterable[Callable[..., Any]]) -> list[Path]:
    """The file of each function or, where that is in a package, the whole of the outermost one."""
    roots = set()
    for function in functions:
        if hasattr(function, "__code__"):
            root = Path(function.__code__.co_filename)
            while (root.parent / "__init__.py").exists() and root.parent not in (_ENGINE, _ENGINE / "_envs"):
                root = root.parent
            roots.add(root)
    return sorted(roots - {_ENGINE / "_workplace"}, key=lambda path: path.name)


def _sources(*roots: Path) -> list[str]:
    files = [file for root in roots for file in (sorted(root.rglob("*.py")) if root.is_dir() else [root])]
    return [file.read_text(encoding="utf-8") for file in files if file.is_file()]


def _source_of(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function)
    except OSError:  # typed at a prompt
        return function.__name__
