"""The two companies, and the runbook that states every rule which the verifier holds an agent to."""

from datetime import date
from pathlib import Path

from secondweek.authoring import Budget, Company, Person, Refs, Role, Row

from .data.cells import AWAY, HOME

REQUESTER, ENGINEER, LEAD, ASSISTANT = "Head of Reporting", "Data Engineer", "Analytics Lead", "AI Assistant"
SCHEMA = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
RUNBOOK = Path(__file__).with_name("runbook.md").read_text(encoding="utf-8")
PAPERWORK, BELONGS_TO = ("queries", "conclusions"), {"conclusions": ("investigation",)}
BUDGET = Budget(calls=80, result_chars=16_000)
ROLE = Role(
    "a data analyst",
    "You find out why figures moved, with read-only SQL on the warehouse. The document called "
    "“Runbook: why did a figure move?” says what each cause means, and what a conclusion must hold.",
)


def company(name: str, today: date, names: tuple[str, str, str, str]) -> Company:
    refs = Refs(name)
    titles = (REQUESTER, ENGINEER, LEAD, ASSISTANT)
    people = [Person(refs.new("PER"), person, title) for person, title in zip(names, titles, strict=True)]
    runbook: Row = {"ref": refs.new("DOC"), "title": "Runbook: why did a figure move?", "body": RUNBOOK}
    return Company(name, today, people, lambda: {"documents": [runbook]})


def home() -> Company:
    return company("Tarnwick Trading", HOME.today, ("Odile Marchetti", "Kwabena Strand", "Ines Halloran", "Querybot"))


def away() -> Company:
    return company("Velmoor Supply", AWAY.today, ("Anselm Okoro", "Mirela Vantongeren", "Tobiah Quill", "Insight AI"))
