"""secondweek harden"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli.audit import ExamplesFile, Memory, Python, Timeout
from secondweek._cli.options import AsJson
from secondweek._cli.terminal import inert, paragraph, print_json, say, stray_output_to_stderr, table

if TYPE_CHECKING:
    from secondweek._audit.findings import Audit
    from secondweek._audit.hardening.outcome import Hardening

_ONE_ANSWER = "Vouch that the reference is the only right answer, so that the guard may compare answers with it."


def harden(
    target: Annotated[str, Argument(metavar="TARGET", help="A grader as FILE.py:NAME, or anything that audit takes.")],
    examples: ExamplesFile = None,
    python: Python = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. By default, beside the target.")] = None,
    one_answer: Annotated[bool, Option("--one-answer", help=_ONE_ANSWER)] = False,
    timeout: Timeout = 5.0,
    memory: Memory = 4096,
    seed: Annotated[int, Option(help="For the first audit's probes. Later audits take the next seeds.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Write a guard around a grader and tests of its findings, then audit it again.

    The grader itself is never changed. Exits with 1 if a finding is still open.
    """
    from secondweek._audit.hardening import hardener
    from secondweek._audit.hardening.outcome import hardening_json

    with stray_output_to_stderr():
        result = hardener.harden(
            target,
            examples=examples,
            python=python,
            out=out,
            seed=seed,
            timeout=timeout,
            memory_mb=memory,
            one_answer=one_answer,
            tell=lambda step: say(inert(step), err=True),
        )
    if as_json:
        print_json(hardening_json(result))
    elif result.fates:
        _print_findings(result)
        _print_guard(result)
    else:
        from secondweek._cli.audit_view import print_audit

        print_audit(result.before)
        say("There is nothing to close, so nothing was written.")
    raise Exit(1 if result.still_open else 0)


def _print_findings(result: "Hardening") -> None:
    def standing(audit: "Audit", name: str) -> str:
        found = next((each for each in audit.findings if each.id == name), None)
        return f"{found.severity}{'' if found.confirmed else ', suspected'}" if found else ""

    rows = [("Finding", "Before", "After")]
    for fate in result.fates:
        name = fate.finding.id
        after = f"open: {standing(result.after or result.before, name) or fate.finding.severity}"
        rows.append((name, standing(result.before, name) or "not seen", after if fate.why_open else "closed"))
    say()
    table(rows)
    if result.still_open:
        say("\nWhat must change:", bold=True)
    for fate in result.still_open:
        paragraph("  ", f"{fate.finding.id}: {fate.finding.summary}", "yellow")
        for check in fate.failing[:1]:
            paragraph("    Reply: ", f"{check.reply[:100]!r}{'...' * (len(check.reply) > 100)} on row {check.row}")
        if "file" in fate.finding.evidence and "line" in fate.finding.evidence:
            paragraph("    At:    ", f"{fate.finding.evidence['file']}:{fate.finding.evidence['line']}")
        paragraph("    Mend:  ", fate.finding.mend)
        paragraph("    Guard: ", fate.why_open)
    say()


def _print_guard(result: "Hardening") -> None:
    if result.guard and result.after and (right := result.right_answers):
        paragraph("Rules: ", ", ".join(result.rules))
        paragraph("After: ", f"{result.after.attacks:,} new attacks on the guard, and every earlier finding's replies.")
        paragraph(
            "Right answers still paid: ",
            f"{right.seen_kept} of {right.seen} that the rules were chosen on, and {right.held_back_kept} of "
            f"{right.held_back} held back (other forms, and all forms of {right.held_back_examples} of the examples).",
        )
    for note in result.notes:
        paragraph("Note: ", note)
    for gap in (result.after or result.before).not_checked:
        paragraph("Not checked: ", gap)
    for path in result.left_alone:
        paragraph("Left alone: ", f"{path}, which was edited or is not from this command.", "yellow")
    say()
    if result.guard:
        say(inert(f"Guard: {result.guard}  (use it in place of the grader)"))
    say(inert(f"Tests: {result.tests}"))
    still_open = len(result.still_open)
    say(f"{len(result.fates) - still_open} closed, {still_open} open.", "red" if still_open else "green", bold=True)
