"""secondweek gate submit, review, status, diff and restore"""

import dataclasses
import difflib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from secondweek._cli.gate import common, debt_view, views
from secondweek._cli.gate.common import AnyRevision, Fields, KeyFile, LedgerPlace, Manifest, Many, OneRevision, about
from secondweek._cli.options import AsJson
from secondweek._cli.terminal import inert, print_json, say, warn
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, Refused, short

if TYPE_CHECKING:
    from secondweek._gate.dossier import Revision

_TARGET = "Whatever `audit` takes: an environment, a grader as FILE.py:NAME or MODULE:NAME, or a folder."
_INCLUDE = "A file or folder that it needs and does not name in its source. It can be repeated."


def submit(
    target: Annotated[str | None, Argument(metavar="ENV", help=_TARGET)] = None,
    key: KeyFile = None,
    name: Annotated[str | None, Option(help="The environment's name in the ledger. By default, its path.")] = None,
    examples: Annotated[str | None, Option(metavar="FILE", help="A grader's tasks, as for `audit`.")] = None,
    include: Annotated[list[str] | None, Option(metavar="PATH", help=_INCLUDE)] = None,
    image: Annotated[str | None, Option(help="The image that it runs in, as NAME@sha256:DIGEST.")] = None,
    python: common.Python = None,
    timeout: Annotated[float | None, Option(min=0.001, help="Seconds that a grader may take over one answer.")] = None,
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Store a target's files as a revision. An option that is left out is as before; an empty one is dropped."""
    common.check_one_of(target, manifest, "a target")
    if manifest and any((name, examples, include, image, python, timeout)):
        raise SecondweekError("A manifest gives each target its own settings. Leave the other options out.")
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import submitting
        from secondweek._gate.content.source import Source
        from secondweek._gate.status import status

        author = common.signer(finder, key)
        if manifest:
            many = Many(finder, manifest)
            for source in many.sources:
                with many.trying(source.name or source.target):
                    revision, is_new = submitting.submit(finder, author, finder.on_disk(source), claim=False)
                    many.add(revision, {"new": is_new}, "submitted" if is_new else "unchanged")
            many.finish(as_json)
        assert target is not None
        found = finder.on_disk(Source(target, Path.cwd(), name, examples, tuple(include or ()), image, python, timeout))
        revision, is_new = submitting.submit(finder, author, found)
        for secret in found.contents.secrets:
            warn(f"{secret} looks like a secret. It counts in the digest, and is not stored.")
        if name and name.strip() != revision.environment:
            warn(f"These files already belong to {revision.environment}, so the name {name} was not used.")
        files = list(found.contents.files)
        said = f"Submitted {common.title(revision)}: {views.counted(len(files), 'file')}."
        said = said if is_new else f"These files are already {common.title(revision)}."
        fields = about(revision) | {"new": is_new, "files": files}
        common.answer(as_json, fields, said, status(finder.book, revision).needs)


def review(
    revision: AnyRevision = None,
    key: KeyFile = None,
    reject: Annotated[bool, Option("--reject", help="Block it, until you approve it.")] = False,
    note: Annotated[str, Option(help="What you looked at, or what is wrong.")] = "",
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Approve a revision that you did not write. Read it first, with `gate diff` or `gate restore`."""
    common.check_one_of(revision, manifest)
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import acts
        from secondweek._gate.status import status

        reviewer, word = common.signer(finder, key), "rejected" if reject else "approved"

        def sign(each: "Revision") -> tuple[Fields, str]:
            acts.review(finder.book, reviewer, each, approves=not reject, note=note)
            return {"approved": not reject}, word

        if manifest:
            many = Many(finder, manifest)
            many.each(sign)
            many.finish(as_json)
        one = finder.revision(revision or "")
        fields = about(one) | sign(one)[0]
        common.answer(as_json, fields, f"{word.capitalize()} {common.title(one)}.", status(finder.book, one).needs)


def status(
    revision: AnyRevision = None, manifest: Manifest = None, ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Say what is missing, and the command that supplies it: for one revision, or for every environment."""
    if revision is not None:
        common.check_one_of(revision, manifest)
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import status as standing
        from secondweek._gate.debt import debt

        book, owed = finder.book, debt(finder.book)
        general = [*standing.needs_of_policy(book, finder.project), *owed.refusals]
        statuses, unsubmitted = [], list[Need]()
        for each in finder.asked_about(revision, manifest, warn):
            try:
                statuses.append(standing.status(book, each()))
            except Refused as refused:
                unsubmitted += refused.needs
    general = [*unsubmitted, *general]
    if as_json:
        every = [dataclasses.asdict(each) | common.missing(each.needs) for each in statuses]
        whole = every[0] if revision is not None and every else {"revisions": every}
        print_json(whole | common.missing([*(need for each in statuses for need in each.needs), *general]))
        return
    views.print_statuses(statuses, general, in_full=revision is not None)
    debt_view.print_repeated(owed.repeated)


def diff(
    revision: OneRevision,
    against: Annotated[str | None, Option(metavar="REVISION", help="By default, the last that was promoted.")] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Show what a revision changes, from its stored content."""
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate.submitting import contents_of

        book, new = finder.book, finder.revision(revision)
        earlier = (each for each in reversed(book.dossier(new.environment).promoted) if each is not new)
        old = finder.revision(against) if against else next(earlier, None)
        after = contents_of(book, new)
        before = contents_of(book, old) if old else dataclasses.replace(after, files={})
        lines: list[str] = []
        for name in sorted(before.files.keys() | after.files.keys()):
            if before.files.get(name) != after.files.get(name) and name not in (*before.secrets, *after.secrets):
                data = [book.ledger.get(each.files[name]) if name in each.files else b"" for each in (before, after)]
                texts = [each.decode(errors="replace").split("\n") if each else [] for each in data]
                if not any(b"\0" in each for each in data):
                    lines += difflib.unified_diff(texts[0], texts[1], f"a/{name}", f"b/{name}", lineterm="")
    changes = list(after.changes_from(before))
    if as_json:
        print_json(about(new) | {"against": old and old.digest, "changes": changes, "diff": "\n".join(lines)})
        return
    for line in lines:
        say(line.expandtabs(4), {"+": "green", "-": "red"}.get(line[:1]))
    since = f"Since {short(old.digest)}" if old else "Nothing of it has been promoted"
    say(inert(f"{since}: {'; '.join(changes) or 'no change'}."), bold=True)


def restore(
    revision: OneRevision,
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Write out a revision's files. An environment's name stands for its known-good revision."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SecondweekError(f"{folder} is not empty. Give a new or empty folder.")
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate.submitting import contents_of

        book = finder.book
        if (found := book.find(revision)) is None and (found := finder.environment(revision).known_good) is None:
            raise SecondweekError(f"{revision} has no known-good revision. Name a revision by its digest.")
        contents = contents_of(book, found)
        data = {
            digest: book.ledger.get(digest) for name, digest in contents.files.items() if name not in contents.secrets
        }
    contents.restore(folder, data.__getitem__)
    for secret in contents.secrets:
        warn(f"{secret} was not stored, since it looks like a secret.")
    target, examples = contents.target_in(folder), contents.examples and str(folder / contents.examples)
    said = f"Restored {common.title(found)} as {target}{f', with its examples in {examples}' if examples else ''}."
    common.answer(as_json, about(found) | {"target": target, "examples": examples}, said)
