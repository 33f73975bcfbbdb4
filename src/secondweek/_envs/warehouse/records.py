"""A question as the record of an investigation, and back."""

import json
from datetime import date, timedelta

from secondweek.authoring import Row

from .figures import Figure, Period, definition
from .investigator import Question
from .model import Field, Model


def record_of(model: Model, question: Question) -> Row:
    figure = question.figure
    parts = {
        "table": figure.table,
        "measure": figure.measure,
        "aggregate": figure.aggregate,
        "only": figure.only and _shown(figure.only[0]) | {"is": figure.only[1]},
        "joins": figure.joins,
        "breakdowns": [_shown(field) for field in question.breakdowns],
    }
    return {
        "figure": str(figure),
        "first_day": str(question.period.start),
        "last_day": str(question.period.last),
        "report_sql": definition(model, figure, question.period),
        "_parts": json.dumps(parts),
    }


def question_in(record: Row) -> Question:
    """From the record as `get_investigation` shows it."""
    only = (_field(record["only"]), record["only"]["is"]) if "only" in record else None
    joins = tuple(map(tuple, record["joins"])) if "joins" in record else None
    figure = Figure(record["table"], record.get("measure"), record["aggregate"], only, joins)
    period = Period(date.fromisoformat(record["first_day"]), date.fromisoformat(record["last_day"]) + timedelta(1))
    return Question(figure, period, tuple(map(_field, record["breakdowns"])))


def _shown(field: Field) -> Row:
    return {"table": field.table, "column": field.column, "via": list(field.path) or None}


def _field(shown: Row) -> Field:
    return Field(tuple(shown.get("via", ())), shown["table"], shown["column"])
