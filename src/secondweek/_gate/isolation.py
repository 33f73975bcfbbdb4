"""Checks run on a copy restored from the ledger, in a process of their own, so no later edit can reach them."""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit.foreign import process
from secondweek._audit.foreign.manifest import launching
from secondweek._errors import SecondweekError
from secondweek._gate import project
from secondweek._gate.content.contents import Contents, engine_digest
from secondweek._gate.content.source import versions
from secondweek._gate.needs import short
from secondweek._ledger.entries import digest_of
from secondweek._ledger.store import Ledger

_WITHHELD = (project.LEDGER_VARIABLE, project.KEY_VARIABLE, "SSH_AUTH_SOCK", "PGPASSWORD")


@dataclass(frozen=True, slots=True)
class Copy:
    """`scratch` holds the restored `folder`, and whatever a check writes."""

    scratch: Path
    contents: Contents
    python: str | None
    timeout: float
    memory: int

    @property
    def folder(self) -> Path:
        return self.scratch / "revision"

    @property
    def target(self) -> str:
        return self.contents.target_in(self.folder)

    @property
    def examples(self) -> Path | None:
        return self.folder / self.contents.examples if self.contents.examples else None

    def changed_files(self) -> list[str]:
        stored = {name: digest for name, digest in self.contents.files.items() if name not in self.contents.secrets}
        files = {name: self.folder / name for name in stored}
        return [
            name for name, file in files.items() if not file.is_file() or digest_of(file.read_bytes()) != stored[name]
        ]

    def run(
        self,
        job: str,
        arguments: Mapping[str, Any],
        minutes: float,
        *,
        variables: Mapping[str, str] | None = None,
        stop: threading.Event | None = None,
        shows_output: bool = False,
    ) -> Any:
        """The result of a job in `worker.py`. The worker is not told where the key or the ledger is."""
        asked, answered, output = (self.scratch / name for name in ("job.json", "result.json", "output"))
        asked.write_text(json.dumps([job, dataclasses.asdict(self), arguments], default=str))
        answered.unlink(missing_ok=True)
        inherited = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
        with output.open("wb") as written:
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", asked, answered],
                cwd=self.folder / self.contents.home,
                env=inherited | dict(variables or {}),
                stdin=subprocess.PIPE,
                stdout=2 if shows_output else written,
                stderr=2 if shows_output else written,
                start_new_session=True,
            )
        if not launching.waited_for(worker, 60 * minutes, stop or threading.Event()):
            raise SecondweekError(f"It took more than {minutes:g} minutes. The policy's `minutes` can allow more.")
        if not answered.exists():
            raise SecondweekError(launching.cause_of_death(worker, output))
        # So that evidence names the revision's own files, and not this copy's.
        answer = json.loads(answered.read_text().replace(json.dumps(f"{self.folder}/")[1:-1], ""))
        if "error" in answer:
            raise SecondweekError(_with_its_verb(answer["error"]))
        return answer["value"]


def _with_its_verb(error: str) -> str:
    """The audit's messages name its own options, which at the gate belong to another verb."""
    if option := next((each for each in ("--examples", "--timeout") if each in error), None):
        return f"{error} At the gate, {option} goes to `secondweek gate submit`."
    return error


@contextmanager
def restored(ledger: Ledger, revision: str, options: Mapping[str, Any]) -> Iterator[Copy]:
    contents, python = Contents.decoded(ledger.get(revision)), options["python"]
    here = dataclasses.replace(
        contents,
        packages=versions(python, tuple(contents.imported)),
        engine=contents.engine and engine_digest(),
    )
    if changes := list(here.changes_from(contents)):
        raise SecondweekError(
            f"{short(revision)} cannot be checked on this machine, where {'; '.join(changes)}. "
            "Install what it was submitted with, or submit it again from here."
        )
    with tempfile.TemporaryDirectory(prefix="secondweek-gate-") as scratch:
        limits = options["timeout"] or process.SECONDS, options["memory"] or process.MEMORY_MB
        copy = Copy(Path(scratch).resolve(), contents, python, *limits)
        contents.restore(copy.folder, ledger.get)
        yield copy
