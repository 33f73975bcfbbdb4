"""The static checks and the adversarial preflight, run by the gate on the stored content."""

import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit.foreign.manifest import inputs
from secondweek._errors import SecondweekError
from secondweek._gate.book import Book
from secondweek._gate.content.gathering import ENGINE
from secondweek._gate.dossier import Revision
from secondweek._gate.isolation import Copy, restored
from secondweek._gate.policy import Preflight
from secondweek._gate.project import Project
from secondweek._gate.submitting import python_of
from secondweek._ledger.entries import canonical
from secondweek._ledger.keys import Key
from secondweek._ledger.store import Ledger

Report = dict[str, Any]
FORMAT = 1
CAUTION_FIELDS = ("id", "kind", "severity", "confirmed", "summary", "review", "ruling")
_OF_THE_MACHINE = re.compile(r"/(usr|etc|lib\w*|bin|sbin|run)/|.*/(site|dist)-packages/|.*\.(dist|egg)-info/|.*/\.")


@dataclass(frozen=True, slots=True)
class _Order:
    revision: Revision
    options: dict[str, Any]
    settings: Preflight
    body: dict[str, Any]


def preflight(
    book: Book,
    project: Project,
    key: Key,
    revisions: Sequence[Revision],
    *,
    python: str | None = None,
    workers: int = 2,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Iterator[tuple[Revision, Report | SecondweekError]]:
    """Each is signed as it finishes. One that could not be run gives its error, and leaves no entry."""
    orders = [_ordered(book, project, key, revision, python) for revision in revisions]
    stop = threading.Event()
    with ThreadPoolExecutor(workers) as pool:
        running = {pool.submit(_examined, book.ledger, order, stop): order for order in orders}
        try:
            for done, future in enumerate(as_completed(running), 1):
                progress(done, len(orders))
                revision = running[future].revision
                try:
                    report = future.result()
                except SecondweekError as error:
                    yield revision, error
                    continue
                sign(book, key, revision, running[future].body, report)
                yield revision, report
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def terms_of(book: Book, revision: Revision) -> dict[str, Any]:
    """What a preflight that begins now is bound to. Each draws other tasks than the one before."""
    head = book.ledger.head()
    assert head
    return {"since": head.number, "terms": book.policy.terms("preflight"), "seed": len(revision.preflights)}


def sign(book: Book, key: Key, revision: Revision, terms: dict[str, Any], report: Report) -> None:
    warnings = [{name: finding[name] for name in CAUTION_FIELDS} for finding in report["findings"]]
    (digest,) = book.ledger.put(canonical({"format": FORMAT, **report}).encode())
    body = terms | {"attacks": report["attacks"], "warnings": warnings, "report": digest}
    book.append(key, "preflight", body, revision.environment, revision.digest)


def options_of(revision: Revision, project: Project, python: str | None) -> dict[str, Any]:
    options: dict[str, Any] = revision.submitted.body["options"]
    given = str(Path(python).absolute()) if python and Path(python).exists() else python
    return options | {"python": given or python_of(options, project)}


def _ordered(book: Book, project: Project, key: Key, revision: Revision, python: str | None) -> _Order:
    book.draft(key, "preflight", {}, revision.environment, revision.digest)  # to refuse before the work, not after
    return _Order(
        revision, options_of(revision, project, python), book.policy.rules.preflight, terms_of(book, revision)
    )


def _examined(ledger: Ledger, order: _Order, stop: threading.Event) -> Report:
    asked = {"seed": order.body["seed"], "seeds": order.settings.seeds, "attacks": order.settings.attacks}
    with restored(ledger, order.revision.digest, order.options) as copy:
        log = copy.scratch / "opened"
        report: Report = copy.run("examine", asked, order.settings.minutes, variables=inputs.watching(log), stop=stop)
        escapes = list(_escapes(copy, inputs.opened(log)))
    if report["findings"]:
        with restored(ledger, order.revision.digest, order.options) as copy:
            reviews = copy.run("reproduce", asked | {"findings": report["findings"]}, order.settings.minutes, stop=stop)
        report["findings"] = [each | {"review": reviews[each["id"]]} for each in report["findings"]]
    return report | {"findings": [*report["findings"], *escapes]}


def _escapes(copy: Copy, opened: set[str]) -> Iterator[dict[str, Any]]:
    """Ways in which what ran was not what the digest names."""
    ours = (copy.scratch, ENGINE, Path(sys.base_prefix), Path(sys.prefix))
    own_folder = Path(tempfile.gettempdir()).resolve()
    for path in sorted(Path(each).resolve() for each in opened if not _OF_THE_MACHINE.match(each)):
        if path.is_file() and path.parent != own_folder and not any(map(path.is_relative_to, ours)):
            summary = f"It read {path}, which is not part of the revision and can change unseen."
            mend = "Name it by a relative path and submit with --include, or move it into the package."
            yield _escape("outside_input", str(path), summary, mend, f"Reproduced: {path} was opened, and exists.")
    for name in copy.changed_files():
        summary = f"It changed its own file {name} while it ran."
        review = f"Reproduced: {name} was read again afterwards, and its digest differs."
        yield _escape("changes_itself", name, summary, "Write to a temporary folder.", review)


def _escape(kind: str, file: str, summary: str, mend: str, review: str) -> dict[str, Any]:
    named = {"id": f"{kind}/{file}", "kind": kind, "severity": "medium", "confirmed": True, "ruling": None}
    return named | {"summary": summary, "mend": mend, "evidence": {"file": file}, "count": 1, "review": review}
