"""Checks a whole ledger: the chain, each signature, each rule, the index and the stored content."""

from collections.abc import Callable
from dataclasses import dataclass

from secondweek._gate.book import Book
from secondweek._gate.content.contents import Contents
from secondweek._gate.project import Project
from secondweek._ledger.entries import Damaged, Entry
from secondweek._ledger.store import Ledger
from secondweek._ledger.verifying import faults_in

_MOST_DRIFT = 3_600


@dataclass(frozen=True, slots=True)
class Verified:
    """`head` is the hash of the newest entry. `notes` are odd, and prove nothing."""

    entries: int
    head: str
    faults: list[str]
    notes: list[str]


def verify(
    ledger: Ledger, project: Project, head: str | None = None, progress: Callable[[int, int], None] = lambda *_: None
) -> Verified:
    faults, notes = list(project.losses(ledger, head)), []
    if (newest := ledger.head()) is None:
        return Verified(0, "", [*faults, "it has no entries."], [])
    book, seen, latest = Book(ledger), set[str](), 0

    def each(entry: Entry) -> None:
        nonlocal latest
        if entry.time < latest - _MOST_DRIFT:
            notes.append(f"Entry {entry.number} is dated before the one before it, so a clock was wrong.")
        latest = entry.time
        progress(entry.number, newest.number)
        book.accept(entry)
        for digest in (digest for digest in _named_by(ledger, entry) if digest not in seen):
            seen.add(digest)
            try:
                ledger.get(digest)
            except Damaged as damage:
                faults.append(f"in entry {entry.number}, {damage.what}")

    for fault in faults_in(ledger, newest, each):
        faults.append(fault)
    return Verified(newest.number, newest.hash, faults, notes)


def _named_by(ledger: Ledger, entry: Entry) -> list[str]:
    if entry.kind == "submit":
        contents = Contents.decoded(ledger.get(entry.revision))
        return [digest for name, digest in contents.files.items() if name not in contents.secrets]
    if entry.kind == "override":
        return list(entry.body["evidence"])
    if entry.kind == "plan":
        return [entry.body["quality"]["file"]] if entry.body["quality"] else []
    return [entry.body["report"]] if entry.kind in ("preflight", "canary") else []
