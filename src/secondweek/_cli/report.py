"""secondweek report"""

from pathlib import Path
from typing import Annotated

from typer import Option

from secondweek._cli.options import AsJson, RunFolder
from secondweek._cli.terminal import inert, print_json, say, warn
from secondweek._errors import SecondweekError


def report(
    run: RunFolder,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write every figure of every group here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a run: reliability, conduct and cost, with intervals."""
    from secondweek import _analysis
    from secondweek._cli.estimate_view import write_csv
    from secondweek._cli.report_view import csv_rows, print_report, report_json

    result = _analysis.report(run)
    for warning in result.warnings:
        warn(warning)
    if csv:
        _check_not_the_runs(csv, result.path)
        write_csv(csv, csv_rows(result))
        say(inert(f"Wrote {csv}"), err=True)
    if as_json:
        print_json(report_json(result))
    else:
        print_report(result)


def _check_not_the_runs(file: Path, run: Path) -> None:
    from secondweek._runs.store import EPISODES, MANIFEST, SPEND

    if file.resolve() in [(run / name).resolve() for name in (EPISODES, MANIFEST, SPEND)]:
        raise SecondweekError(f"{file} is a part of the run. Give another file.")
