"""A manifest's folder of results. Beside each is a note of what it depended on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from secondweek._audit import saved
from secondweek._audit.findings import Audit
from secondweek._audit.foreign.manifest.entries import Entry
from secondweek._audit.foreign.manifest.inputs import Stamps
from secondweek._errors import SecondweekError

_NOTES = ".inputs"


class Shelf:
    """`home` is the manifest's folder, from which its paths start."""

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self._home = folder, home
        self._stamps = Stamps(folder)

    def file(self, entry: Entry) -> Path:
        return self.folder / saved.file_name(entry.name)

    def fresh(self, entry: Entry) -> tuple[Audit, float] | None:
        """The earlier result and the seconds that it took, if nothing that it depended on has changed."""
        with suppress(OSError, ValueError, KeyError, TypeError, SecondweekError):
            note = json.loads(self._note(entry).read_bytes())
            if note["seal"] == self._seal(entry, self._stamps.digest(note["inputs"])):
                return saved.read_audit(self.file(entry)), float(note["seconds"])
        return None

    def keep(self, entry: Entry, audit: Audit, seconds: float, inputs: set[str], started: int) -> None:
        """With no inputs, or with one that changed after `started`, the result is kept but never reused."""
        self._note(entry).unlink(missing_ok=True)
        saved.write_json(self.file(entry), saved.audit_json(audit))
        stamps = Stamps(self.folder)
        digest = stamps.digest(inputs)
        if inputs and stamps.last_change <= started:
            note = {"seal": self._seal(entry, digest), "seconds": seconds, "inputs": sorted(inputs)}
            saved.write_json(self._note(entry), note)

    def _note(self, entry: Entry) -> Path:
        return self.folder / _NOTES / self.file(entry).stem

    def _seal(self, entry: Entry, digest: str) -> str:
        settings = json.dumps([str(self._home), entry.target, entry.own, entry.shared], default=str)
        return hashlib.sha256(f"{settings}{digest}".encode() + self.file(entry).read_bytes()).hexdigest()
