"""Reinforcement-learning environments whose reward can be trusted.

The public names are those here and in the modules whose names do not start with an underscore.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from secondweek._agents.rollout import rollout
    from secondweek._audit.dispatch import audit
    from secondweek._audit.findings import Audit, Finding
    from secondweek._environment import Environment
    from secondweek._errors import ContextFull, SecondweekError, Unavailable
    from secondweek._grading.verdict import Reason, Verdict
    from secondweek._loading import load
    from secondweek._workplace.episode import Episode
    from secondweek._workplace.record import Record, Result, Step
    from secondweek._workplace.seat import Seat
    from secondweek._workplace.task import Task

__all__ = [
    "Audit",
    "ContextFull",
    "Environment",
    "Episode",
    "Finding",
    "Reason",
    "Record",
    "Result",
    "Seat",
    "SecondweekError",
    "Step",
    "Task",
    "Unavailable",
    "Verdict",
    "audit",
    "load",
    "rollout",
]

# Imported on use, so that `secondweek --help` loads none of the engine.
_HOMES = {
    "Audit": "_audit.findings",
    "Finding": "_audit.findings",
    "audit": "_audit.dispatch",
    "ContextFull": "_errors",
    "Environment": "_environment",
    "Episode": "_workplace.episode",
    "Reason": "_grading.verdict",
    "Record": "_workplace.record",
    "Result": "_workplace.record",
    "Seat": "_workplace.seat",
    "SecondweekError": "_errors",
    "Step": "_workplace.record",
    "Task": "_workplace.task",
    "Unavailable": "_errors",
    "Verdict": "_grading.verdict",
    "load": "_loading",
    "rollout": "_agents.rollout",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'secondweek' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"secondweek.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
