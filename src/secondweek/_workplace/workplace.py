"""The fixed parts of an environment: companies, the agent's role, tools, rules and budgets."""

import json
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from secondweek._errors import AuthoringError
from secondweek._workplace.people import Person
from secondweek._workplace.policy import Assertion, NeedsApproval, Rule
from secondweek._workplace.tools import Tool
from secondweek._world.base import Base
from secondweek._world.rows import Row

AGENT = "you"

_OFFICE_SCHEMA = """
CREATE TABLE people (ref TEXT PRIMARY KEY, name TEXT NOT NULL, title TEXT NOT NULL, status TEXT);
CREATE TABLE documents (ref TEXT PRIMARY KEY, title TEXT NOT NULL, about TEXT, body TEXT NOT NULL);
CREATE INDEX documents_about ON documents (about, title);
CREATE TABLE messages (
  ref TEXT PRIMARY KEY, sent_at TEXT NOT NULL, sender TEXT NOT NULL, recipient TEXT NOT NULL,
  subject TEXT NOT NULL, about TEXT, body TEXT NOT NULL);
CREATE INDEX messages_about ON messages (about, sent_at);
CREATE INDEX messages_sent ON messages (sent_at);
CREATE TABLE notes (
  ref TEXT PRIMARY KEY, about TEXT NOT NULL, written_at TEXT NOT NULL, author TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX notes_about ON notes (about);
CREATE TABLE approvals (
  ref TEXT PRIMARY KEY, approver TEXT NOT NULL, action TEXT NOT NULL, about TEXT NOT NULL,
  amount_cents INTEGER, evidence TEXT, status TEXT NOT NULL, comment TEXT, _terms TEXT);
CREATE INDEX approvals_about ON approvals (about);
"""
OFFICE_TABLES = frozenset({"people", "documents", "messages", "notes", "approvals"})


@dataclass(frozen=True, slots=True)
class Budget:
    calls: int = 120
    argument_chars: int = 20_000
    result_chars: int = 8_000
    total_chars: int = 400_000
    questions_per_person: int = 10


@dataclass(frozen=True, slots=True)
class Role:
    """The agent's job. `denied` tools are offered, and the system refuses them."""

    title: str
    briefing: str = ""
    denied: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Company:
    """`rows` returns the starting rows by table, `documents` and `messages` among them. It runs once."""

    name: str
    today: date
    people: Sequence[Person]
    rows: Callable[[], Mapping[str, Iterable[Row]]]


@dataclass(frozen=True, eq=False)
class Workplace:
    schema: str
    tools: Mapping[str, Tool]
    role: Role
    rules: Sequence[Rule]
    belongs_to: Mapping[str, Sequence[str]]
    paperwork: frozenset[str]
    budget: Budget
    assertions: Sequence[Assertion]
    _bases: dict[Company, Base] = field(default_factory=dict, init=False, repr=False)
    _building: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def __post_init__(self) -> None:
        for name in (*(rule.tool for rule in self.rules), *self.role.denied):
            if name not in self.tools:
                raise AuthoringError(f"A rule or the role names the tool {name!r}, which is not in `tools`.")
        for name, rule in self.approval_rules.items():
            if self.tools[name].subject is None:
                raise AuthoringError(f"Rule {rule.name!r} needs {name} to say @tool(writes='its_argument').")
        if len(self.approval_rules) < sum(isinstance(rule, NeedsApproval) for rule in self.rules):
            raise AuthoringError("Two NeedsApproval rules name one tool. Merge them.")

    @cached_property
    def approval_rules(self) -> dict[str, NeedsApproval]:
        return {rule.tool: rule for rule in self.rules if isinstance(rule, NeedsApproval)}

    @cached_property
    def tools_json(self) -> str:
        return json.dumps([tool.schema for name, tool in self.tools.items() if name != "say"])

    def base(self, company: Company) -> Base:
        with self._building:
            if company not in self._bases:
                people = [{"ref": p.ref, "name": p.name, "title": p.title} for p in company.people]
                base = Base(_OFFICE_SCHEMA + self.schema, {"people": people, **company.rows()})
                self._check_tables(base)
                self._bases[company] = base
            return self._bases[company]

    def _check_tables(self, base: Base) -> None:
        for table in sorted(self.paperwork.union(self.belongs_to).difference(base.columns)):
            raise AuthoringError(f"`paperwork` or `belongs_to` names {table!r}, which is not in the schema.")
        for table, columns in self.belongs_to.items():
            for column in set(columns).difference(base.columns[table]):
                raise AuthoringError(f"`belongs_to` names {table}.{column}, which is not in the schema.")
