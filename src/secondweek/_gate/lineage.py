"""Which runs consumed a revision, which checkpoints they made, and whether a checkpoint may be promoted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._gate.book import RELEASE, Book
from secondweek._gate.evidence import speaks_for
from secondweek._gate.needs import Need, Refused, gate_command, short
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.rules import if_frozen
from secondweek._ledger import steps
from secondweek._ledger.entries import TRAINING, Entry
from secondweek._ledger.keys import Key
from secondweek._ledger.store import Ledger


@dataclass(frozen=True, slots=True)
class Lineage:
    """All that came of a revision, in the order of recording. `promoted` are those checkpoints that had been."""

    revision: str
    runs: list[str]
    checkpoints: list[str]
    promoted: list[str]
    hours: float


def lineage(ledger: Ledger, revision: str) -> Lineage:
    """A checkpoint that a run saved before it first consumed the revision is not affected."""
    reached = steps.descendants(ledger, revision)
    checkpoints = [checkpoint for _, _, checkpoint, _ in reached if checkpoint is not None]
    released = {entry.body["checkpoint"] for entry in ledger.unchecked([RELEASE])}
    runs = list(dict.fromkeys(run for _, run, _, _ in reached))
    promoted = [each for each in checkpoints if each in released]
    return Lineage(revision, runs, checkpoints, promoted, math.fsum(hours for *_, hours in reached))


def record(
    book: Book,
    key: Key,
    run: str,
    revisions: Sequence[str],
    *,
    model: str,
    tools: str,
    checkpoint: str | None = None,
    parents: Sequence[str] = (),
    hours: float = 0,
    is_canary: bool = False,
) -> Entry:
    """One step of a run. Ungated training is recorded too, since a recall and the debt must know of it."""
    for what, name in (("run", run), ("checkpoint", checkpoint), *(("parent", each) for each in parents)):
        if name is not None and not (name.strip() and name.isprintable() and len(name) <= 500):
            raise SecondweekError(f"{name!r:.60} will not do as a {what}'s name. Give up to 500 printable characters.")
    if not 0 <= hours < 10**9:
        raise SecondweekError(f"The hours cannot be {hours}. Give those used since the run's last record, 0 or more.")

    def body() -> dict[str, Any]:
        if checkpoint and steps.maker_of(book.ledger, checkpoint) is not None:
            raise SecondweekError(f"The checkpoint {checkpoint} is already recorded. Give each a name of its own.")
        before = steps.last_of_run(book.ledger, run)
        follows = {_maker(book.ledger, each, "A base model is not a parent: give it to --model.") for each in parents}
        return {
            "run": run,
            "revisions": {
                each: steps.CANARY if is_canary else _standing(book, each, model, tools) for each in revisions
            },
            "model": model,
            "tools": tools,
            "checkpoint": checkpoint,
            "parents": list(parents),
            "follows": sorted(follows | ({before} if before else set())),
            "hours": float(hours),
        }

    return book.append(key, TRAINING, body)


def needs_of_checkpoints(book: Book, checkpoints: Sequence[str]) -> list[Need]:
    makers = [_maker(book.ledger, each, "Check its name.") for each in checkpoints]
    first: dict[tuple[str, str], steps.Use] = {}
    for use in sorted(use for maker in makers for use in steps.ancestry(book.ledger, maker)):
        first.setdefault((use.revision, use.standing), use)
    return list(dict.fromkeys(need for use in first.values() for need in _against(book, use)))


def _against(book: Book, use: steps.Use) -> list[Need]:
    """A recall, a canary or ungated training taints for good. A freeze or an open warning blocks while it lasts."""
    revision = book.find(use.revision)
    what = f"It comes from {short(use.revision)}{f' of {revision.environment}' if revision else ''}, in {use.run},"
    command = gate_command("lineage", short(use.revision), signed=False) if revision else ""
    if revision and revision.recall and revision.recalled_at > use.number:
        return [Need("recall", f"{what} which was recalled: {revision.recall.body['reason']}", command)]
    if use.standing == steps.CANARY:
        return [Need("canary", f"{what} which was a canary. A canary's checkpoints go no further.")]
    if revision is None or use.standing == steps.UNGATED:
        return [Need("ungated", f"{what} which had not passed the gate for that model.", command)]
    if use.standing == steps.HELD:
        return needs_of_revision(book, revision, None, "", is_new=False)
    return list(if_frozen(book.dossier(revision.environment)))


def sources(book: Book, checkpoint: str) -> list[dict[str, Any]]:
    """Each revision behind a checkpoint, with the run that consumed it and whether it was gated then."""
    uses = dict.fromkeys(
        use[1:] for use in steps.ancestry(book.ledger, _maker(book.ledger, checkpoint, "Check its name."))
    )
    names = {digest: getattr(book.find(digest), "environment", None) for _, digest, _ in uses}
    return [{"environment": names[r], "revision": r, "run": run, "standing": standing} for run, r, standing in uses]


def release(book: Book, key: Key, checkpoint: str) -> Entry:
    def body() -> dict[str, Any]:
        if needs := needs_of_checkpoints(book, [checkpoint]):
            raise Refused(needs)
        return {"checkpoint": checkpoint}

    return book.append(key, RELEASE, body)


def _standing(book: Book, digest: str, model: str, tools: str) -> str:
    """A run may finish on the revision that it began with, though a newer one has been promoted."""
    revision = book.find(digest)
    if revision is None or revision.is_recalled or not revision.certified:
        return steps.UNGATED
    if not needs_of_revision(book, revision, model, tools, is_new=False):
        return steps.GATED
    passed = (each for each in revision.canaries.values() if each.outcome == "passed")
    return steps.HELD if any(speaks_for(each, model, tools, book.policy) for each in passed) else steps.UNGATED


def _maker(ledger: Ledger, checkpoint: str, mend: str) -> int:
    if "\0" in checkpoint or (number := steps.maker_of(ledger, checkpoint)) is None:
        raise SecondweekError(f"No recorded run made the checkpoint {checkpoint}. {mend}")
    return number
