"""Seats an agent at the real data, with the tools and the runbook that it was trained with."""

import json
from datetime import date, timedelta

from secondweek._agents.rollout import rollout
from secondweek._envs.warehouse import office, verifier
from secondweek._envs.warehouse.causes import UNSETTLED, Citation, Conclusion
from secondweek._envs.warehouse.citing import number_in, places_of
from secondweek._envs.warehouse.figures import Period
from secondweek._envs.warehouse.investigator import Question
from secondweek._envs.warehouse.model import Model
from secondweek._envs.warehouse.records import record_of
from secondweek._envs.warehouse.tools import make_tools
from secondweek._errors import SecondweekError
from secondweek._warehouse.agents_copy import AgentsCopy
from secondweek._warehouse.live import Live
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.seat import Agent
from secondweek.authoring import Environment, Family, Goal, Item, Row, Scene


def consult(agent: Agent, model: Model, question: Question, warehouse: AgentsCopy, live: Live) -> Conclusion:
    """Nobody knows the true cause, so nothing is graded. Only the figures can be checked."""

    def lay_out(scene: Scene) -> Goal:
        requester, record = scene.person(office.REQUESTER), record_of(model, question)
        ref = scene.add("investigations", "INV", "it", asked_by=requester.name, _data="", **record)["ref"]
        scene.request(requester, f"Could you take {ref}? I need to know what is behind the {question.figure}.")
        return Goal([Item(ref, done=verifier.A_CAUSE_IS_FILED, evidence=[[ref]])])

    people = ("Reporting", "Data Engineering", "Analytics", "Assistant")
    env = Environment(
        model.name,
        schema=office.SCHEMA,
        company=office.company("the company", question.period.stop + timedelta(1), people),
        role=office.ROLE,
        tools=make_tools(model, lambda _: warehouse),
        families=[Family("real", lay_out, reference=agent, alternative=agent)],
        belongs_to=office.BELONGS_TO,
        paperwork=office.PAPERWORK,
        budget=office.BUDGET,
    )
    record = rollout(env, env.tasks(1, layers="none")[0], agent)
    if record.stop in (Stop.VOID, Stop.AGENT_ERROR):
        raise SecondweekError(f"The agent could not work: {record.stop_detail}")
    return _conclusion(record, question, live)


def _conclusion(record: Record, question: Question, live: Live) -> Conclusion:
    rows: dict[str, Row] = {c.ref: c.after for step in record.steps for c in step.paperwork if c.after}
    filed = next((row for row in rows.values() if row.get("status") == "standing"), None)
    if filed is None:
        return Conclusion(UNSETTLED, question.figure.table, "The agent filed no conclusion.", ())
    figures, kept = [], {}
    for label, value, ref in json.loads(filed["_figures"]):
        query = rows.get(ref, {})
        place = next(places_of(value, query), None) if "sql" in query else None
        if place is None:
            why = "The agent's conclusion is withheld: it cited a figure that none of its queries returned."
            return Conclusion(UNSETTLED, question.figure.table, why, ())
        if ref not in kept:
            result = json.loads(query["_result"])
            kept[ref] = live.keep_agents(query["sql"], result["columns"], result["rows"])
        figures.append(Citation(label, number_in(place[0][place[1]]) or 0, kept[ref].ref))
    if filed["cause"] == UNSETTLED:
        return Conclusion(UNSETTLED, question.figure.table, "The agent left the question open.", tuple(figures))
    why = "This is the agent's conclusion. Its figures were checked against its queries; its labels and cause were not."
    days = filed["day"] and Period.covering([date.fromisoformat(filed["day"])])
    return Conclusion(filed["cause"], filed["table"], why, tuple(figures), filed["column"], filed["segment"], days)
