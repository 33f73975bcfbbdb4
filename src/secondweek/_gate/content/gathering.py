"""Finds a target's files: its whole package or folder, and whatever beside it that its source imports or names."""

import ast
import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._gate.content.source import Place
from secondweek._gate.project import POLICY, SIGNERS

ENGINE = Path(__file__).parents[2]
_MADE_BY_TOOLS = {"__pycache__", ".secondweek", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}
_TAKE_PATHS = {"Path", "open", "join", "joinpath", "with_name", "listdir", "scandir", "glob", "walk"}


@dataclass
class Gathered:
    """`anchors` are folders that the restored copy must have, for imports and relative paths to work."""

    files: set[Path] = field(default_factory=set)
    empty_folders: set[Path] = field(default_factory=set)
    anchors: set[Path] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)  # from installed packages
    uses_home: bool = False

    def add(self, path: Path) -> list[Path]:
        """Gives the files that are new."""
        new = [each for each in self._under(path, ()) if each not in self.files]
        self.files.update(new)
        return new

    def _under(self, path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        """Links are followed, so that what they lead to is part of the digest."""
        if path.is_file():
            yield path
        elif path.is_dir() and (real := path.resolve()) not in above and not (path / "pyvenv.cfg").exists():
            # A repository inside a task may give away its answer. The one that holds the task is only its history.
            left_out = _MADE_BY_TOOLS if above else _MADE_BY_TOOLS | {".git", POLICY, SIGNERS}
            children = sorted(path.iterdir())
            if not children:
                self.empty_folders.add(path)
            for child in (child for child in children if child.name not in left_out):
                yield from self._under(child, (*above, real))


def gather(place: Place, home: Path) -> Gathered:
    found = Gathered()
    if place.kind == "folder":
        found.add(place.start)
        found.anchors.add(place.start)
        return found
    whole = outermost_package(place.start)
    found.anchors.add(whole.parent)
    # A grader's process has the current folder on its path. An environment's has not, but may open files from it.
    beside = list(dict.fromkeys([whole.parent, *([place.start.parent] if place.start.is_file() else [])]))
    waiting, is_shipped = found.add(whole), whole.is_relative_to(ENGINE)
    while waiting:
        file = waiting.pop()
        modules, names = _references(file) if file.suffix == ".py" else (set(), set())
        for module in modules - {"secondweek", whole.stem}:
            folders = [] if is_shipped else [*beside, *([home] if place.kind == "grader" else [])]
            paths = (each for folder in folders for each in (folder / module, folder / f"{module}.py"))
            local = next((each for each in paths if each.is_file() or _is_package(each, module)), None)
            if local:
                waiting += found.add(local)
                found.uses_home |= local.parent not in beside
            elif module not in sys.stdlib_module_names:
                found.imported.add(module)
        # A package keeps its files inside it, so a mere mention of a name there is no use of a file outside.
        is_packaged = whole.is_dir() and file.is_relative_to(whole)
        for name, may_be_folder in (each for each in names if not is_shipped and (each[1] or not is_packaged)):
            for folder in dict.fromkeys((file.parent, whole.parent, home)):
                path = Path(os.path.normpath(folder / name))
                is_folder = may_be_folder and os.path.isdir(path) and not home.is_relative_to(path)  # noqa: PTH112
                if (is_folder or os.path.isfile(path)) and path.name not in _MADE_BY_TOOLS:  # noqa: PTH113
                    waiting += found.add(path)
                    found.uses_home |= folder == home
                    break
    return found


def outermost_package(path: Path) -> Path:
    while (path.parent / "__init__.py").exists() and path.parent not in (ENGINE, ENGINE / "_envs", path):
        path = path.parent
    return path


def _is_package(path: Path, module: str) -> bool:
    """A folder with no __init__.py loses to any module of the standard library."""
    if module in sys.stdlib_module_names:
        return (path / "__init__.py").exists()
    return path.is_dir() and any(path.glob("*.py"))


def _references(file: Path) -> tuple[set[str], set[tuple[str, bool]]]:
    """The modules that it imports, and the texts in it that could be relative paths."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError, RecursionError):  # the preflight will say so, if it matters
        return set(), set()
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level}
    as_paths = {id(part) for node in nodes for part in _used_as_paths(node)}
    names = {
        (node.value, id(node) in as_paths)
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if id(node) in as_paths or "." in node.value
        if 0 < len(node.value) < 200 and node.value.isprintable() and node.value.strip("./") and node.value[0] != "/"
    }
    return {module.partition(".")[0] for module in modules}, names


def _used_as_paths(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [node.right]
    if isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in _TAKE_PATHS:
        return node.args
    return []
