"""What the warehouse commands print."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from secondweek._cli.terminal import command, inert, paragraph, say, shortened, table, warn
from secondweek._envs.warehouse.causes import FAULTS, UNSETTLED
from secondweek._envs.warehouse.data.subjects import possible_causes
from secondweek._warehouse import model_file, report
from secondweek._warehouse.building import Built
from secondweek._warehouse.investigating import Investigation


def print_problems(unreadable: Mapping[str, str], notes: Sequence[str]) -> None:
    for name, why in unreadable.items():
        warn(f"{name} could not be read, and is left out. {why}")
    for note in notes:
        say(f"Note: {inert(note)}", err=True)


def agent_shown(agent: str) -> str:
    """A command or an address may hold a secret."""
    return "an outside agent" if re.match(r"command:|https?://", agent) else agent


def built_json(built: Built, out: Path) -> dict[str, Any]:
    model = built.model
    return {
        "folder": str(out),
        "name": model.name,
        "tables": list(model.tables),
        "rows": built.rows,
        "model": {name: model_file.entries_of(model, each) for name, each in model.tables.items()},
        "causes": [*possible_causes(model), UNSETTLED],
        "unreadable": built.unreadable,
        "notes": built.notes,
    }


def print_built(built: Built, out: Path) -> None:
    model = built.model
    rows = [
        [shortened(name, 36), f"{built.rows[name]:,}", when.column if (when := model.date_of(name)) else ""]
        + [shortened(", ".join(names), 28) for names in (each.key, each.measures, each.dimensions)]
        for name, each in model.tables.items()
    ]
    table([["Table", "Rows", "Date", "Key", "Measures", "Dimensions"], *rows])
    say(f"\nMade the environment {model.name}. Check {inert(str(out / model_file.MODEL))}, and correct what is wrong.")
    folder = out if out.is_absolute() else f"./{out}"  # a bare name would be taken for an installed environment's
    say(f"Next: {command('audit', folder)}")
    if any(built.rows.values()):
        say(f"      {command('warehouse', 'investigate', folder)}")


def print_findings(result: Investigation) -> None:
    for finding in result.findings:
        found = finding.conclusion
        heading = f"{report.HEADINGS[found.cause]}: {report.place(finding)}, {found.days or finding.period}"
        say(inert(heading), "red" if found.cause in FAULTS else None, bold=True)
        paragraph("  ", inert(found.why))
        for figure in dict.fromkeys(found.figures):
            say(f"  {report.number(figure.value):>14}  {inert(figure.label)}")
        say()
    if not result.findings:
        say("No data fault, and no move far outside the usual.")
    paragraph("Examined: ", inert(", ".join(result.examined)))
    for why in dict.fromkeys(result.passed_over.values()):
        names = ", ".join(name for name, reason in result.passed_over.items() if reason == why)
        paragraph("Not examined: ", inert(f"{names}. {why}"))
