"""Writing files so that a kill at any moment leaves something sound."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from secondweek._errors import Halt, SecondweekError

STATE = Path(".secondweek")
DRAFT = ".draft"
_SYNC_SECONDS = 1.0  # a kill loses nothing that was written; this bounds what a power cut can


@contextmanager
def locked(path: Path, wait: float, if_busy: str) -> Iterator[None]:
    """The system frees the lock when its holder dies."""
    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise SecondweekError(if_busy) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file changes wholly, at the end of the block, or not at all. The caller holds a lock."""
    draft = path.with_name(path.name + DRAFT)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Appender:
    """Adds whole lines from any thread. After a failure it takes no more, so only the last line can be torn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("a+b", buffering=0)
        self._lock = threading.Lock()
        self._synced = time.monotonic()
        self._refusal = f"{path} is closed."
        if self._file.seek(0, os.SEEK_END):
            self._file.seek(-1, os.SEEK_END)
            if self._file.read(1) != b"\n":
                self.add(b"\n")

    def add(self, line: bytes) -> None:
        with self._lock:
            if self._file.closed:
                raise Halt(self._refusal)
            try:
                while line:
                    line = line[self._file.write(line) :]
                if time.monotonic() - self._synced > _SYNC_SECONDS:
                    os.fsync(self._file.fileno())
                    self._synced = time.monotonic()
            except OSError as error:
                self._file.close()
                self._refusal = f"{self._path} cannot be written: {error.strerror}. Make room on the disk."
                raise Halt(self._refusal) from None

    def close(self) -> None:
        with self._lock:
            if not self._file.closed:
                with self._file:
                    os.fsync(self._file.fileno())
