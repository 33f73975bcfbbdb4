"""The gate, for a trainer that is not secondweek's own. The rest of it is the `secondweek gate` command."""

import os
from collections.abc import Iterable

from secondweek._gate.needs import Refused
from secondweek._gate.project import Project

__all__ = ["Refused", "ask", "record"]

_Path = str | os.PathLike[str]


def ask(environment: _Path, *, model: str, tools: Iterable[str] = (), ledger: _Path | None = None) -> str:
    """The revision, if new training may start on it. Raises `Refused` if not, or if the ledger cannot be reached.

    environment: a target, for its files as they are now; a revision; or a name, for its known-good revision.
    tools: those that your harness offers beside the environment's own.
    """
    project = Project.around()
    with project.unreachable_means_no(), project.open(ledger) as book:
        from secondweek._gate import asking, permission, submitting

        finder = submitting.Finder(book, project)
        revision = asking.meant_by(finder, environment)
        asking.permit(finder, [revision], permission.model_name(model), permission.tool_set(tools))
        return revision.digest


def record(
    run: str,
    revisions: _Path | Iterable[_Path],
    *,
    model: str,
    tools: Iterable[str] = (),
    checkpoint: str | None = None,
    parents: str | Iterable[str] = (),
    hours: float = 0,
    key: _Path | None = None,
    ledger: _Path | None = None,
) -> bool:
    """Sign that a run consumed these revisions, and perhaps then saved a checkpoint. Call it as often as you like.

    It is False if any of them may not be trained on, as after a recall. That is recorded all the same.

    parents: recorded checkpoints of other runs that this one started from or merged.
    hours: the compute used since the run's last record.
    """
    project = Project.around()
    signer = project.key(key, or_last=True)
    with project.open(ledger) as book:
        from secondweek._gate import asking, lineage, naming, permission, submitting

        finder = submitting.Finder(book, project)
        named = [revisions] if isinstance(revisions, str | os.PathLike) else revisions
        entry = lineage.record(
            book,
            signer,
            run,
            [asking.digest_of_use(finder, each) for each in named],
            model=permission.model_name(model),
            tools=permission.tool_set(tools),
            checkpoint=checkpoint,
            parents=[naming.checkpoint_at(each) for each in ([parents] if isinstance(parents, str) else parents)],
            hours=hours,
        )
        return all(standing == "gated" for standing in entry.body["revisions"].values())
