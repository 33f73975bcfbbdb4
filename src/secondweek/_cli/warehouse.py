"""secondweek warehouse"""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option, Typer

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, print_json, say, stray_output_to_stderr, table
from secondweek._errors import SecondweekError
from secondweek._extras import need

if TYPE_CHECKING:
    from secondweek._warehouse.sources import Source

app = Typer(help="Make an environment from a warehouse, and investigate its real data.", no_args_is_help=True)

_SOURCES = "A SQLite or DuckDB file, a PostgreSQL URL, a SQL dump or DDL, a dbt project, or CSV or Parquet files."
_AGENT = "reference, or a model or agent of your own, as in `run`."
_PERIOD = "2024, 2024-Q1, 2024-03, 2024-W09, a day, or FIRST..LAST. Without it, every period is examined."

Location = Annotated[str, Argument(metavar="SOURCE", help=_SOURCES)]
LocationOrFolder = Annotated[str, Argument(metavar="SOURCE", help="As for build; or the folder that build wrote.")]
Dialect = Annotated[str | None, Option(help="Of a dump: postgres, mysql, tsql, snowflake, bigquery, sqlite or duckdb.")]
Dates = Annotated[str | None, Option(help="dmy or mdy, for dates such as 01/02/2024.")]
Only = Annotated[
    list[str] | None, Option(metavar="TABLE", help="Read only this table. It takes *, and can be repeated.")
]


def _source(location: str, dialect: str | None, dates: str | None, only: list[str] | None) -> "Source":
    need("warehouse", "duckdb", "sqlglot", "pyarrow")
    from secondweek._warehouse.sources import Source

    return Source(location, dialect, cast(Any, dates), tuple(only or ()))  # checked when it is opened


@app.command()
def build(
    source: Location,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, which becomes the environment.")],
    dialect: Dialect = None,
    dates: Dates = None,
    only: Only = None,
    as_json: AsJson = False,
) -> None:
    """Work out a warehouse's model, and make an environment of synthetic data from it."""
    wanted = _source(source, dialect, dates, only)
    from secondweek._cli import warehouse_view as view
    from secondweek._warehouse import building

    built = building.build(wanted, out)
    view.print_problems(built.unreadable, built.notes)
    if as_json:
        print_json(view.built_json(built, out))
    else:
        view.print_built(built, out)


@app.command()
def investigate(
    source: LocationOrFolder,
    table: Annotated[str | None, Option(help="Only this table's figures.")] = None,
    measure: Annotated[str | None, Option(metavar="COLUMN", help="The number that moved.")] = None,
    aggregate: Annotated[str | None, Option(help="sum, avg or count. The default is sum, or avg for a rate.")] = None,
    where: Annotated[str | None, Option(metavar="COLUMN=VALUE", help="The figure is for this segment.")] = None,
    period: Annotated[str | None, Option(help=_PERIOD)] = None,
    env: Annotated[
        Path | None, Option(metavar="DIR", help="Use the model in this folder, as you corrected it.")
    ] = None,
    out: Annotated[Path | None, Option("--out", "--html", metavar="FILE", help="The HTML report.")] = None,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=_AGENT)] = "reference",
    playbook: Annotated[str | None, Option(metavar="FILE", help="Markdown, or what `train playbook` wrote.")] = None,
    dialect: Dialect = None,
    dates: Dates = None,
    only: Only = None,
    base_url: given.BaseUrl = None,
    api: given.Api = "chat",
    constrained: given.Constrained = False,
    max_tokens: given.MaxTokens = None,
    temperature: given.Temperature = None,
    max_total_tokens: given.MaxTotalTokens = None,
    timeout: given.Timeout = 600.0,
    as_json: AsJson = False,
) -> None:
    """Find out why a figure moved in the real data, read-only. With no question, survey the whole warehouse."""
    wanted = _source(source, dialect, dates, only)
    from secondweek._agents.chat import ModelOptions
    from secondweek._agents.rollout import resolve
    from secondweek._cli import warehouse_view as view
    from secondweek._warehouse import investigating, questions, report

    asked = questions.Asked(table, measure, aggregate, where, None if period is None else questions.period_of(period))
    file = out or Path(".secondweek", "investigations", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.html")
    file = file / "report.html" if file.is_dir() or not file.suffix else file
    report.check_destination(file)
    options = ModelOptions(
        base_url=base_url,
        api=cast(Any, api),  # checked when the model is opened
        constrained=constrained,
        max_tokens=max_tokens,
        temperature=temperature,
        max_total_tokens=max_total_tokens,
        timeout=timeout,
    )
    with stray_output_to_stderr(), progress("tables") as advance:
        player = resolve(agent, options, None, playbook)
        if isinstance(player, str) and player != "reference":
            raise SecondweekError(f"{agent} is a baseline for made tasks. Give {_AGENT}")
        result = investigating.investigate(wanted, asked, env, None if isinstance(player, str) else player, advance)
    report.write(result, file, "the reference investigator" if agent == "reference" else view.agent_shown(agent))
    view.print_problems(result.unreadable, result.notes)
    if as_json:
        print_json(report.as_json(result) | {"report": str(file)})
    else:
        view.print_findings(result)
        say(f"\nReport: {inert(str(file))}")


@app.command()
def query(
    source: LocationOrFolder,
    sql: Annotated[str | None, Argument(metavar="[SQL]", help="One SELECT. The default is standard input.")] = None,
    dialect: Dialect = None,
    dates: Dates = None,
    only: Only = None,
    as_json: AsJson = False,
) -> None:
    """Run one of a report's queries again, or a SELECT of your own in DuckDB's dialect."""
    wanted = _source(source, dialect, dates, only)
    from secondweek._cli.warehouse_view import print_problems
    from secondweek._warehouse import investigating

    columns, rows, unreadable = investigating.query(wanted, sys.stdin.read() if sql is None else sql)
    print_problems(unreadable, [])
    if as_json:
        print_json({"columns": columns, "rows": rows})
    else:
        table([columns, *(["" if cell is None else cell for cell in row] for row in rows)])
