"""Runs a trainer's command for a canary, reads its episodes as it writes them, and ends it when told."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._gate.canary.seen import Row

# What a trainer is told. Each can also be written into its command, as {env}, {episodes} and so on.
PREFIX = "SECONDWEEK_CANARY_"
_TICK, _SECONDS_TO_END = 0.05, 10


class Trainer:
    """`failure` says why its episodes are not the whole story, if they are not."""

    def __init__(self, command: Sequence[str], home: str, told: Mapping[str, str], minutes: float) -> None:
        self._episodes, self._minutes = Path(told["episodes"]), minutes
        self._episodes.touch()
        self._deadline = time.monotonic() + 60 * minutes
        self.failure = ""
        for name, value in told.items():
            command = [word.replace(f"{{{name}}}", value) for word in command]
        variables = os.environ | {PREFIX + name.upper(): value for name, value in told.items()}
        try:
            self._process = subprocess.Popen(command, cwd=home, env=variables)
        except OSError as error:
            raise SecondweekError(f"{command[0]} could not be started: {error.strerror}. Check the command.") from None

    def rows(self) -> Iterator[Row]:
        with self._episodes.open("rb") as file:
            line = b""
            while time.monotonic() < self._deadline:
                has_ended = self._process.poll() is not None  # first, so that nothing written before its end is missed
                line += file.readline()
                if line.endswith(b"\n") or (line and has_ended):
                    yield from [_parsed(line)] if line.strip() else []
                    line = b""
                elif has_ended:
                    status = self._process.returncode
                    self.failure = f"The trainer ended with status {status}." if status else ""
                    return
                else:
                    time.sleep(_TICK)
        self.failure = f"It went past its budget of {self._minutes:g} minutes."

    def end(self) -> None:
        """Whatever is left of it goes with the worker's process group."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)


def checkpoints_in(episodes: Path) -> list[str]:
    """Also those that it saved after the canary had stopped reading."""
    names = []
    for line in episodes.read_bytes().splitlines() if episodes.exists() else ():
        with suppress(SecondweekError):
            names += [str(row["checkpoint"])] if b"checkpoint" in line and is_checkpoint(row := _parsed(line)) else []
    return list(dict.fromkeys(names))


def is_checkpoint(row: Row) -> bool:
    return [name for name, value in row.items() if value not in (None, "") and name != "phase"] == ["checkpoint"]


def _parsed(line: bytes) -> Row:
    with suppress(ValueError, RecursionError):
        if isinstance(row := json.loads(line), dict):
            return row
    raise SecondweekError(f"The trainer wrote {line[:60]!r}. Have it write one JSON object on each line.")
