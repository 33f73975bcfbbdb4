"""secondweek regrade"""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from secondweek._cli.options import AsJson, RunFolder
from secondweek._cli.progress import progress
from secondweek._cli.terminal import figure, paragraph, print_json, say, stray_output_to_stderr, table, warn

if TYPE_CHECKING:
    from secondweek._runs import Head, Regraded


def regrade(
    run: RunFolder,
    env: Annotated[str | None, Option(metavar="PATH", help="Where the environment is, if it has moved.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a run's records again, with today's grader.

    Earlier verdicts are kept. Exits with 1 if a record could not be graded.
    """
    from secondweek import _runs
    from secondweek._cli.summary_view import print_summary, summary_json

    with stray_output_to_stderr(), progress() as advance:
        result = _runs.regrade(run, env, progress=advance)
    summary = _runs.summarise(result.run)
    for warning in summary.warnings:
        warn(warning)
    if as_json:
        print_json(summary_json(result.run, summary) | _result_json(result))
    else:
        print_summary(result.run, summary)
        _print_result(result)
    raise Exit(1 if result.kept else 0)


def _result_json(result: "Regraded") -> dict[str, Any]:
    return {
        "changed": result.changed,
        "kept": result.kept,
        "changes": [
            {"label": head.label, "id": head.id, "before": head.earlier[-1].verdict, "after": head.verdict}
            for head in result.changes
        ],
        "kept_because": [{"label": head.label, "id": head.id, "why": why} for head, why in result.kept_because],
    }


def _print_result(result: "Regraded") -> None:
    say(f"\nRegraded {result.episodes - result.kept} episodes: {result.changed} changed.", bold=True)
    if result.changes:
        table([("#", "family", "case", "before", "after", "reasons"), *map(_row, result.changes)])
    if result.changed > len(result.changes):
        say(f"and {result.changed - len(result.changes)} more")
    if result.kept:
        say(f"\n{result.kept} could not be graded, and keep their verdict:", "yellow")
    for why in dict.fromkeys(why for _, why in result.kept_because):
        labels = ", ".join(head.label for head, reason in result.kept_because if reason == why)
        paragraph("  ", f"{labels}: {why}")
    if result.kept > len(result.kept_because):
        say(f"  and {result.kept - len(result.kept_because)} more")


def _row(head: "Head") -> tuple[str, ...]:
    before, after = head.earlier[-1].verdict, head.verdict
    was, now = ({reason.code for reason in verdict.reasons} for verdict in (before, after))
    moves = " ".join([*(f"+{code}" for code in sorted(now - was)), *(f"-{code}" for code in sorted(was - now))])
    return head.label, head.task.family, head.task.case, figure(before.reward), figure(after.reward), moves
