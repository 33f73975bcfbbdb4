"""Holds one grader, and answers the parent: a line of JSON in, a line of JSON out."""

import importlib
import importlib.util
import inspect
import json
import os
import resource
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

# The first that recognises the object opens it. A plain function comes last, since much else is callable.
ADAPTERS = ("inspect_task", "verifiers_taskset", "nemo_server", "openenv_env", "trl_reward", "function")
_HERE = Path(__file__).resolve().parent
_PACKAGE = "_secondweek_child"


class Server:
    def __init__(self) -> None:
        self._grader: Any = None
        self._loop: Any = None

    def answer(self, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if method == "open":
            return self._open(*arguments)
        result = getattr(self._grader, method)(*arguments, **keywords)
        if inspect.isawaitable(result):
            # One loop for all calls, since a grader may keep a client that is bound to it.
            self._loop = self._loop or importlib.import_module("asyncio").new_event_loop()
            result = self._loop.run_until_complete(result)
        return result

    def _open(self, spec: str, options: dict[str, Any]) -> dict[str, Any]:
        target = find(spec)
        _load(_PACKAGE, _HERE / "__init__.py")
        for name in ADAPTERS:
            if not (_HERE / f"{name}.py").exists():
                continue
            adapter = importlib.import_module(f"{_PACKAGE}.{name}")
            if adapter.recognises(target):
                self._grader = adapter.open(target, options)
                names = [each for each in dir(self._grader) if not each.startswith("_")]
                return {"adapter": name, "methods": [n for n in names if callable(getattr(self._grader, n))]}
        raise TypeError(f"it is a {type(target).__name__}, not a function or a framework's task, server or environment")


def find(spec: str) -> Any:
    """The object that `file.py:name` or `package.module:name` names."""
    where, _, name = spec.rpartition(":")
    if where.endswith(".py") or Path(where).is_file():
        module = _import_file(Path(where).resolve())
    else:
        sys.path.insert(0, str(Path.cwd()))
        module = importlib.import_module(where)
    found: Any = module
    for part in name.split("."):
        found = getattr(found, part, None)
        if found is None:
            own = [k for k, v in vars(module).items() if getattr(v, "__module__", None) == module.__name__]
            raise AttributeError(f"it has no {name!r}. It defines: {', '.join(own[:12]) or 'no function or class'}")
    return found


def _import_file(path: Path) -> ModuleType:
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path[:0] = [str(root)]
    sys.path += [str(path.parent), str(Path.cwd())]
    if root != path.parent:  # inside a package, whose relative imports must work
        return importlib.import_module(".".join(parts))
    return _load(path.stem if path.stem not in sys.modules else f"audited_{path.stem}", path)


def _load(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _described(error: BaseException) -> dict[str, str]:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent != _HERE and not frame.filename.startswith("<")
    ]
    own = [f for f in frames if "-packages" in f.filename or not f.filename.startswith(str(Path(os.__file__).parent))]
    where = f"{own[-1].filename}:{own[-1].lineno}" if own else ""
    return {"error": type(error).__name__, "message": str(error)[:500], "where": where}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, set | frozenset) else str(value)


def serve(memory_bytes: int) -> None:
    # The pipes move aside, so that a grader that prints or reads cannot spoil them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for limit, most in ((resource.RLIMIT_DATA, memory_bytes), (resource.RLIMIT_CORE, 0)):
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != _HERE]
    del sys.argv[1:]
    server = Server()
    for line in requests:
        try:
            reply = json.dumps({"value": server.answer(*json.loads(line))}, default=_plain, skipkeys=True)
        except BaseException as error:  # a grader may call sys.exit
            reply = json.dumps(_described(error))
        replies.write(reply.encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
