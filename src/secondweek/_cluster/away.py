"""A worker's side of a cluster. It imported this library from an unpacked bundle, so the user's files are beside it."""

import dataclasses
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from secondweek._cluster.bundle import FILES, LIBRARY
from secondweek._errors import SecondweekError
from secondweek._loading import installed

Value = TypeVar("Value")
_MIRROR = str(LIBRARY.parent / FILES)


@dataclass(frozen=True, slots=True)
class Home:
    """Where things are on the machine that gave the command."""

    folder: str
    import_path: tuple[str, ...]
    library: str


@dataclass(frozen=True, slots=True)
class Refused:
    """A `SecondweekError`, as a value: Ray would wrap the exception in a traceback."""

    message: str


def work(home: Home, function: Callable[..., object], arguments: Sequence[object]) -> object:
    Path(here(home.folder)).mkdir(parents=True, exist_ok=True)
    os.chdir(here(home.folder))
    sys.path += [each for each in map(here, home.import_path) if each not in sys.path and Path(each).is_dir()]
    try:
        return at_home(function(*arguments), home)
    except SecondweekError as error:
        return Refused(at_home(str(error), home))


def here(path: str) -> str:
    """This machine's copy of what is at an absolute path at home. A trailing `:name` does no harm."""
    return _MIRROR + path


def environment_here(spec: str) -> str:
    return spec if spec in installed() else here(spec)


def at_home(value: Value, home: Home) -> Value:
    """With every path in it as the user knows it."""

    def moved(part: Any) -> Any:
        if isinstance(part, str):
            return part.replace(_MIRROR, "").replace(str(LIBRARY), home.library) if type(part) is str else part
        if type(part) in (list, tuple, set):
            return type(part)(map(moved, part))
        if type(part) is dict:
            return {key: moved(each) for key, each in part.items()}
        if dataclasses.is_dataclass(part) and not isinstance(part, type):
            fields = {field.name: moved(getattr(part, field.name)) for field in dataclasses.fields(part) if field.init}
            return dataclasses.replace(part, **fields)
        return part

    result: Value = moved(value)
    return result
