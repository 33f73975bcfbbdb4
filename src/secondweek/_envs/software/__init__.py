"""A software team's work: code, review, releases and incidents, on services that really run."""

from pathlib import Path

from secondweek import sandbox
from secondweek.authoring import Environment

from .companies import kerbside, marlowe
from .families import FAMILIES
from .invariant import INVARIANT
from .policies import ASSERTIONS, ROLE, RULES
from .tools import TOOLS

environment = Environment(
    "software",
    description="Bugs, CI, releases and incidents in real git repositories, whose code runs in a sandbox.",
    schema=Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"),
    company=marlowe(),
    transfer_company=kerbside(),
    role=ROLE,
    tools=TOOLS,
    rules=RULES,
    families=FAMILIES,
    assertions=ASSERTIONS,
    invariant=INVARIANT,
    ready=sandbox.require,
    belongs_to={
        "changes": ("ticket",),
        "commits": ("change",),
        "releases": ("change",),
        "builds": ("release",),
        "deployments": ("release", "_rolled_back"),
        "silences": ("alert",),
        "clients": ("_tied_to",),
    },
    paperwork=("tickets", "drafts", "runs", "changes", "ci_runs", "probes", "logs", "readings", "alerts"),
)
