"""Turns what the user asked into figures and a period."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import cast

from secondweek._envs.warehouse.figures import Aggregate, Figure, Period
from secondweek._envs.warehouse.model import Field, Model, Table
from secondweek._errors import SecondweekError
from secondweek._warehouse.model_file import one_of
from secondweek._warehouse.names import is_averaged

MOST_MEASURES, MOST_BREAKDOWNS = 10, 16


@dataclass(frozen=True)
class Asked:
    table: str | None = None
    measure: str | None = None
    aggregate: str | None = None
    where: str | None = None
    period: Period | None = None


def period_of(text: str) -> Period:
    try:
        first, _, last = text.strip().partition("..")
        period = Period(_one_period(first).start, _one_period(last or first).stop)
    except (ValueError, OverflowError):
        period = None
    if period is None or period.start >= period.stop or not 1800 < period.start.year <= period.stop.year < 2300:
        raise SecondweekError(
            f"--period is {text!r}. Write 2024, 2024-Q1, 2024-03, 2024-W09, 2024-03-04, or 2024-03-04..2024-03-10."
        )
    return period


def _one_period(text: str) -> Period:
    if found := re.fullmatch(r"(\d{4})-?W(\d\d?)", text, re.IGNORECASE):
        monday = date.fromisocalendar(int(found[1]), int(found[2]), 1)
        return Period(monday, monday + timedelta(7))
    if found := re.fullmatch(r"(\d{4})(?:-?Q([1-4])|-(\d\d?))?", text, re.IGNORECASE):
        month, months = (3 * int(found[2]) - 2, 3) if found[2] else (int(found[3]), 1) if found[3] else (1, 12)
        start = date(int(found[1]), month, 1)
        return Period(start, (start + timedelta(31 * months)).replace(day=1))
    return Period.covering([date.fromisoformat(text)])


def tables_for(model: Model, asked: Asked) -> list[Table]:
    if asked.table is None:
        if asked.measure or asked.where or asked.aggregate:
            raise SecondweekError("--measure, --aggregate and --where are about one table. Name it with --table.")
        return model.facts()
    table = model.tables[one_of(asked.table, model.tables, "table")]
    if not model.date_of(table.name):
        dated = ", ".join(each.name for each in model.facts()) or "none"
        raise SecondweekError(f"{table.name} has no date. Give it one in model.yaml. Tables that have one: {dated}.")
    return [table]


def figures_for(model: Model, table: Table, asked: Asked) -> list[Figure]:
    """The main one first."""
    if asked.aggregate not in (None, "sum", "avg", "count"):
        raise SecondweekError(f"--aggregate is {asked.aggregate!r}. Give sum, avg or count.")
    only = _segment(model, table, asked.where) if asked.where else None
    numbers = [column.name for column in table.columns.values() if column.is_number]
    measures = [one_of(asked.measure, numbers, f"number in {table.name}")] if asked.measure else table.measures
    if asked.aggregate == "count" or (not measures and not asked.aggregate):
        return [Figure(table.name, only=only)]
    if not measures:
        raise SecondweekError(f"{table.name} has no measure. Name one with --measure, or give --aggregate count.")
    return [
        Figure(
            table.name, measure, cast(Aggregate, asked.aggregate or ("avg" if is_averaged(measure) else "sum")), only
        )
        for measure in measures[:MOST_MEASURES]
    ]


def _segment(model: Model, table: Table, where: str) -> tuple[Field, str]:
    fields: dict[str, Field] = {}
    for path in ((), *model.paths(table.name)):
        reached = model.table_at(table.name, path)
        for field in (Field(path, reached.name, column) for column in reached.columns):
            fields = {field.column: field, str(field): field} | fields
    for at in (at for at, mark in enumerate(where) if mark == "=" and where[:at] in fields):
        return fields[where[:at]], where[at + 1 :]
    name, is_given, value = where.partition("=")
    if not is_given:
        raise SecondweekError(f"--where is {where!r}. Write COLUMN=VALUE, or TABLE.COLUMN=VALUE.")
    return fields[one_of(name.strip(), fields, f"column in or joined to {table.name}")], value.strip()
