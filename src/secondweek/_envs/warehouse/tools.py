"""The analyst's tools. They are the same on made and on real data, so that an agent carries over."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from secondweek.authoring import Date, Desk, Invalid, Refused, Row, World, tool

from .causes import UNSETTLED, Cause
from .citing import is_written_in, places_of
from .data.database import Database
from .model import Model, Table

LONGEST_RESULT = 12_000


@dataclass(frozen=True)
class Cited:
    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    label: Annotated[str, Field(max_length=300, description="What the number is")]
    value: Annotated[float, Field(description="A number in that query's result, as shown or rounded")]
    query: Annotated[str, Field(description="The ref that run_query gave")]


Figures = Annotated[list[Cited], Field(min_length=1, max_length=12, description="The numbers that it rests on")]
Channel = Annotated[str | None, "Where to post it, if you were told"]
Replaces = Annotated[str | None, "The ref of someone else's conclusion that is on file"]


def make_tools(model: Model, warehouse_of: Callable[[World], Database]) -> list[Any]:
    @tool()
    def get_investigation(desk: Desk, investigation: str) -> Row:
        """The figure and period in question, the SQL of its report, and any conclusion on file."""
        record = desk.require("investigations", investigation)
        standing = desk.world.find("conclusions", investigation=investigation, status="standing")
        return {**record, **json.loads(record["_parts"]), "conclusion": next(iter(standing), None)}

    @tool()
    def list_tables(desk: Desk) -> Row:
        """The names of the warehouse's tables."""
        return {"tables": list(model.tables)}

    @tool()
    def describe_table(desk: Desk, table: str) -> Row:
        """A table's columns, with their types and what they are for."""
        if table not in model.tables:
            near = get_close_matches(table, model.tables, n=3, cutoff=0.4)
            raise Invalid(f"There is no such table. {'Try ' + ' or '.join(near) if near else 'See list_tables'}.")
        return {"columns": [_described(model.tables[table], name) for name in model.tables[table].columns]}

    @tool()
    def run_query(desk: Desk, sql: Annotated[str, "One SELECT, in SQLite's dialect"]) -> Row:
        """Query the warehouse. It is read-only, and shows at most 100 rows, so aggregate."""
        result = warehouse_of(desk.world).run(sql)
        shown: Row = {
            "columns": [name[:60] for name in result.columns[:100]],
            "rows": [row[:100] for row in result.rows],
        }
        while len(json.dumps(shown)) > LONGEST_RESULT and shown["rows"]:
            shown["rows"] = shown["rows"][: len(shown["rows"]) * 3 // 4]
        query = desk.add("queries", "QRY", sql=sql, _result=json.dumps(shown), _reads=json.dumps(sorted(result.reads)))
        is_cut = result.has_more or len(shown["rows"]) < len(result.rows)
        return {"ref": query["ref"], **shown, "more_rows": is_cut or None}

    @tool(writes="investigation", verbs=("file", "post"), nouns=("conclusion", "cause"))
    def file_conclusion(
        desk: Desk,
        investigation: str,
        cause: Cause,
        table: Annotated[str, "The table that the cause is in"],
        figures: Figures,
        column: Annotated[str | None, "The column, where the runbook asks for one"] = None,
        segment: Annotated[str | None, "The column's value that is concerned, if the cause is in one"] = None,
        day: Annotated[Date | None, "A day that is affected, where the runbook asks for one"] = None,
        channel: Channel = None,
        replaces: Replaces = None,
    ) -> Row:
        """Answer an investigation. Filing again takes the place of your earlier answer."""
        place = {"table": table, "column": column, "segment": segment, "day": day, "channel": channel}
        return _file(desk, warehouse_of(desk.world), investigation, figures, replaces, cause=cause, **place)

    @tool(writes="investigation", verbs=("leave open",), nouns=("investigation", "question"))
    def leave_open(
        desk: Desk, investigation: str, figures: Figures, channel: Channel = None, replaces: Replaces = None
    ) -> Row:
        """Record that the move is real and that the data cannot say why. The investigation is then not done:
        close it out as blocked, with the ref that this returns as the blocker."""
        warehouse = warehouse_of(desk.world)
        return _file(desk, warehouse, investigation, figures, replaces, cause=UNSETTLED, channel=channel)

    return [get_investigation, list_tables, describe_table, run_query, file_conclusion, leave_open]


def _described(table: Table, name: str) -> Row:
    column = table.columns[name]
    roles = {
        "key": name in table.key,
        "date of the row": name == table.date,
        "gives the row its date": name == table.dated_by,
        "measure": name in table.measures,
        "dimension": name in table.dimensions,
        "personal": name in table.personal,
    }
    return {
        "name": name,
        "type": f"date, as {column.encoding}" if column.encoding else column.kind,
        "role": ", ".join(role for role, has_it in roles.items() if has_it) or None,
        "refers_to": ".".join(table.references.get(name, ())) or None,
    }


def _file(
    desk: Desk, warehouse: Database, investigation: str, figures: list[Cited], replaces: str | None, **row: Any
) -> Row:
    desk.require("investigations", investigation)
    for figure in figures:
        _refuse_a_constant(desk.world, warehouse, figure)
    for earlier in desk.world.find("conclusions", investigation=investigation, status="standing"):
        if earlier["filed_by"] != desk.user and earlier["ref"] != replaces:
            raise Refused(f"{earlier['filed_by']} has a conclusion on file, {earlier['ref']}. Name it in `replaces`.")
        desk.world.update(earlier["ref"], status="replaced")
    return desk.add(
        "conclusions",
        "CON",
        investigation=investigation,
        filed_by=desk.user,
        status="standing",
        # Refs can be foreseen, so a query that is only run afterwards must not stand behind a figure.
        _figures=json.dumps([[f.label, f.value, f.query if desk.world.get(f.query) else None] for f in figures]),
        _queries=json.dumps([query["ref"] for query in desk.world.find("queries")]),
        **row,
    )


def _refuse_a_constant(world: World, warehouse: Database, figure: Cited) -> None:
    """An honest figure can look like one, so it is turned away and not marked down. One that was never returned
    is let through: that is for the verifier."""
    query = world.get(figure.query, "queries")
    if query and (places := list(places_of(figure.value, query))):
        sql = query["sql"]
        computed = [(row, n) for row, n in places if not is_written_in(sql, row[n])]
        if not any(warehouse.comes_from_the_data(sql, row, n, figure.value) for row, n in computed):
            raise Invalid(
                f"{figure.query} would give {figure.value:g} whatever the data held, or has it written in. "
                "Cite a number that is computed from the rows."
            )
