"""secondweek report"""

from pathlib import Path
from typing import Annotated

from typer import Option

from secondweek._cli.options import AsJson, RunFolder
from secondweek._cli.terminal import inert, print_json, say, warn
from secondweek._errors import SecondweekError

_HTML = "Write one page to send to someone: the summary, with plots, and the worst episodes."
_TRANSFER = "An agent on the transfer split, before and after training, toward calling this deployment-faithful."


def report(
    run: RunFolder,
    html: Annotated[Path | None, Option(metavar="FILE", help=_HTML)] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write every figure of every group here.")] = None,
    transfer: Annotated[tuple[str, str] | None, Option(metavar="BEFORE AFTER", help=_TRANSFER)] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a run: reliability, conduct and cost, with intervals."""
    from secondweek._analysis.spreadsheet import csv_chunks, figure_rows
    from secondweek._cli.report_view import print_report, report_json
    from secondweek._view.standalone import open_alone, standalone

    _check_targets([file for file in (html, csv) if file])
    opened = open_alone(run)
    opened.transfer = transfer
    result = opened.report
    page, left_out = standalone(opened) if html else ("", [])
    for warning in (*result.warnings, *left_out):
        warn(warning)
    if html:
        _write(html, page.encode())
    if csv:
        _write(csv, b"".join(csv_chunks(figure_rows(result))))
    if as_json:
        print_json(report_json(result))
    else:
        print_report(result)


def _check_targets(files: list[Path]) -> None:
    from secondweek._runs.store import ABLATION, EPISODES, MANIFEST, SPEND

    if len({file.resolve() for file in files}) < len(files):
        raise SecondweekError("--html and --csv name the same file. Give two.")
    for file in files:
        real = file.resolve()
        if real.name in (EPISODES, MANIFEST, SPEND, ABLATION) and (real.exists() or real.with_name(MANIFEST).exists()):
            raise SecondweekError(f"{file} is a part of a run. Give another file.")
        if real.is_dir():
            raise SecondweekError(f"{file} is a folder. Give a file's name.")
        if not real.parent.is_dir():
            raise SecondweekError(f"{file.parent} is not a folder. Make it, or give another path.")


def _write(file: Path, contents: bytes) -> None:
    file.write_bytes(contents)
    say(inert(f"Wrote {file}"), err=True)
