"""Audits a manifest's entries on a Ray cluster."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Audit
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.manifest.entries import Entry
from secondweek._audit.foreign.manifest.launching import audited, unaudited
from secondweek._cluster import away
from secondweek._cluster.bundle import Bundle, project_of
from secondweek._cluster.cluster import Cluster, Lost
from secondweek._loading import installed


def bundle_of(entries: Sequence[Entry], home: Path) -> Bundle:
    """The manifest's folder, and what its entries name outside it."""
    bundle = Bundle()
    bundle.add(home)
    for entry in (entry for entry in entries if not entry.fault and not _is_only_read(entry, home)):
        if entry.target in installed():
            bundle.add_environment(entry.target)
        elif (path := home / targets.split(entry.target)[0]).exists():
            bundle.add(path, project_of(path))
        if isinstance(examples := (entry.shared | entry.own).get("examples"), str):
            bundle.add(home / examples)
    return bundle


@dataclass(frozen=True)
class OnCluster:
    """Stands in for `audited`."""

    cluster: Cluster

    def __call__(self, entry: Entry, home: Path, stop: threading.Event) -> tuple[Audit, set[str]]:
        if _is_only_read(entry, home):
            return audited(entry, home, stop)
        sent = replace(entry, own=_with_interpreter(entry.own, home), shared=_with_interpreter(entry.shared, home))
        result: tuple[Audit, set[str]] | Lost = self.cluster.one(examine, (sent, str(home)), stop)
        return (unaudited(entry.target, result.why), set()) if isinstance(result, Lost) else result


def examine(entry: Entry, home: str) -> tuple[Audit, set[str]]:
    def moved(path: Any) -> Any:
        return away.here(path) if isinstance(path, str) and Path(path).is_absolute() else path

    own, shared = ({k: moved(v) if k == "examples" else v for k, v in s.items()} for s in (entry.own, entry.shared))
    Path(away.here(home)).mkdir(parents=True, exist_ok=True)
    entry = replace(entry, target=moved(entry.target), own=own, shared=shared)
    return audited(entry, Path(away.here(home)), threading.Event())


def _is_only_read(entry: Entry, home: Path) -> bool:
    """Such a folder is audited where it is: its hidden files and its history count, and they are never sent."""
    path = home / entry.target
    return entry.target not in installed() and path.is_dir() and not targets.is_ours(str(path))


def _with_interpreter(settings: dict[str, Any], home: Path) -> dict[str, Any]:
    """A virtual environment cannot be moved, so each node needs one at the same path."""
    python = settings.get("python")
    return settings | {"python": os.path.normpath(home / python)} if python and (home / python).exists() else settings
