"""How long lineage and debt take on a large ledger.

    python benchmarks/gate.py [--revisions 10000] [--runs 100000] [--ledger URL] [--verify]

The entries are really signed and chained, but are added in bulk, and their preflights and canaries are stand-ins.
A ledger that is already filled is timed as it is.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from secondweek._gate.book import Book
from secondweek._gate.content.contents import Contents
from secondweek._gate.debt import debt
from secondweek._gate.lineage import lineage
from secondweek._gate.policy import Policy
from secondweek._ledger import sshsig
from secondweek._ledger.entries import Entry, Stored, digest_of
from secondweek._ledger.keys import Key
from secondweek._ledger.store import Ledger

REVISIONS_EACH, BATCH, REPEATS = 20, 5_000, 5
WARNING = {"id": "loose", "kind": "loose", "severity": "low", "confirmed": False, "summary": "", "review": "Again."}


class Writer:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.number, self.previous, self.waiting = ledger, 0, "", []
        privates = {name: Ed25519PrivateKey.generate() for name in ("author", "reviewer")}
        self.keys = {name: Key(Path(name), sshsig.public_of(each), name, each) for name, each in privates.items()}
        self.now = int(time.time())

    def add(self, by: str, kind: str, body: dict, environment: str = "", revision: str = "") -> int:
        self.number, key = self.number + 1, self.keys[by]
        entry = Entry(self.number, self.previous, self.now, key.fingerprint, kind, environment, revision, body)
        self.waiting.append((entry, signature := key.sign(entry.text().encode())))
        self.previous = Stored.of(entry, signature).hash
        if len(self.waiting) == BATCH:
            self.flush()
        return self.number

    def flush(self) -> None:
        if self.waiting:
            self.ledger.add(self.waiting)
        self.waiting = []


def fill(ledger: Ledger, revisions: int, runs: int) -> None:
    """Each run makes a checkpoint, and most start from an earlier one, so the first revision is behind most."""
    writer, draw = Writer(ledger), random.Random(0)
    policy = Policy("", "".join(f"{name} {sshsig.public_line(key.public)}\n" for name, key in writer.keys.items()))
    writer.add("author", "init", {"policy": policy.text, "signers": policy.signers_text})
    environments, blobs, made = max(revisions // REVISIONS_EACH, 1), [b"{}"], []
    for n in range(revisions):
        blobs.append(task := f"task {n}".encode())
        contents = Contents("folder", ".", "", "", ".", {"task": digest_of(task)}, [], [], [], None, None, [], {}, None)
        blobs.append(contents.encoded())
        about, is_waiting = (f"env-{n % environments}", contents.digest), n >= revisions - environments // 10
        options = dict.fromkeys(("examples", "image", "python", "timeout", "memory")) | {"include": []}
        source = {"target": about[0], "where": about[0], "options": options, "made_by": "0.1.0", "carries": []}
        writer.add("author", "submit", source, *about)
        if not is_waiting:
            promote(writer, policy, about, has_warning=n % 50 == 0)
        while len(made) < runs * (n + 1) // revisions:
            run, parents = f"run-{len(made)}", [draw.choice(made)] if made and draw.random() < 0.999 else []
            body = {"run": run, "model": "small", "tools": "own", "checkpoint": f"{run}/final", "hours": 1.5}
            body |= {"parents": [name for name, _ in parents], "follows": [number for _, number in parents]}
            body |= {"revisions": {contents.digest: "ungated" if is_waiting else "gated"}}
            made.append((body["checkpoint"], writer.add("author", "training", body)))
    writer.flush()
    ledger.put(*blobs)
    if not ledger.database.is_sqlite:
        # The server does this by itself within a minute. Until then it plans as if the tables were empty.
        with ledger.database.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")


def promote(writer: Writer, policy: Policy, about: tuple[str, str], *, has_warning: bool) -> None:
    report = digest_of(b"{}")
    writer.add("reviewer", "review", {"approves": True, "note": "Read it."}, *about)
    checked = {"since": writer.number, "terms": policy.terms("preflight"), "seed": 0, "attacks": 1, "report": report}
    writer.add("author", "preflight", checked | {"warnings": [WARNING] * has_warning}, *about)
    plan = {"model": "small", "tools": "own", "trainer": "episodes", "quality": None, "waived": []}
    plan |= {"terms": policy.terms("canary"), "limits": policy.rules.canary.model_dump()}
    result = {"plan": writer.add("author", "plan", plan, *about), "episodes": about[1], "report": report}
    writer.add("author", "canary", result | {"outcome": "passed", "why": "", "warnings": []}, *about)
    if has_warning:
        asked = {"warnings": {"loose": "loose"}, "owner": "author", "reason": "Known.", "evidence": {report: "log"}}
        number = writer.add("author", "override", asked | {"expires": writer.now + 10**6}, *about)
        writer.add("reviewer", "second", {"override": number}, *about)
    writer.add("reviewer", "promote", {}, *about)


def cpu() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(name: str, work, repeats: int = REPEATS) -> None:
    walls, cpus = [], []
    for _ in range(repeats):
        began = time.perf_counter(), cpu()
        note = work()
        walls.append(time.perf_counter() - began[0])
        cpus.append(cpu() - began[1])
    print(f"{name:44} {statistics.median(walls):7.3f} s {statistics.median(cpus):7.3f} s of CPU  {note}", flush=True)


def measure(place: str, folder: str, verify: bool) -> None:
    """Each answer opens the ledger afresh."""
    with Ledger(place) as ledger:
        submitted = [entry.revision for entry in ledger.unchecked(["submit"])]
        print(f"{ledger.head().number:,} entries, {len(submitted):,} revisions. Medians of {REPEATS}.")

    def traced(revision: str) -> str:
        with Ledger(place) as ledger:
            return f"{len(lineage(ledger, revision).checkpoints):,} checkpoints"

    def owed() -> str:
        with Ledger(place) as ledger:
            found = debt(Book(ledger))
            return f"{len(found.unreviewed)} unreviewed, {found.ungated_hours:,.0f} ungated hours"

    def command(*words: str) -> str:
        whole = [sys.executable, "-m", "secondweek", "gate", *words, "--ledger", place]
        return f"exit {subprocess.run(whole, cwd=folder, stdout=subprocess.DEVNULL, check=False).returncode}"

    timed("lineage of a revision in the middle", lambda: traced(submitted[len(submitted) // 2]))
    timed("lineage of the first revision, the worst case", lambda: traced(submitted[0]))
    timed("debt", owed)
    timed("`gate lineage`, with Python's start", lambda: command("lineage", submitted[len(submitted) // 2]))
    timed("`gate debt`, with Python's start", lambda: command("debt"))
    if verify:
        timed("`gate verify`, once", lambda: command("verify"), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--revisions", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--ledger", help="A PostgreSQL URL, or a SQLite file to keep. By default, a temporary file.")
    parser.add_argument("--verify", action="store_true", help="Also check every entry.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with Ledger(options.ledger or f"{folder}/ledger.sqlite", create=True) as ledger:
            if ledger.head() is None:
                fill(ledger, options.revisions, options.runs)
            place = ledger.place if ledger.database.is_sqlite else options.ledger
        measure(place, folder, options.verify)


if __name__ == "__main__":
    main()
