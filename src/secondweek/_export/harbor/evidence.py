"""The folder that Harbor copies from the workplace's container to the verifier's. The agent's has no part of it."""

import json
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from secondweek._runs import lines
from secondweek._runs.files import replacing
from secondweek._workplace.record import Record, Stop

_RECORD, _LOCK, _SEAL = "record.json", "serving.lock", "sealed"


class Evidence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self.serving = FileLock(self._folder / _LOCK)  # which the system frees if the workplace dies

    def is_begun(self) -> bool:
        return (self._folder / _RECORD).exists()

    def keep(self, record: Record) -> None:
        with replacing(self._folder / _RECORD) as file:
            file.write(lines.dumps(record).encode())

    def seal(self) -> None:
        """Once the agent has gone: notes that the workplace was up to the end, if it was."""
        try:
            self.serving.acquire(timeout=0)
        except Timeout:
            (self._folder / _SEAL).touch()
        else:
            self.serving.release()

    def record(self) -> Record | None:
        """An episode that never ended was left by the agent, unless the workplace went first."""
        if not self.is_begun():
            return None
        record: Record = lines.adapter(Record).validate_python(json.loads((self._folder / _RECORD).read_bytes()))
        lines._restore_blobs(record)
        if record.stop:
            return record
        if (self._folder / _SEAL).exists():
            return replace(record, stop=Stop.LEFT)
        return replace(record, stop=Stop.VOID, stop_detail="The workplace stopped before the agent did.")
