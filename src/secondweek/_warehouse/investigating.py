"""Investigates the real data: one question, or a survey of the warehouse."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from secondweek._envs.warehouse.causes import FAULTS, Answer, Conclusion
from secondweek._envs.warehouse.figures import EPOCH, Figure, Period, quoted
from secondweek._envs.warehouse.investigator import Probe, Question, Session, explain
from secondweek._envs.warehouse.model import Field, Model, Table
from secondweek._errors import SecondweekError
from secondweek._warehouse import model_file, questions, survey
from secondweek._warehouse.agents import consult
from secondweek._warehouse.agents_copy import AgentsCopy
from secondweek._warehouse.charts import Chart, charts_for, overview
from secondweek._warehouse.inference import infer
from secondweek._warehouse.live import AN_AGENTS, Live
from secondweek._warehouse.questions import Asked
from secondweek._warehouse.sources import Source, opened
from secondweek._warehouse.sources.catalogue import Catalogue
from secondweek._workplace.seat import Agent
from secondweek.authoring import Invalid

_MEASURES_IF_LARGE = 2


@dataclass(frozen=True)
class Finding:
    figure: Figure
    period: Period
    conclusion: Conclusion
    charts: list[Chart]


@dataclass
class Investigation:
    """`examined` has a chart of each table's main figure. `passed_over` says why a dated table was not examined."""

    source: Source
    findings: list[Finding] = field(default_factory=list)
    examined: dict[str, Chart] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    queries: dict[str, Answer] = field(default_factory=dict)


def located(source: Source, env: Path | None) -> tuple[Source, Path | None]:
    """A built folder stands for the source that it was built from, and for its model."""
    if not source.is_url and model_file.is_built(folder := Path(source.location)):
        stored = model_file.read_source(folder)
        given = (source.dialect or stored.get("dialect"), source.dates or stored.get("dates"))
        return Source(stored["location"], *given, source.only or tuple(stored.get("only", ()))), env or folder
    return source, env


def investigate(
    source: Source,
    asked: Asked,
    env: Path | None = None,
    agent: Agent | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Investigation:
    source, env = located(source, env)
    corrected = model_file.read_model(env) if env else None
    with opened(source) as catalogue:
        model = _as_it_is_now(corrected, catalogue) if corrected else infer(catalogue, "warehouse")[0]
        live = Live(catalogue)
        result = Investigation(source, unreadable=catalogue.unreadable, notes=catalogue.notes, queries=live.answers)
        session, tables = Session(model, live.ask), questions.tables_for(model, asked)
        agents_copy = AgentsCopy(catalogue, model)
        for done, table in enumerate(tables, 1):
            try:
                found = list(_examine(session, table, asked, result))
            except SecondweekError as problem:
                if asked.table:
                    raise
                result.passed_over[table.name], found = str(problem), []
            for each in found:
                conclusion = each.conclusion
                if agent:
                    conclusion = consult(agent, model, each.probe.question, agents_copy, live)
                charts = charts_for(each.probe, conclusion)
                result.findings.append(Finding(each.probe.figure, each.period, conclusion, charts))
            progress(done, len(tables))
    if not result.examined:
        why = [f"{name}: {why}" for name, why in (result.unreadable | result.passed_over).items()] + result.notes
        raise SecondweekError(f"There is nothing to investigate. {' '.join(why[:4]) or 'No table has a date.'}")
    result.findings.sort(key=lambda each: (each.conclusion.cause not in FAULTS, -each.conclusion.strength))
    return result


def query(source: Source, sql: str) -> tuple[list[str], list[list[Any]], dict[str, str]]:
    """The columns and rows of one SELECT, and the tables that could not be read."""
    source, env = located(source, None)
    with opened(source) as catalogue:
        if not sql.lstrip().startswith(AN_AGENTS):
            answer = Live(catalogue).ask(sql)
            return answer.columns, answer.rows, catalogue.unreadable
        model = _as_it_is_now(model_file.read_model(env), catalogue) if env else infer(catalogue, "warehouse")[0]
        try:
            result = AgentsCopy(catalogue, model).run(sql)
        except Invalid as problem:
            raise SecondweekError(str(problem)) from None
        return result.columns, result.rows, catalogue.unreadable


def _as_it_is_now(model: Model, catalogue: Catalogue) -> Model:
    """The roles are the model's, and the columns must still be there, with the types that those roles need."""
    for table in model.tables.values():
        if not (declared := catalogue.find(table.name)):
            why = catalogue.unreadable.get(table.name, "Take it out of model.yaml, or build again.")
            raise SecondweekError(f"The model has a table {table.name}, which could not be read from the source. {why}")
        is_empty = not catalogue.db.execute(f"FROM main.{quoted(declared.name)} LIMIT 1").fetchall()
        for name, column in table.columns.items():
            kind = declared.kinds.get(declared.column(name) or "")
            is_used = name in (*table.measures, table.date) and not is_empty
            if kind is None or (is_used and (kind in ("integer", "number")) != (column.kind in ("integer", "number"))):
                raise SecondweekError(f"{table.name}.{name} is gone, or has changed its type. Build again.")
    return model


def _examine(session: Session, table: Table, asked: Asked, result: Investigation) -> Iterator[survey.Found]:
    figures = questions.figures_for(session.model, table, asked)
    rows = session.ask(f"SELECT count(*) AS n FROM {quoted(table.name)}").rows[0][0]
    if not rows:
        raise SecondweekError("It has no rows." if not asked.table else f"{table.name} has no rows.")
    breakdowns = _breakdowns(session, table)
    probe = Probe(session, Question(figures[0], asked.period or Period.covering([EPOCH]), breakdowns))
    if not probe.days.cells:
        raise SecondweekError(f"No row of {table.name} has a date.")
    span = probe.span
    if figures[0].only and not probe.by_day(figures[0].only).cells:
        raise SecondweekError(
            f"No row of {table.name} has {figures[0].only[1]!r} in {figures[0].only[0]}. Check --where."
        )
    if asked.period and (asked.period.stop <= span.start or asked.period.shifted(-1).start >= span.stop):
        raise SecondweekError(f"{table.name} covers {span}, and not {asked.period}.")
    if not asked.table and (rows < survey.FEWEST_ROWS or (span.stop - span.start).days < survey.FEWEST_DAYS):
        raise SecondweekError(f"It has under {survey.FEWEST_ROWS} rows, or under {survey.FEWEST_DAYS} days of them.")
    if asked.period and asked.table:
        conclusion = explain(probe)
        result.examined[table.name] = overview(probe)
        has_nothing_to_go_on = len(probe.history) < 2 and conclusion.cause not in FAULTS
        parts = survey.survey(session, figures[:1], breakdowns, span, asked.period) if has_nothing_to_go_on else []
        yield from parts or [survey.Found(probe, conclusion, asked.period)]
        return
    kept = figures[:_MEASURES_IF_LARGE] if rows > survey.LARGE else figures
    if left := [each for each in table.measures if not asked.measure and each not in {f.measure for f in kept}]:
        result.notes += [f"In {table.name}, name these with --measure to examine them: {', '.join(left)}."] * bool(
            kept[0].measure
        )
    result.examined[table.name] = survey.whole_history(session, kept[0], span)
    yield from survey.survey(session, kept, breakdowns, span, asked.period)


def _breakdowns(session: Session, table: Table) -> tuple[Field, ...]:
    """The plainest first: few values, and those words. One value, or thousands, says nothing."""
    ranks = {}
    for each in session.model.breakdowns(table.name):
        values = f"SELECT DISTINCT CAST({quoted(each.column)} AS TEXT) FROM {quoted(each.table)} LIMIT 501"
        names = [name for (name,) in session.ask(values).rows]
        if 2 <= len(names) <= 500:
            is_cryptic = not all(name is not None and re.search(r"[^\W\d]{2}", name) for name in names)
            ranks[each] = (is_cryptic, len(names), len(each.path))
    return tuple(sorted(list(ranks)[: questions.MOST_BREAKDOWNS], key=ranks.__getitem__))
