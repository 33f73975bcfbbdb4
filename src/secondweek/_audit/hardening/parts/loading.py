"""Imports a grader from wherever it is, whatever its file is called."""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from secondweek._audit.hardening.parts.settings import PROJECT

HERE = Path(__file__).resolve().parent


def imported(where: str, name: str) -> Any:
    if where.endswith(".py"):
        module = imported_file((HERE / where).resolve())
    else:
        look_in((HERE / PROJECT).resolve())
        module = importlib.import_module(where)
    return functools.reduce(getattr, name.split("."), module)


def imported_file(path: Path) -> Any:
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    look_in(root)
    look_in(path.parent)
    if root != path.parent:  # in a package
        return importlib.import_module(".".join(parts))
    loaded = sys.modules.get(path.stem)
    if loaded and Path(getattr(loaded, "__file__", None) or "").resolve() == path:
        return loaded
    name = f"_unguarded_{path.stem}" if loaded else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
