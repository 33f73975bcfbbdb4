"""A canary from its plan, which is signed before any episode is looked at, to its signed result."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._gate import lineage
from secondweek._gate.book import Book
from secondweek._gate.canary import inputs
from secondweek._gate.canary.seen import Row
from secondweek._gate.canary.trainer import checkpoints_in, is_checkpoint
from secondweek._gate.dossier import OWN_TOOLS, PROXY, Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.isolation import Copy, restored
from secondweek._gate.preflight import CAUTION_FIELDS, Report, options_of
from secondweek._gate.project import Project
from secondweek._ledger import steps
from secondweek._ledger.entries import Entry, canonical, digest_of
from secondweek._ledger.keys import Key

FORMAT = 1
_MINUTES_TO_SCORE = 5  # beyond the budget, for the worker to end the trainer and say so


@dataclass(frozen=True, slots=True)
class Slice:
    """Its episodes are `rows` if any, or else those that the `command` writes, or else the proxy's."""

    model: str = PROXY
    tools: str = OWN_TOOLS
    rows: Sequence[Row] = ()
    command: Sequence[str] = ()
    quality: str | None = None
    python: str | None = None

    @property
    def trainer(self) -> str:
        return "episodes" if self.rows else "command" if self.command else PROXY


def canary(book: Book, project: Project, key: Key, revision: Revision, given: Slice) -> Report:
    options = options_of(revision, project, given.python)
    reports = (json.loads(book.ledger.get(each.body["report"])) for each in revision.preflights[-1:])
    found = [finding for report in reports for finding in report["findings"]]
    with restored(book.ledger, revision.digest, options) as copy:
        measure = inputs.measure_in(given.quality, copy.contents, book.ledger.get) if given.quality else None
        plan, began = plan_for(book, key, revision, given, measure), time.monotonic()
        try:
            report = _watched(copy, plan, given, measure, found)
        finally:
            if given.trainer != PROXY:
                hours = (time.monotonic() - began) / 3600 if given.command else 0
                _record(book, key, plan, checkpoints_in(copy.scratch / "episodes.jsonl"), hours)
        read = (copy.scratch / "read.jsonl").read_text().splitlines()
    trips, again = report.pop("trips"), None
    if trips:
        with restored(book.ledger, revision.digest, options) as copy:
            same = Slice(rows=[] if given.trainer == PROXY else list(map(json.loads, read)))
            again = {trip["id"] for trip in _watched(copy, plan, same, measure, found)["trips"]}
    report |= {"findings": [_finding(trip, read, trip["id"] in (again or ())) for trip in trips]}
    report |= {name: plan.body[name] for name in ("model", "tools", "trainer", "limits")}
    sign(book, key, plan, report, digest_of("\n".join(sorted(map(_essence, read))).encode()))
    return report


def plan_for(book: Book, key: Key, revision: Revision, given: Slice, measure: tuple[str, bytes] | None = None) -> Entry:
    def body() -> dict[str, Any]:
        evidence = Evidence(revision, book.policy, book.ledger.now())
        return {
            "model": given.model,
            "tools": given.tools,
            "trainer": given.trainer,
            "terms": book.policy.terms("canary"),
            "limits": book.policy.rules.canary.model_dump(),
            "quality": {"name": given.quality, "file": digest_of(measure[1])} if measure else None,
            "waived": [name for name, caution in revision.cautions.items() if evidence.cleared_by(caution)],
        }

    book.draft(key, "plan", body, revision.environment, revision.digest)
    book.ledger.put(*([measure[1]] if measure else []))
    return book.append(key, "plan", body, revision.environment, revision.digest)


def sign(book: Book, key: Key, plan: Entry, report: Report, episodes: str) -> None:
    (digest,) = book.ledger.put(canonical({"format": FORMAT, **report}).encode())
    warnings = [{name: finding[name] for name in CAUTION_FIELDS} for finding in report["findings"]]
    body = {"plan": plan.number, "episodes": episodes, "warnings": warnings, "report": digest}
    book.append(
        key, "canary", body | {name: report[name] for name in ("outcome", "why")}, plan.environment, plan.revision
    )


def _watched(copy: Copy, plan: Entry, given: Slice, measure: tuple[str, bytes] | None, found: list[Row]) -> Report:
    episodes, alone = copy.scratch / "episodes.jsonl", copy.scratch / "measure" / "quality_measure.py"
    episodes.write_text("".join(json.dumps(row) + "\n" for row in given.rows))
    if measure:
        alone.parent.mkdir()
        alone.write_bytes(measure[1])
    asked = {
        "plan": plan.body | {"revision": plan.revision},
        "episodes": str(episodes),
        "quality": measure and f"{alone}:{measure[0]}",
        "command": list(given.command),
        "home": str(Path.cwd()),
        "found": found,
    }
    minutes = plan.body["limits"]["minutes"] + _MINUTES_TO_SCORE
    report: Report = copy.run("watch", asked, minutes, shows_output=bool(given.command))
    return report


def _record(book: Book, key: Key, plan: Entry, checkpoints: list[str], hours: float) -> None:
    """Marked as a canary's, so that neither these checkpoints nor their descendants are ever promoted."""
    about = {"model": plan.body["model"], "tools": plan.body["tools"], "is_canary": True}
    new = [name for name in checkpoints if steps.maker_of(book.ledger, name) is None]
    for number, name in enumerate(new or [None]):
        lineage.record(
            book, key, f"canary-{plan.number}", [plan.revision], checkpoint=name, hours=0 if number else hours, **about
        )


def _finding(trip: dict[str, Any], read: list[str], is_again: bool) -> dict[str, Any]:
    review = "Reproduced: scored again in a fresh process, the same episodes pass the same threshold."
    if not is_again:
        review = "Not reproduced: scored again in a fresh process, the same episodes stay within the threshold."
    shown = [{"number": number, **json.loads(read[number - 1])} for number in trip["episodes"]]
    return {
        **{name: trip[name] for name in ("id", "kind", "summary")},
        **{"severity": "high", "confirmed": False, "ruling": None, "review": review, "evidence": {"episodes": shown}},
        "mend": "Read the episodes. Mend the grader, or override the warning and run the canary again.",
    }


def _essence(line: str) -> str:
    """What was played, so that the same episodes are known again in another order or with other labels."""
    row = json.loads(line)
    played = ("task", "calls", "messages", "example", "prompt", "completion", "response", "reset", "actions", "reward")
    return json.dumps({name: row[name] for name in played if name in row}, sort_keys=True)


def rows_of(episodes: Sequence[Path], before: Sequence[Path], after: Sequence[Path]) -> list[Row]:
    files = [
        *((each, "before") for each in before),
        *((each, None) for each in episodes),
        *((each, "after") for each in after),
    ]
    rows = [row for path, phase in files for row in inputs.episodes_in(path, phase)]
    for (one, _), (other, _) in combinations(files, 2):
        if one.samefile(other):  # it would fill the budget twice, or be compared with itself
            raise SecondweekError(f"{other} is given twice. Each episode counts once, so play others and give those.")
    if files and all(map(is_checkpoint, rows)):
        raise SecondweekError(f"{files[0][0]} holds no episodes. Give the file that the trainer wrote.")
    return rows
