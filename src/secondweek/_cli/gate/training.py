"""secondweek gate ask, record, lineage and debt"""

import dataclasses
from typing import Annotated

from typer import Argument, Exit, Option

from secondweek._cli.gate import common, debt_view, views
from secondweek._cli.gate.common import KeyFile, LedgerPlace, Manifest, about
from secondweek._cli.options import AsJson
from secondweek._cli.terminal import inert, print_json, say, warn
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, Refused, gate_command, short
from secondweek._gate.project import Project

_USED = "A target, for its files as they are now; a revision; or a name, for its known-good revision."
_PARENT = "A recorded checkpoint that the run starts from or merges. It can be repeated."


def ask(
    envs: Annotated[list[str] | None, Argument(metavar="ENV...", help=_USED)] = None,
    model: common.Model = None,
    tools: common.Tools = None,
    parent: Annotated[list[str] | None, Option(metavar="CHECKPOINT", help=_PARENT)] = None,
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """May new training start? Exit 0 is yes. A ledger that cannot be reached means no."""
    common.check_one_of(envs[0] if envs else None, manifest, "an environment")
    project = Project.around()
    with common.refusing(as_json, allowed=False), project.unreachable_means_no(), project.open(ledger) as book:
        from secondweek._gate import asking, lineage, naming, permission, submitting
        from secondweek._gate.content.source import sources_in

        finder = submitting.Finder(book, project)
        revisions = [asking.meant_by(finder, each) for each in envs or ()]
        revisions += [
            finder.submitted(finder.on_disk(each)) for each in (sources_in(manifest, warn) if manifest else ())
        ]
        asking.permit(finder, revisions, model and permission.model_name(model), permission.tool_set(tools))
        if needs := lineage.needs_of_checkpoints(book, [naming.checkpoint_at(each) for each in parent or ()]):
            raise Refused(needs)
    fields = {"allowed": True, "revisions": list(map(about, revisions))} | (
        about(revisions[0]) if len(revisions) == 1 else {}
    )
    names = common.title(revisions[0]) if len(revisions) == 1 else f"all {len(revisions)} revisions"
    common.answer(as_json, fields, f"Yes: {model} may train on {names}.")


def record(
    run: Annotated[str, Argument(metavar="RUN", help="The run's name, the same in each of its records.")],
    envs: Annotated[list[str], Argument(metavar="ENV...", help=_USED)],
    model: Annotated[str, Option(help="The model's name, as its canary had it.")],
    tools: common.Tools = None,
    checkpoint: Annotated[str | None, Option(metavar="NAME", help="One that it has just saved.")] = None,
    parent: Annotated[list[str] | None, Option(metavar="CHECKPOINT", help=_PARENT)] = None,
    hours: Annotated[float, Option(help="The compute used since the run's last record.")] = 0,
    key: KeyFile = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Sign what a run consumed and made. If any of it was ungated, that is recorded too, and it exits with 1."""
    with common.opened(ledger, as_json, recorded=False) as finder:
        from secondweek._gate import asking, lineage, naming, permission

        entry = lineage.record(
            finder.book,
            common.signer(finder, key),
            run,
            [asking.digest_of_use(finder, each) for each in envs],
            model=permission.model_name(model),
            tools=permission.tool_set(tools),
            checkpoint=checkpoint,
            parents=[naming.checkpoint_at(each) for each in parent or ()],
            hours=hours,
        )
        needs = []
        for digest in (digest for digest, standing in entry.body["revisions"].items() if standing != "gated"):
            asked = ("--model", model, *(("--tools", tools) if tools else ()))
            verb = ("ask", short(digest), *asked) if finder.book.find(digest) else ("status",)
            why = f"{short(digest)} may not be trained on. Stop the run: what it makes is blocked."
            needs.append(Need("ungated", why, gate_command(*verb, signed=False)))
    fields = {"recorded": True, "gated": not needs, "entry": entry.number, "revisions": entry.body["revisions"]}
    common.answer(as_json, fields, f"Recorded {checkpoint or run}, in entry {entry.number}.", needs)
    raise Exit(1 if needs else 0)


def lineage(
    revision: common.AnyRevision = None,
    checkpoint: Annotated[str | None, Option(metavar="NAME", help="Show what this came from instead.")] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """List the runs and checkpoints that came of a revision, or the revisions behind a checkpoint."""
    if (revision is None) == (checkpoint is None):
        raise SecondweekError("Name a revision, or give --checkpoint NAME, but not both.")
    project = Project.around()
    with common.refusing(as_json), project.open(ledger) as book:
        from secondweek._gate import lineage as tracing

        if revision is not None:
            if (one := book.find(revision)) is None:  # reading a target takes the engine, which is slow to import
                from secondweek._gate.submitting import Finder

                one = Finder(book, project).revision(revision)
            found = tracing.lineage(book.ledger, one.digest)
            if as_json:
                print_json(about(one) | dataclasses.asdict(found))
            else:
                views.print_lineage(found, blocked=one.is_recalled)
            return
        from secondweek._gate.naming import checkpoint_at

        name = checkpoint_at(checkpoint or "")
        needs, sources = tracing.needs_of_checkpoints(book, [name]), tracing.sources(book, name)
    if as_json:
        print_json({"checkpoint": name, "revisions": sources, "blocked": bool(needs)} | common.missing(needs))
        return
    for each in sources:
        what = f"{short(each['revision'])}  {each['environment'] or 'never submitted'}"
        say(inert(f"{what}, in {each['run']}: {each['standing']}"))
    say("It is blocked:" if needs else "Nothing blocks it.", "red" if needs else "green")
    common.print_needs(needs)


def debt(ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Show the review debt. Exits with 1 if it is past a limit."""
    with Project.around().open(ledger) as book:
        from secondweek._gate.debt import debt as counted

        owed = counted(book)
    is_within = not owed.refusals and not any(each.overdue for each in owed.environments)
    if as_json:
        print_json({"within_limits": is_within, **dataclasses.asdict(owed)})
    else:
        debt_view.print_debt(owed)
    raise Exit(0 if is_within else 1)
