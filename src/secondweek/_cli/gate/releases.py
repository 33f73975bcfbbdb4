"""secondweek gate promote, freeze, thaw, recall, rollback and recertify"""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli.gate import common, views
from secondweek._cli.gate.common import AnyRevision, EnvName, Fields, KeyFile, LedgerPlace, Manifest, Many, about
from secondweek._cli.options import AsJson
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, covered, gate_command

if TYPE_CHECKING:
    from secondweek._gate.dossier import Revision
    from secondweek._gate.submitting import Finder

_CHECKPOINT = "Promote this checkpoint instead: its recorded name, or its path if our trainers made it."


def promote(
    revision: AnyRevision = None,
    key: KeyFile = None,
    checkpoint: Annotated[str | None, Option(metavar="NAME", help=_CHECKPOINT)] = None,
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Make a revision its environment's known-good one. Exits with 1, and says what is missing, if it cannot be."""
    if checkpoint is None:
        common.check_one_of(revision, manifest)
    elif revision is not None or manifest:
        raise SecondweekError("Promote a revision or a checkpoint, but not both at once.")
    with common.opened(ledger, as_json, promoted=False) as finder:
        if checkpoint is None:
            _certify(finder, "promote", "promoted", revision, manifest, key, as_json)
            return
        from secondweek._gate import lineage, naming

        name = naming.checkpoint_at(checkpoint)
        lineage.release(finder.book, common.signer(finder, key), name)
        common.answer(as_json, {"promoted": True, "checkpoint": name}, f"Promoted the checkpoint {name}.")


def recertify(
    revision: AnyRevision = None,
    key: KeyFile = None,
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Bring back a recalled revision, or renew a promoted one. Either takes a new preflight and a new canary."""
    common.check_one_of(revision, manifest)
    with common.opened(ledger, as_json, recertified=False) as finder:
        _certify(finder, "recertify", "recertified", revision, manifest, key, as_json)


def recall(
    revision: Annotated[str, Argument(metavar="REVISION", help="A digest, or its start.")],
    key: KeyFile = None,
    reason: common.Reason = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a revision, list every run and checkpoint that came of it, and block their promotion."""
    with common.opened(ledger, as_json, recalled=False) as finder:
        from secondweek._gate import acts
        from secondweek._gate.lineage import lineage

        book = finder.book
        if (one := book.find(revision)) is None:  # a name could stand for its newest revision, or for the one in use
            good = finder.environment(revision).known_good
            raise SecondweekError(
                f"Recall a revision by its digest.{f' The known-good one is {good.digest[:12]}.' if good else ''}"
            )
        acts.recall(book, common.signer(finder, key), one, reason)
        affected, dossier = lineage(book.ledger, one.digest), book.dossier(one.environment)
        needs = []
        if dossier.known_good is None and acts.way_back(book, dossier):
            why = f"{dossier.name} has no known-good revision now."
            needs.append(Need("rollback", why, gate_command("rollback", dossier.name)))
    fields = about(one) | dataclasses.asdict(affected) | {"recalled": True}
    common.answer(as_json, fields, f"Recalled {common.title(one)}.", needs if as_json else ())
    if not as_json:
        views.print_lineage(affected, blocked=True)
        common.print_needs(needs)


def rollback(
    env: EnvName,
    key: KeyFile = None,
    to: Annotated[str | None, Option(metavar="REVISION", help="By default, the last good one before.")] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Make an earlier revision the known-good one again. Your files are not touched: see `gate restore`."""
    with common.opened(ledger, as_json, rolled_back=False) as finder:
        from secondweek._gate import acts
        from secondweek._gate.status import status

        book, dossier = finder.book, finder.environment(env)
        entry = acts.roll_back(book, common.signer(finder, key), dossier, finder.revision(to) if to else None)
        one = book.dossier(dossier.name).revisions[entry.revision]
        files = gate_command("restore", one.digest[:12], "DIR", signed=False)
        said = f"{common.title(one)} is known-good again. For its files: {files}"
        common.answer(as_json, about(one) | {"rolled_back": True}, said, status(book, one).needs)


def freeze(
    env: EnvName, key: KeyFile = None, reason: common.Reason = "", ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Stop all training on an environment, and all promotion in it, until it is thawed."""
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import acts

        dossier = finder.environment(env)
        acts.freeze(finder.book, common.signer(finder, key), dossier, reason)
        common.answer(as_json, {"environment": dossier.name, "frozen": True}, f"Froze {dossier.name}.")


def thaw(env: EnvName, key: KeyFile = None, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Lift your own freeze. Someone else's takes two people, who each run this. Exits with 1 while it is frozen."""
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import acts, rules

        acts.thaw(finder.book, common.signer(finder, key), finder.environment(env))
        dossier = finder.environment(env)
        needs = list(rules.if_frozen(dossier))
        said = f"Signed for thawing {dossier.name}." if needs else f"Thawed {dossier.name}."
        common.answer(as_json, {"environment": dossier.name, "frozen": bool(needs)}, said, needs)
    raise Exit(1 if needs else 0)


def _certify(
    finder: "Finder", verb: str, done: str, revision: str | None, manifest: Manifest, key: str | None, as_json: bool
) -> None:
    from secondweek._gate import acts
    from secondweek._gate.status import status

    book, signer = finder.book, common.signer(finder, key)

    def sign(each: "Revision") -> tuple[Fields, str]:
        acts.certify(book, signer, each, verb)
        now = status(book, each)
        return {done: True, "known_good": now.known_good, "covers": now.covers}, done

    if manifest:
        many = Many(finder, manifest, **{done: False})
        many.each(sign)
        many.finish(as_json)
    one = finder.revision(revision or "")
    fields = about(one) | sign(one)[0]
    said = f"{done.capitalize()} {common.title(one)}. It covers {covered(fields['covers'])}."
    if fields["known_good"] != one.digest:
        said += f" To make it the known-good one: {gate_command('promote', one.digest[:12])}"
    common.answer(as_json, fields, said)
