"""Finds environments, and Python objects in users' files."""

import importlib.util
import os
import sys
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._mistakes import explained, place
from secondweek._world import keyed

GROUP = "secondweek.environments"


def installed() -> list[str]:
    return sorted({point.name for point in entry_points(group=GROUP)})


def load(name: str | os.PathLike[str]) -> Environment:
    """An environment by its installed name, or by the path of a file or package, with an optional `:name`."""
    spec = os.fspath(name)
    if isinstance(name, str) and (found := _installed(spec)) is not None:
        return found
    path, attribute = split_spec(spec)
    if os.sep in spec and not path.exists():
        raise SecondweekError(f"There is no environment at {path}. If it has moved, give its new path.")
    if not spec or not path.exists():
        raise SecondweekError(f"No environment is called {spec!r}. Give a path, or one of: {', '.join(installed())}.")
    module = import_path(inside_project(path))
    if attribute:
        candidates = [getattr(module, attribute, None)]
    else:
        candidates = list({id(v): v for v in vars(module).values() if isinstance(v, Environment)}.values())
    if len(candidates) != 1 or not isinstance(candidates[0], Environment):
        mend = f"If it has more, write {path}:NAME." if candidates else "Add `environment = Environment(...)`."
        raise SecondweekError(f"{spec} must define exactly one Environment. {mend}")
    candidates[0]._loaded_from = f"{path.resolve()}:{attribute}" if attribute else str(path.resolve())
    return candidates[0]


@cache
def _installed(name: str) -> Environment | None:
    for point in entry_points(group=GROUP, name=name):
        try:
            found = point.load()
        except Exception as error:
            is_gone = isinstance(error, ModuleNotFoundError) and point.module.startswith(error.name or "?")
            cause = f"{error}. Reinstall it." if is_gone else explained(error)
            where = point.value if is_gone else place(error, point.value)
            raise SecondweekError(f"{where} could not be imported. {cause}") from error
        if not isinstance(found, Environment):
            raise SecondweekError(f"The entry point {point.value} is not an Environment. Point it at one.")
        found._loaded_from = name
        return found
    return None


def split_spec(spec: str) -> tuple[Path, str | None]:
    """`file.py:name` as its two parts."""
    path, _, attribute = spec.rpartition(":")
    return (Path(path), attribute) if path and attribute.isidentifier() else (Path(spec), None)


def inside_project(path: Path) -> Path:
    """A project's folder stands for the one package in it."""
    if path.is_file() or (path / "__init__.py").exists():
        return path
    packages = [init.parent for pattern in ("*/__init__.py", "src/*/__init__.py") for init in path.glob(pattern)]
    packages = [package for package in packages if package.name != "tests"]
    if len(packages) != 1:
        raise SecondweekError(f"{path} holds {len(packages)} Python packages. Give the path of one, or of a file.")
    return packages[0]


def import_path(path: Path) -> ModuleType:
    """Import a file or a package folder once, under a name that clashes with nothing."""
    path = path.resolve()
    name = f"secondweek_user_{keyed.digest(str(path))}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path / "__init__.py" if path.is_dir() else path)
    if not path.exists():
        raise SecondweekError(f"{path} does not exist. Check the path.")
    if spec is None or spec.loader is None:
        raise SecondweekError(f"{path} is not a Python file. Check the path.")
    if path.is_file() and str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it, as a script can
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
            del sys.modules[loaded]
        raise SecondweekError(f"{place(error, path)} could not be imported. {explained(error)}") from error
    return module
