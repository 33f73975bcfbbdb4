"""One entry: JSON text that names the hash of the entry before it, and an SSH signature of that text."""

import hashlib
import json
from typing import Any, NamedTuple

from pydantic_core import from_json

from secondweek._errors import SecondweekError
from secondweek._ledger import sshsig

FORMAT = 1
TRAINING = "training"  # the one kind that the ledger looks into, to index it


class Damaged(SecondweekError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The ledger cannot be trusted: {what} Run `secondweek gate verify`, and restore a backup.")
        self.what = what


class Entry(NamedTuple):
    """`time` is in seconds since 1970, and `key` is the signer's fingerprint."""

    number: int
    previous: str
    time: int
    key: str
    kind: str
    environment: str
    revision: str
    body: dict[str, Any]

    def text(self) -> str:
        return canonical({"format": FORMAT, **self._asdict()})


class Stored(NamedTuple):
    """A row of `entries`. Only `text` is signed: the other columns repeat it, for queries."""

    number: int
    kind: str
    environment: str
    revision: str
    text: str
    signature: str
    hash: str

    @classmethod
    def of(cls, entry: Entry, signature: str) -> "Stored":
        text = entry.text()
        return cls(entry.number, entry.kind, entry.environment, entry.revision, text, signature, _hash(text, signature))

    def checked(self) -> Entry:
        """The entry, if it is as its signer wrote it. Whether they may sign is for the gate to say."""
        entry = parsed(self.text, self.number)
        if sshsig.signer_of(self.text.encode(), self.signature) != entry.key:
            raise Damaged(f"entry {self.number} was edited: its signature does not match.")
        if self != Stored.of(entry, self.signature):
            raise Damaged(f"entry {self.number} was edited: its columns do not match what was signed.")
        return entry


def parsed(text: str, number: int) -> Entry:
    try:
        fields = _loaded(text)
        if (version := fields.pop("format")) > FORMAT:
            raise SecondweekError(
                f"Entry {number} is in format {version}, and this secondweek reads up to {FORMAT}. Upgrade it."
            )
        return Entry(**fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Damaged(f"entry {number} was edited: it cannot be read.") from None


def canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _loaded(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:  # it is quicker, but refuses half a character
        return json.loads(text)


def _hash(text: str, signature: str) -> str:
    return digest_of(f"{text}\n{signature}".encode())
