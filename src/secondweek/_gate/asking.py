"""What a trainer does with the gate: ask before it starts, and record as it goes."""

import os
from collections.abc import Sequence
from pathlib import Path

from secondweek._gate.content.source import Source
from secondweek._gate.debt import debt
from secondweek._gate.dossier import Revision
from secondweek._gate.needs import Need, Refused, gate_command, short
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.submitting import Finder


def meant_by(finder: Finder, text: str | os.PathLike[str]) -> Revision:
    """A digest; a target, for its files as they are now; or an environment's name, for its known-good revision."""
    text = os.fspath(text)
    if finder.book.find(text) or finder.is_on_disk(text):
        return finder.revision(text)
    dossier = finder.environment(text)
    return dossier.known_good or next(reversed(dossier.revisions.values()))


def digest_of_use(finder: Finder, text: str | os.PathLike[str]) -> str:
    """Files that were never submitted have a digest too."""
    if finder.is_on_disk(text := os.fspath(text)):
        return finder.on_disk(Source(text, Path.cwd())).digest
    return meant_by(finder, text).digest


def permit(finder: Finder, revisions: Sequence[Revision], model: str | None, tools: str) -> None:
    """Raises `Refused` unless new training may start on all of these."""
    needs = [need for each in revisions for need in needs_of_revision(finder.book, each, model, tools)]
    if model is None:
        command = gate_command("ask", *(short(each.digest) for each in revisions), "--model", "MODEL", signed=False)
        needs.append(Need("model", "Evidence covers only the models that it was made with, so name yours.", command))
    if needs := [*needs, *debt(finder.book).refusals]:
        raise Refused(needs)
