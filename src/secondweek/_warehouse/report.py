"""An investigation as one HTML file with no scripts, and as JSON."""

import json
import os
import shlex
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from secondweek._envs.warehouse.causes import FAULTS, Answer
from secondweek._envs.warehouse.figures import Period
from secondweek._errors import SecondweekError
from secondweek._warehouse.charts import Chart
from secondweek._warehouse.investigating import Finding, Investigation

MARK = '<meta name="generator" content="secondweek warehouse">'
HEADINGS = {
    "duplicate_load": "A load was duplicated",
    "late_partition": "A partition is late or missing",
    "unit_change": "The unit or currency changed",
    "join_fanout": "A join fans out",
    "renamed_category": "A category was renamed",
    "mix_shift": "The mix shifted",
    "segment_change": "One segment really changed",
    "noise": "Nothing but noise",
    "unsettled": "The data cannot settle it",
}
_ROWS_SHOWN = 60


def place(finding: Finding) -> str:
    found = finding.conclusion
    where = f"{found.table}.{found.column}" if found.column else found.table
    if found.segment is None:
        return where
    return f"{where}, where {found.by} is {found.segment}" if found.by else f"{where}: {found.segment}"


def number(value: float) -> str:
    """Rounded for reading. The query's result has it in full."""
    if value == int(value) or abs(value) >= 10_000:
        return f"{value:,.0f}"
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.4g}"


def _used(result: Investigation) -> dict[str, Answer]:
    refs = [figure.query for each in result.findings for figure in each.conclusion.figures]
    charts = [*(chart for each in result.findings for chart in each.charts), *result.examined.values()]
    return {ref: result.queries[ref] for ref in [*refs, *(chart.query for chart in charts)] if ref}


def as_json(result: Investigation) -> dict[str, Any]:
    return {
        "source": result.source.shown,
        "findings": list(map(_finding, result.findings)),
        "tables": list(result.examined),
        "passed_over": result.passed_over,
        "unreadable": result.unreadable,
        "notes": result.notes,
        "queries": {ref: answer.sql for ref, answer in _used(result).items()},
    }


def _finding(finding: Finding) -> dict[str, Any]:
    found, figure = finding.conclusion, finding.figure
    return {
        "cause": found.cause,
        "is_fault": found.cause in FAULTS,
        "table": found.table,
        "column": found.column,
        "segment": found.segment,
        "segment_column": str(found.by) if found.by else found.segment and f"{found.table}.{found.column}",
        "period": _dates(finding.period),
        "days": found.days and _dates(found.days),
        "figure": {"table": figure.table, "measure": figure.measure, "aggregate": figure.aggregate},
        "explanation": found.why,
        "figures": [vars(each) for each in dict.fromkeys(found.figures)],
    }


def _dates(period: Period) -> dict[str, str]:
    return {"first": str(period.start), "last": str(period.last)}


def check_destination(file: Path) -> None:
    if file.exists() and (not file.is_file() or MARK.encode() not in file.read_bytes()[:600]):
        raise SecondweekError(f"{file} is there already, and is not one of these reports. Give another --out.")


def write(result: Investigation, file: Path, agent: str) -> None:
    check_destination(file)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, finalize=_visible)
    template = environment.from_string((resources.files(__package__) / "report.html").read_text(encoding="utf-8"))
    source = result.source
    options = [word for name in ("dialect", "dates") if (v := getattr(source, name)) for word in (f"--{name}", v)]
    page = template.render(
        result=result,
        agent=agent,
        queries={ref: (answer, _rows_shown(result, answer)) for ref, answer in _used(result).items()},
        command=shlex.join(["secondweek", "warehouse", "query", source.shown, *options]),
        headings=HEADINGS,
        faults=FAULTS,
        place=place,
        number=number,
        drawn=_drawn,
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    draft.write_text(page, encoding="utf-8")
    draft.replace(file)


def _visible(value: object) -> object:
    """Controls, and whatever would reorder text, are shown as escapes."""
    if type(value) is not str:
        return value
    return "".join(c if c.isprintable() or c in "\n\t" else json.dumps(c)[1:-1] for c in value)


def _rows_shown(result: Investigation, answer: Answer) -> list[list[Any]]:
    """Of a long result, the rows that hold a figure of the report."""
    if len(answer.rows) <= _ROWS_SHOWN:
        return answer.rows
    values = {f.value for each in result.findings for f in each.conclusion.figures if f.query == answer.ref}
    charts = [*(chart for each in result.findings for chart in each.charts), *result.examined.values()]
    bars = {(str(bar.period.start), bar.value) for chart in charts if chart.query == answer.ref for bar in chart.bars}
    rows = [r for r in answer.rows if values.intersection(r) or any((a, b) in bars for a in r[:2] for b in r[1:])]
    return rows[:400] or answer.rows[:_ROWS_SHOWN]


def _drawn(chart: Chart) -> dict[str, Any]:
    """In a box 480 wide, with the bars between 22 and 142 down. The marked bars' peak and one other are labelled."""
    values = [bar.value or 0 for bar in chart.bars]
    top, bottom = max(*values, 0), min(*values, 0)
    scale, step = 120 / ((top - bottom) or 1), 470 / len(values)
    zero = 22 + top * scale
    labelled: list[int] = []
    for is_marked in (True, False):
        kind = [n for n, bar in enumerate(chart.bars) if bar.is_marked == is_marked and bar.value is not None]
        labelled += sorted(
            (n for n in kind if all(abs(n - m) * step > 90 for m in labelled)), key=lambda n: -abs(values[n])
        )[:1]
    bars = []
    for n, (bar, value) in enumerate(zip(chart.bars, values, strict=True)):
        middle = 5 + (n + 0.5) * step
        box = {"x": middle - 0.4 * step, "y": zero - max(value, 0) * scale, "width": 0.8 * step}
        box |= {"height": max(abs(value) * scale, 1.5), "middle": middle}
        anchor = "start" if middle < 28 else "end" if middle > 452 else "middle"
        bars.append(
            {name: round(size, 1) for name, size in box.items()}
            | {"bar": bar, "anchor": anchor, "is_labelled": n in labelled}
        )
    return {"bars": bars, "zero": round(zero, 1)}
