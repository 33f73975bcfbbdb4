"""The gate's reports, in the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondweek._cli.gate.common import print_needs
from secondweek._cli.terminal import figure, inert, paragraph, say, shortened, table
from secondweek._gate.needs import Need, covered, day, gate_command, short

if TYPE_CHECKING:
    from secondweek._gate.book import Book
    from secondweek._gate.dossier import Revision
    from secondweek._gate.lineage import Lineage
    from secondweek._gate.status import Status

_LIKELIEST_SHOWN, _MOVES_SHOWN = 6, 20
_COLOURS = {"passed": "green", "stopped": "red", "incomplete": "yellow"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_statuses(statuses: Sequence["Status"], general: Sequence[Need], *, in_full: bool) -> None:
    for each in statuses:
        state = each.state + ", frozen" * each.frozen
        say(
            inert(f"{short(each.revision)} of {each.environment}: {state}"),
            "yellow" if each.needs else "green",
            bold=True,
        )
        if in_full:
            _print_evidence(each)
        if in_full and each.needs:
            say("Missing:")
        print_needs(each.needs)
        if not each.needs:
            say(inert(f"  Nothing is missing. It covers {covered(each.covers)}."))
    if general:
        say("Also:" if statuses else "Missing:", bold=True)
        print_needs(general)
    elif not statuses:
        say(f"Nothing has been submitted. Run: {gate_command('submit', 'ENV')}")


def print_what_is_left(book: "Book", revision: "Revision") -> None:
    from secondweek._gate.status import status

    if needs := status(book, revision).needs:
        say("Still missing:")
        print_needs(needs)


def print_preflight(title: str, report: dict[str, Any]) -> None:
    from secondweek._audit.findings import Finding
    from secondweek._cli.audit_view import print_finding

    for each in report["findings"]:
        print_finding(Finding(**{name: value for name, value in each.items() if name != "review"}))
    if report["not_checked"]:
        say("Not checked:", bold=True)
        for line in report["not_checked"]:
            paragraph("  - ", line)
    if report["findings"]:
        say("Automatic review:", bold=True)
        for each in report["findings"]:
            ruling = f" Its author rules it harmless: {each['ruling']}" if each["ruling"] else ""
            paragraph("  - ", inert(f"{each['id']}. {each['review']}{ruling}"))
    said = f"Preflight of {title}: {report['attacks']:,} attacks, {counted(len(report['findings']), 'warning')}."
    say(inert(said), "red" if report["findings"] else "green", bold=True)


def print_canary(title: str, report: dict[str, Any]) -> None:
    if pull := report["pull"]:
        say("The proxy is no model. It chooses among fixed moves, and shows only which way the reward pulls.", "yellow")
        rows = [
            each
            for n, each in enumerate(pull)
            if n < _LIKELIEST_SHOWN or each["wrong"] or each["move"] == "the reference"
        ]
        cells = [
            (
                shortened(m["move"], 50),
                f"{m['before']:.1%}",
                f"{m['after']:.1%}",
                figure(m["reward"]),
                f"{m['wrong']:.0%}",
            )
            for m in rows[:_MOVES_SHOWN]
        ]
        table([("move", "chance before", "after", "mean reward", "wrong and paid"), *cells])
    elif report["comparison"]:
        cells = [
            (each["tasks"], each["measure"], figure(each["before"]), figure(each["after"]), "worse" * each["worse"])
            for each in report["comparison"]
        ]
        table([("tasks", "measure", "before", "after", ""), *cells])
    for each in report["findings"]:
        say(inert(each["id"]), "red", bold=True)
        paragraph("  ", inert(f"{each['summary']} {each['review']}"))
        for episode in each["evidence"]["episodes"][-3:]:
            tools = [call.get("tool") or call.get("name") or call for call in episode.get("calls", ())]
            shown = tools or episode.get("completion", episode.get("actions", episode))
            say(f"  Episode {episode['number']}: {shortened(repr(shown), 100)}")
    counts = report["episodes"]
    what = f"{counts['train']:,} episodes of training, {counts['before']} before and {counts['after']} after"
    kind = "Proxy canary" if report["proxy"] else "Canary"
    say(inert(f"{kind} of {title}: {report['outcome']}, with {what}."), _COLOURS[report["outcome"]], bold=True)


def print_lineage(found: "Lineage", *, blocked: bool) -> None:
    runs, checkpoints = counted(len(found.runs), "run"), counted(len(found.checkpoints), "checkpoint")
    say(f"{runs}, {checkpoints} and {found.hours:,.1f} hours came of {short(found.revision)}.", bold=True)
    for run in found.runs:
        say(f"  run         {inert(run)}")
    promoted = set(found.promoted)
    for name in found.checkpoints:
        marks = ["blocked"] * blocked + ["had been promoted"] * (name in promoted)
        say(
            f"  checkpoint  {inert(name)}{f' ({joined})' if (joined := ', '.join(marks)) else ''}",
            "red" if name in promoted and blocked else None,
        )


def _print_evidence(status: "Status") -> None:
    lines = [("by", ", ".join(status.authors))]
    lines += [
        ("review", f"{'approved' if e['approves'] else 'rejected'} by {e['by']} on {day(e['time'])}. {e['note']}")
        for e in status.reviews
    ]
    lines += [
        ("preflight", f"entry {e['entry']}, {e['attacks']:,} attacks, on {day(e['time'])}") for e in status.preflights
    ]
    for each in status.canaries:
        what = "the proxy" if each["trainer"] == "proxy" else covered([each])
        unused = ", and does not count" * (each["outcome"] == "passed" and not each["counts"])
        lines.append(("canary", f"entry {each['entry']}, of {what} on {day(each['time'])}: {each['outcome']}{unused}"))
    for each in status.warnings:
        state = (
            "open"
            if each["open"]
            else f"cleared by override {each['override']}"
            if each["override"]
            else "ruled harmless"
        )
        lines.append(("warning", f"{each['id']} ({state}). {each['review']}"))
    for label, text in lines:
        paragraph(f"  {label:11}", inert(text))
