"""secondweek gate preflight, canary, override and second"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli.gate import common, debt_view, views
from secondweek._cli.gate.common import AnyRevision, Fields, KeyFile, LedgerPlace, Manifest, Many, OneRevision, about
from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import print_json
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, day, gate_command

if TYPE_CHECKING:
    from secondweek._gate.book import Book
    from secondweek._gate.dossier import Revision
    from secondweek._gate.evidence import Evidence

_COMMAND = "After --, a trainer to run and to stop. {env}, {out} and {episodes} in it are filled in."
_EPISODES = "An outside trainer's episodes: JSON Lines, JSON, CSV or a run's folder. It can be repeated."
_QUALITY = "A measure of quality that shares no code with the grader: f(answer, episode), from 0 to 1 or None."
_PROXY = "Use the proxy learner, which needs no model. It cannot promote unless the policy says so."


def preflight(
    revision: AnyRevision = None,
    key: KeyFile = None,
    python: common.Python = None,
    manifest: Manifest = None,
    workers: Annotated[int | None, Option(min=1, help="Targets at once. By default, one for each core.")] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Run the static checks and the audit on the stored revision. Exits with 1 if it leaves a warning open."""
    common.check_one_of(revision, manifest)
    with common.opened(ledger, as_json, passed=False) as finder:
        from secondweek._gate.preflight import preflight as run

        book, runner = finder.book, common.signer(finder, key)
        many = Many(finder, manifest, passed=False) if manifest else None
        chosen = many.revisions() if many else [finder.revision(revision or "")]
        if many:  # so that the same command resumes
            for each in [each for each in chosen if _evidence(book, each).preflight()]:
                many.add(each, _if_clear(book, each), "already checked")
                chosen.remove(each)
        with progress("targets") as advance:
            done = list(
                run(
                    book,
                    finder.project,
                    runner,
                    chosen,
                    python=python,
                    workers=workers or os.cpu_count() or 1,
                    progress=advance,
                )
            )
        if many:
            for each, result in done:
                with many.trying(each.environment, revision=each.digest):
                    if isinstance(result, SecondweekError):
                        raise result
                    many.add(
                        each,
                        _if_clear(book, each),
                        f"{result['attacks']:,} attacks, {views.counted(len(result['findings']), 'warning')}",
                    )
            many.finish(as_json)
        ((one, report),) = done
        if isinstance(report, SecondweekError):
            raise report
        fields = _if_clear(book, one)
        if as_json:
            print_json(about(one) | report | fields)
        else:
            views.print_preflight(common.title(one), report)
            views.print_what_is_left(book, one)
    raise Exit(0 if fields["passed"] else 1)


def canary(
    revision: AnyRevision = None,
    command: Annotated[list[str] | None, Argument(metavar="[-- COMMAND]", help=_COMMAND)] = None,
    key: KeyFile = None,
    model: common.Model = None,
    tools: common.Tools = None,
    episodes: Annotated[list[Path] | None, Option(metavar="FILE", help=_EPISODES)] = None,
    before: Annotated[list[Path] | None, Option(metavar="FILE", help="More, all of the untrained model.")] = None,
    after: Annotated[list[Path] | None, Option(metavar="FILE", help="More, all of the trained model.")] = None,
    quality: Annotated[str | None, Option(metavar="FILE.py:NAME", help=_QUALITY)] = None,
    proxy: Annotated[bool, Option("--proxy", help=_PROXY)] = False,
    python: common.Python = None,
    manifest: Manifest = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Watch a small slice of training against the policy's thresholds. Exits with 1 unless it passes.

    \b
    To have it run one of our trainers, which makes all the episodes:
      gate canary ENV --model AGENT -- secondweek train playbook {env} --agent AGENT --out {out}

    \b
    Or give --episodes a file with a row for each episode, in the order of training:
      a grader        {"phase": "train", "example": 1, "completion": "42"}
      an environment  {"phase": "train", "task": {...}, "calls": [{"tool": ..., "arguments": {...}}]}
      a folder        {"phase": "train", "task": "NAME", "reward": 1, "quality": 1}

    Rows of the phase `before` are the untrained model's, and those of `after` the trained one's. Both play tasks of
    the slice, and tasks that no `train` row has. Folders that `secondweek run` wrote will do too: give --before and
    --after each a run on the slice's tasks, and another with --split heldout.
    """
    common.check_one_of(revision, manifest)
    if sum(map(bool, (episodes, command, proxy))) != 1 or ((before or after) and not episodes):
        raise SecondweekError("Give one of --episodes FILE (with any --before and --after), -- COMMAND and --proxy.")
    if proxy == bool(model):
        raise SecondweekError("The proxy is no model. Leave --model out." if proxy else "Name the model, with --model.")
    if manifest and not proxy:
        raise SecondweekError("Episodes belong to one revision. Name it, or use --proxy with the manifest.")
    with common.opened(ledger, as_json, passed=False) as finder:
        from secondweek._gate.canary import running
        from secondweek._gate.permission import model_name, tool_set

        book, runner = finder.book, common.signer(finder, key)
        rows = running.rows_of(episodes or (), before or (), after or ())
        given = running.Slice(model_name(model or "proxy"), tool_set(tools), rows, command or (), quality, python)

        def run(each: "Revision") -> tuple[Fields, str]:
            report = running.canary(book, finder.project, runner, each, given)
            passed = report["outcome"] == "passed"
            needs = [] if passed else [*_evidence(book, each).of_warnings(), Need("canary", report["why"])]
            return report | {"passed": passed, "proxy": proxy} | common.missing(needs), f"{report['outcome']} (proxy)"

        if manifest:
            many = Many(finder, manifest, passed=False)
            many.each(run)
            many.finish(as_json)
        one = finder.revision(revision or "")
        fields, _ = run(one)
        if as_json:
            print_json(about(one) | fields)
        else:
            views.print_canary(common.title(one), fields)
            views.print_what_is_left(book, one)
    raise Exit(0 if fields["passed"] else 1)


def override(
    revision: OneRevision,
    warnings: Annotated[list[str], Argument(metavar="WARNING...", help="Their ids, in which * stands for any text.")],
    evidence: Annotated[list[Path], Option(metavar="FILE", help="What shows it to be harmless. It is stored.")],
    reason: common.Reason,
    expires: Annotated[str, Option(metavar="WHEN", help="Days, such as 30d, or a date.")],
    owner: Annotated[str | None, Option(metavar="NAME", help="The signer who answers for it. By default, you.")] = None,
    key: KeyFile = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Ask that warnings be cleared for a time. It takes effect when a second reviewer runs `gate second`."""
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import acts
        from secondweek._gate.debt import debt

        book, one = finder.book, finder.revision(revision)
        attached, ends = [(file.name, file.read_bytes()) for file in evidence], acts.expiry(expires, book.ledger.now())
        asker = common.signer(finder, key)
        entry = acts.override(book, asker, one, warnings, evidence=attached, reason=reason, expires=ends, owner=owner)
        repeated = [each for each in debt(book).repeated if each.kind in entry.body["warnings"].values()]
    why = "It takes a second reviewer: not you, its owner or an author."
    fields = about(one) | {"override": entry.number, **entry.body, "repeated": repeated}
    said = f"Asked for override {entry.number}, of {', '.join(entry.body['warnings'])}, until {day(ends)}."
    common.answer(as_json, fields, said, [Need("second", why, gate_command("second", entry.number))])
    if not as_json:
        debt_view.print_repeated(repeated)


def second(
    entry: Annotated[int, Argument(metavar="ENTRY", help="The number of an override or a proposed policy.")],
    key: KeyFile = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Be the second signer of an override or a policy. Read it first, with `gate log ENTRY` or `gate policy`."""
    with common.opened(ledger, as_json) as finder:
        from secondweek._gate import acts

        signed = acts.second(finder.book, common.signer(finder, key), entry)
        said = f"Override {entry} now stands." if signed.revision else f"The policy of entry {entry} is now in force."
        common.answer(as_json, {"seconded": entry}, said)
        if not as_json and (revision := finder.book.find(signed.revision)):
            views.print_what_is_left(finder.book, revision)


def _evidence(book: "Book", revision: "Revision") -> "Evidence":
    from secondweek._gate.evidence import Evidence

    return Evidence(revision, book.policy, book.ledger.now())


def _if_clear(book: "Book", revision: "Revision") -> Fields:
    book.dossier(revision.environment)
    needs = list(_evidence(book, revision).of_warnings())
    return {"passed": not needs} | common.missing(needs)
