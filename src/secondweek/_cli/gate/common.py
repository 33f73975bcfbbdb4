"""The options that the gate's verbs share, opening the ledger, and saying no."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from secondweek._cli.terminal import inert, paragraph, print_json, say, warn
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, Refused
from secondweek._gate.project import Project

if TYPE_CHECKING:
    from secondweek._gate.dossier import Revision
    from secondweek._gate.submitting import Finder
    from secondweek._ledger.keys import Key

_REVISION = "A digest or its start; a target, for its files as they are now; or a name, for its newest revision."
_KEY = "Your SSH key, or the .pub of one in ssh-agent. By default, SECONDWEEK_KEY."
_LEDGER = "A SQLite file or a PostgreSQL URL. By default, SECONDWEEK_LEDGER or the project's own."

KeyFile = Annotated[str | None, Option("--key", metavar="FILE", help=_KEY)]
LedgerPlace = Annotated[str | None, Option("--ledger", metavar="URL", help=_LEDGER)]
OneRevision = Annotated[str, Argument(metavar="REVISION", help=_REVISION)]
AnyRevision = Annotated[str | None, Argument(metavar="REVISION", help=_REVISION)]
EnvName = Annotated[str, Argument(metavar="ENV", help="An environment's name, its target or any of its revisions.")]
Manifest = Annotated[Path | None, Option(metavar="FILE", help="Every target of this manifest, as `audit` reads it.")]
Model = Annotated[str | None, Option(help="The model's name. Evidence covers only the names that it was made with.")]
Tools = Annotated[str | None, Option(help="Tools that the harness offers beside the environment's own, with commas.")]
Reason = Annotated[str, Option(help="Why, for whoever reads the ledger.")]
Python = Annotated[str | None, Option(metavar="EXE", help="The interpreter that has a grader's packages.")]
Fields = dict[str, Any]


@contextmanager
def opened(ledger: str | None, as_json: bool, **if_refused: object) -> Iterator["Finder"]:
    project = Project.around()
    with refusing(as_json, **if_refused), project.open(ledger) as book:
        from secondweek._gate.submitting import Finder

        yield Finder(book, project)


@contextmanager
def refusing(as_json: bool, **fields: object) -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        if as_json:
            print_json(fields | missing(refused.needs))
        else:
            say("Refused.", "red", bold=True)
            print_needs(refused.needs)
        raise Exit(1) from None


def signer(finder: "Finder", key: str | None) -> "Key":
    found = finder.project.key(key)
    if finder.book.policy.signers.lists(found.fingerprint):
        finder.project.remember(key=str(found.path))
    return found


def missing(needs: Sequence[Need]) -> Fields:
    return {"missing": list(dict.fromkeys(need.step for need in needs)), "needs": list(map(dataclasses.asdict, needs))}


def print_needs(needs: Sequence[Need]) -> None:
    room = max((len(need.step) for need in needs), default=0) + 2
    for need in needs:
        paragraph(f"  {need.step:{room}}", inert(need.why))
        if need.command:
            say(inert(f"  {'':{room}}$ {need.command}"), "cyan")


def answer(as_json: bool, fields: Fields, sentence: str, needs: Sequence[Need] = ()) -> None:
    """`needs` are what is still to be done."""
    if as_json:
        print_json(fields | missing(needs))
        return
    say(inert(sentence), "green")
    if needs:
        say("Still missing:")
        print_needs(needs)


def about(revision: "Revision") -> Fields:
    return {"environment": revision.environment, "revision": revision.digest}


def title(revision: "Revision") -> str:
    return f"{revision.digest[:12]} of {revision.environment}"


def check_one_of(target: str | None, manifest: Path | None, what: str = "a revision") -> None:
    if (target is None) == (manifest is None):
        raise SecondweekError(f"Name {what}, or give --manifest FILE, but not both.")


class Many:
    """The results for a manifest. One target that is refused, or cannot be read, does not stop the others."""

    def __init__(self, finder: "Finder", manifest: Path, **if_refused: object) -> None:
        from secondweek._gate.content.source import sources_in

        self._finder, self._if_refused = finder, if_refused
        self.sources = sources_in(manifest, warn)
        self._results: list[tuple[Fields, str]] = []

    def revisions(self) -> list["Revision"]:
        found = {}
        for source in self.sources:
            with self.trying(source.name or source.target):
                revision = self._finder.submitted(self._finder.on_disk(source))
                found[revision.digest] = revision
        return list(found.values())

    def each(self, act: Callable[["Revision"], tuple[Fields, str]]) -> None:
        for revision in self.revisions():
            with self.trying(revision.environment, revision=revision.digest):
                self.add(revision, *act(revision))

    @contextmanager
    def trying(self, name: str, **fields: object) -> Iterator[None]:
        from secondweek._ledger.database import Unreachable
        from secondweek._ledger.entries import Damaged

        try:
            yield
        except Refused as refused:
            result = {"environment": name, **fields, **self._if_refused, **missing(refused.needs)}
            self._results.append((result, "refused"))
        except (Unreachable, Damaged):
            raise
        except SecondweekError as error:
            self._results.append(({"environment": name, **fields, **self._if_refused, "error": str(error)}, "failed"))

    def add(self, revision: "Revision", fields: Fields, word: str) -> None:
        self._results.append((about(revision) | fields, word))

    def finish(self, as_json: bool) -> None:
        """Exits with 2 if any could not be done, or else with 1 if anything is missing."""
        results = [result for result, _ in self._results]
        lacking = [step for result in results for step in result.get("missing", ())]
        if as_json:
            whole = {name: all(each.get(name) for each in results) for name in self._if_refused}
            print_json({**whole, "missing": list(dict.fromkeys(lacking)), "results": results})
        for result, word in () if as_json else self._results:
            colour = "red" if "error" in result or result.get("missing") else "green"
            say(inert(f"{result.get('revision', '')[:12]:12}  {result['environment']}: {word}"), colour)
            print_needs(
                [Need("error", result["error"])] if "error" in result else [Need(**n) for n in result.get("needs", ())]
            )
        raise Exit(2 if any("error" in each for each in results) else 1 if lacking else 0)
