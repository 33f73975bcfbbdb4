"""A Ray cluster, as a place to call this library's functions.

Each call is a Ray task. Ray makes it again if its worker or its node dies, and gives one result for it.
"""

import itertools
import logging
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._cluster import away
from secondweek._cluster.address import check_address
from secondweek._cluster.bundle import LIBRARY, Bundle, project_of
from secondweek._errors import Halt, SecondweekError
from secondweek._extras import need
from secondweek._loading import installed, split_spec

TRIES = 4
_TICK, _SECONDS_BETWEEN_COUNTS = 0.2, 5
_WHAT_IS_SENT = "(Workers get your project's files, but no hidden file, package or environment variable.)"
Arguments = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Lost:
    """Stands for the result of a call that killed its worker at every try."""

    why: str = f"The worker process died {TRIES} times."


def bundle_for(environments: Iterable[str] = (), files: Iterable[Path] = ()) -> Bundle:
    """Each file goes with its project, and with the working folder if it is in there."""
    bundle, paths, working = Bundle(), list(files), Path.cwd()
    for spec in environments:
        bundle.add_environment(spec)
        paths += [] if spec in installed() else [split_spec(spec)[0]]
    for path in (path.absolute() for path in paths):
        bundle.add(path, project_of(path))
    if any(path.absolute().is_relative_to(working) for path in paths):
        bundle.add(working)
    return bundle


def check_ray(address: str) -> None:
    check_address(address)
    need("ray", "ray")


@contextmanager
def connected(address: str, bundle: Bundle) -> Iterator["Cluster"]:
    check_ray(address)
    import ray

    if ray.is_initialized():
        raise SecondweekError("This process already uses Ray, so files cannot be sent. Call ray.shutdown() first.")
    with tempfile.TemporaryDirectory(prefix="secondweek-") as scratch:
        bundle.write(archive := Path(scratch, "secondweek.zip"))
        try:
            try:
                ray.init(address, runtime_env={"working_dir": str(archive)}, logging_level=logging.ERROR)
            except Exception as error:
                raise SecondweekError(
                    f"Ray could not connect to {address}: {_in_short(error)} Give the command on a node of the "
                    "cluster, with the same Ray and Python."
                ) from None
            yield Cluster(ray)
        finally:
            ray.shutdown()  # which ends whatever is still running there


class Cluster:
    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._home = away.Home(str(Path.cwd()), tuple(map(os.path.abspath, sys.path)), str(LIBRARY))
        self._work = ray.remote(max_retries=TRIES - 1, scheduling_strategy="SPREAD")(away.work)
        self._cpus, self._counted_at = 0, -float("inf")

    @property
    def cpus(self) -> int:
        """Counted anew now and then, as nodes come and go. An empty cluster has to be given work before it grows."""
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            self._cpus, self._counted_at = int(self._ray.cluster_resources().get("CPU", 0)), time.monotonic()
        return max(self._cpus, 1)

    def each(
        self, function: Callable[..., Any], calls: Iterable[Arguments], at_once: int | None = None, cpus: float = 1
    ) -> Iterator[tuple[Arguments, Any]]:
        """Each call with its result or `Lost`, as it ends. A call is drawn only when there is room for it.

        After an error, the calls in hand are finished and given, and the first error is raised.
        """
        work, waiting = self._work.options(num_cpus=cpus, name=function.__name__), iter(calls)
        running: dict[Any, Arguments] = {}
        errors: list[Halt] = []
        while True:
            room = 0 if errors else (at_once or 2 * self.cpus) - len(running)
            for arguments in itertools.islice(waiting, max(room, 0)):
                running[work.remote(self._home, function, arguments)] = arguments
            if not running:
                break
            for ended in self._ray.wait(list(running), timeout=_TICK)[0]:
                arguments = running.pop(ended)
                try:
                    result = self._result(ended)
                except Halt as error:
                    errors.append(error)
                else:
                    yield arguments, result
        if errors:
            raise errors[0]

    def one(self, function: Callable[..., Any], arguments: Arguments, stop: threading.Event) -> Any:
        """The result of one call, or `Lost`. Safe from any thread."""
        call = self._work.options(name=function.__name__).remote(self._home, function, arguments)
        while not self._ray.wait([call], timeout=_TICK)[0]:
            if stop.is_set():
                return Lost("Interrupted.")
        return self._result(call)

    def _result(self, call: Any) -> Any:
        errors = self._ray.exceptions
        deaths = (errors.WorkerCrashedError, errors.NodeDiedError, errors.LocalRayletDiedError, errors.ObjectLostError)
        try:
            result = self._ray.get(call)
        except (*deaths, errors.OutOfMemoryError):
            return Lost()
        except errors.RayError as error:
            mend = "Install secondweek's dependencies, and your own, on every node."
            raise Halt(f"A Ray worker failed: {_in_short(error)} {mend}") from None
        if isinstance(result, away.Refused):
            raise Halt(f"On a Ray worker: {result.message} {_WHAT_IS_SENT}")
        return result


def _in_short(error: Exception) -> str:
    """Ray's errors are whole tracebacks."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [repr(error)]
    is_traceback = any(line.startswith(("Traceback", "File ")) for line in lines)
    return (lines[-1] if is_traceback else " ".join(lines))[:400].rstrip(".") + "."
