"""From what someone types to a revision: the files as they are now, a digest, or an environment's name."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._gate.book import Book
from secondweek._gate.content.contents import Contents, capture
from secondweek._gate.content.source import Source, place_of, sources_in
from secondweek._gate.dossier import Dossier, Revision
from secondweek._gate.needs import Need, Refused, gate_command, short
from secondweek._gate.project import Project
from secondweek._ledger.entries import digest_of
from secondweek._ledger.keys import Key

_OPTIONS = ("examples", "include", "image", "python", "timeout", "memory")


@dataclass(frozen=True)
class Found:
    """A target's files as they are now. `where` tells it from other targets in any checkout of the project."""

    name: str
    where: str
    source: Source
    contents: Contents
    data: list[bytes]

    @cached_property
    def digest(self) -> str:
        return self.contents.digest


class Finder:
    def __init__(self, book: Book, project: Project) -> None:
        self.book, self.project = book, project

    def on_disk(self, source: Source) -> Found:
        """What is not given is taken from the last submission of the same target."""
        typed = self._typed(source)
        source = self._completed(source, self._latest.get(typed))
        place = place_of(source)
        is_local = place.start.resolve().is_relative_to(self.project.root) and not place.module
        where = f"{self.project.relative(place.start)}:{place.attribute}".rstrip(":") if is_local else typed
        source = self._completed(source, self._latest.get(where))
        source = dataclasses.replace(  # an empty value takes away what was remembered
            source,
            examples=source.examples or None,
            include=tuple(filter(None, source.include)),
            image=source.image or None,
            python=source.python or None,
        )
        name = (source.name or typed).strip()
        if not name or not name.isprintable() or len(name) > 300:
            raise SecondweekError(f"{name!r:.60} will not do as a name. Give --name up to 300 printable characters.")
        return Found(name, where, source, *capture(source, place))

    def revision(self, text: str) -> Revision:
        """A digest; a target, for its files as they are now; or an environment's name, for its newest revision."""
        if found := self.book.find(text):
            return found
        if self._is_target(text):
            return self.submitted(self.on_disk(Source(text, Path.cwd())))
        return next(reversed(self.environment(text).revisions.values()))

    def submitted(self, found: Found) -> Revision:
        if revision := self.book.find(found.digest):
            return revision
        why = f"{found.source.target} has not been submitted as it is now."
        if earlier := next(reversed(self.book.dossier(found.name).revisions.values()), None):
            changes = list(found.contents.changes_from(contents_of(self.book, earlier)))
            why += f" Since {short(earlier.digest)}, {'; '.join(changes[:5])}{'; and more' * (len(changes) > 5)}."
        raise Refused([Need("submit", why, gate_command("submit", found.source.target))])

    def environment(self, text: str) -> Dossier:
        """By its name, its target or any of its revisions."""
        earlier = self._latest.get(self._typed(Source(text, Path.cwd()))) if text else None
        for name in (text, getattr(self.book.find(text), "environment", ""), earlier["name"] if earlier else ""):
            if name and "\0" not in name and (dossier := self.book.dossier(name)).revisions:
                return dossier
        raise SecondweekError(
            f"The ledger has no revision or environment {text!r}. See `secondweek gate status`, or submit it."
        )

    def asked_about(
        self, text: str | None, manifest: Path | None, warn: Callable[[str], None]
    ) -> list[Callable[[], Revision]]:
        """Each may raise `Refused`. With nothing named: what is known-good, newest or on this disk."""
        if text is not None:
            return [partial(self.revision, text)]
        if manifest:
            return [partial(self.submitted, self.on_disk(source)) for source in sources_in(manifest, warn)]
        dossiers = map(self.book.dossier, self.book.ledger.environments())
        pairs = ((each.known_good, next(reversed(each.revisions.values()), None)) for each in dossiers)
        digests = dict.fromkeys(revision.digest for pair in pairs for revision in pair if revision)
        others = (each for each in self._here() if each.digest not in digests)
        return [
            *(partial(self.revision, each) for each in digests),
            *(partial(self.submitted, each) for each in others),
        ]

    def is_on_disk(self, text: str) -> bool:
        return not self.book.find(text) and self._is_target(text)

    def _here(self) -> Iterator[Found]:
        """Each target's files, where this checkout has them. No interpreter is run on the ledger's word alone."""
        for each in {each.body["target"]: each.body for each in self.book.ledger.unchecked(["submit"])}.values():
            if not each["options"]["python"]:
                with suppress(SecondweekError):
                    yield self.on_disk(Source(each["target"], self.project.root))

    @cached_property
    def _latest(self) -> dict[str, dict[str, Any]]:
        submissions = self.book.ledger.unchecked(["submit"])
        return {
            each.body[key]: each.body | {"name": each.environment}
            for each in submissions
            for key in ("target", "where")
        }

    def _is_target(self, text: str) -> bool:
        source = Source(text, Path.cwd())
        try:
            place_of(self._completed(source, self._latest.get(self._typed(source))))
        except SecondweekError:
            return False
        return True

    def _typed(self, source: Source) -> str:
        """The target as it would be typed in the project's folder."""
        where, colon, attribute = source.target.rpartition(":")
        for path, ending in ((source.target, ""), (where, colon + attribute)):
            if path and os.path.exists(source.home / path):  # noqa: PTH110
                return self.project.relative(source.home / path) + ending
        return source.target

    def _completed(self, source: Source, earlier: dict[str, Any] | None) -> Source:
        if earlier is None:
            return source
        kept, root = dict(earlier["options"], name=earlier["name"]), self.project.root
        kept["include"] = tuple(str(root / each) for each in kept["include"])
        kept["examples"] = kept["examples"] and str(root / kept["examples"])
        kept["python"] = python_of(earlier["options"], self.project)
        absent = [name for name in ("name", *_OPTIONS) if getattr(source, name) in (None, ())]
        return dataclasses.replace(source, **{name: kept[name] for name in absent})

    def submission(self, found: Found) -> dict[str, Any]:
        source, relative = found.source, self.project.relative
        options = {name: getattr(source, name) for name in _OPTIONS}
        options["include"] = [relative(source.home / each) for each in source.include]
        options["examples"] = relative(source.home / source.examples) if isinstance(source.examples, str) else None
        if source.python and os.sep in (python := source.interpreter or ""):  # a link, in a venv, and so not resolved
            options["python"] = f"{relative(Path(python).parent)}/{Path(python).name}"
        return {
            "target": self._typed(source),
            "where": found.where,
            "options": options,
            "made_by": version("secondweek"),
        }


def python_of(options: dict[str, Any], project: Project) -> str | None:
    python: str | None = options["python"]
    return str(project.root / python) if python and os.sep in python else python


def contents_of(book: Book, revision: Revision) -> Contents:
    return Contents.decoded(book.ledger.get(revision.digest))


def submit(finder: Finder, key: Key, found: Found, *, claim: bool = True) -> tuple[Revision, bool]:
    """The revision, and whether it is new.

    With `claim`, whoever submits files that are already waiting becomes one of their authors.
    """
    book = finder.book
    known, person = book.find(found.digest), book.policy.signers.holder(key.fingerprint, book.ledger.now())
    if known and person and (known.is_by(person) or known.certified or not claim):
        return known, False
    name = known.environment if known else found.name
    _require_attribute(found)

    def body() -> dict[str, Any]:
        if (there := book.find(found.digest)) and there.environment != name:
            raise SecondweekError(f"The same files have just been submitted as {there.environment}. Try again.")
        return finder.submission(found) | {"carries": _carried(book, book.dossier(name), found.contents)}

    book.draft(key, "submit", body, name, found.digest)  # so that a stranger stores nothing
    book.ledger.put(found.contents.encoded(), *found.data)
    book.append(key, "submit", body, name, found.digest)
    return book.dossier(name).revisions[found.digest], known is None


def _require_attribute(found: Found) -> None:
    """A mistyped name would otherwise be reviewed, and count as debt, before a preflight found it out."""
    contents = found.contents
    if contents.module or not contents.attribute or contents.path not in contents.files:
        return
    source = next((each for each in found.data if digest_of(each) == contents.files[contents.path]), b"")
    name = re.split(r"\W", contents.attribute)[0]
    if name.isascii() and not re.search(rb"\b%b\b|import\s*\*|__getattr__|globals\(|setattr\(" % name.encode(), source):
        raise SecondweekError(f"{contents.path} has nothing called {name}. Check the name after the colon.")


def _carried(book: Book, dossier: Dossier, contents: Contents) -> list[str]:
    """Revisions that first brought a file which this one has, and which has never been promoted."""
    unclaimed, carried = set(contents.files.values()), []
    for earlier in sorted(dossier.revisions.values(), key=lambda each: not each.certified):
        if not unclaimed:
            break
        shared = unclaimed.intersection(contents_of(book, earlier).files.values())
        carried += [earlier.digest] if shared and not earlier.certified else []
        unclaimed -= shared
    return carried
