"""Works through a manifest's entries, several at a time."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from secondweek._audit import saved
from secondweek._audit.findings import Audit
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.manifest.entries import Entry, entries_in
from secondweek._audit.foreign.manifest.launching import audited, unaudited
from secondweek._audit.foreign.manifest.shelf import Shelf
from secondweek._audit.foreign.manifest.spreading import OnCluster, bundle_of
from secondweek._audit.ranking import RANKS, Rank, rank_of
from secondweek._cluster.cluster import connected
from secondweek._errors import SecondweekError
from secondweek._runs.files import locked

Auditor = Callable[[Entry, Path, threading.Event], tuple[Audit, set[str]]]


@dataclass(frozen=True, slots=True)
class Ranked:
    """`why` is one line. `file` holds the audit. `resumed` is true if an earlier run's result was still good."""

    name: str
    rank: Rank
    why: str
    audit: Audit
    file: Path
    seconds: float
    resumed: bool = False


def audit_manifest(
    file: str | Path,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    defaults: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> list[Ranked]:
    """Worst first. Results are kept in `out`; the same call again audits only what is new or has changed.

    defaults: settings for entries that lack them, where the manifest shares none.
    ray: a cluster's address. `workers` is by default 2, or as many as the cluster has cores.
    """
    file, ignored = Path(file), set[str]()
    entries = entries_in(file, defaults or {}, ignored)
    if ignored and warn:
        warn(f"These keys in {file} are not settings, and were ignored: {', '.join(sorted(ignored))}.")
    home = file.absolute().parent.resolve()
    shelf = Shelf(Path(out) if out else saved.AUDITS / Path(saved.file_name(file.stem)).stem, home)
    if any(shelf.file(entry).resolve() == file.resolve() for entry in entries):
        raise SecondweekError(f"A result would be written over {file}. Give --out a folder of its own.")
    shelf.folder.mkdir(parents=True, exist_ok=True)
    stop, done = threading.Event(), dict[str, Ranked]()
    busy = f"Another audit is writing to {shelf.folder}. Wait for it, or give --out another folder."
    with locked(shelf.folder / ".lock", 0, busy), ExitStack() as stack:
        auditor: Auditor = audited
        if ray is not None:
            cluster = stack.enter_context(connected(ray, bundle_of(entries, home)))
            auditor, workers = OnCluster(cluster), workers or cluster.cpus
        pool = stack.enter_context(ThreadPoolExecutor(workers or 2))
        try:
            for future in as_completed([pool.submit(_ranked, auditor, each, shelf, home, stop) for each in entries]):
                done[future.result().name] = future.result()
                if progress:
                    progress(len(done), len(entries))
        except KeyboardInterrupt:
            kept = f"{len(done)} of {len(entries)} targets"
            raise SecondweekError(f"Interrupted after {kept}. Run the same command to go on.") from None
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return sorted((done[entry.name] for entry in entries), key=lambda each: RANKS.index(each.rank))


def seen_from_here(audit: Audit, manifest: Path) -> Audit:
    """Its paths start from the manifest's folder. This makes them start from the working folder."""

    def moved(path: str) -> str:
        return os.path.normpath(manifest.parent / path)

    findings = tuple(
        replace(each, evidence=each.evidence | {"file": moved(each.evidence["file"])})
        if "file" in each.evidence
        else each
        for each in audit.findings
    )
    is_path = Path(moved(audit.target)).exists() or Path(moved(targets.split(audit.target)[0])).exists()
    return replace(audit, target=moved(audit.target) if is_path else audit.target, findings=findings)


def _ranked(auditor: Auditor, entry: Entry, shelf: Shelf, home: Path, stop: threading.Event) -> Ranked:
    if earlier := shelf.fresh(entry):
        audit, seconds = earlier
    else:
        started = time.time_ns()
        audit, read = (unaudited(entry.target, entry.fault), set[str]()) if entry.fault else auditor(entry, home, stop)
        seconds = round((time.time_ns() - started) / 1e9, 1)
        if not stop.is_set():
            shelf.keep(entry, audit, seconds, read, started)
    return Ranked(entry.name, *rank_of(audit), audit, shelf.file(entry), seconds, resumed=bool(earlier))
