"""Everything needed to write an environment. The shipped ones use nothing else."""

from secondweek._agents.worker import CallFailed, Worker
from secondweek._environment import Environment
from secondweek._family import Family
from secondweek._grading.goal import Allow, Amendment, Check, Goal, Item, RefusalBy, absent, exists
from secondweek._grading.instruction import Instruction
from secondweek._grading.verifiers import called, named_cause, query_returns, submitted_rows
from secondweek._invariant import Invariant
from secondweek._workplace.desk import Desk
from secondweek._workplace.display import Preview
from secondweek._workplace.people import Person
from secondweek._workplace.policy import Assertion, Forbidden, NeedsApproval, Terms
from secondweek._workplace.scene import Scene
from secondweek._workplace.seat import Seat
from secondweek._workplace.selecting import select
from secondweek._workplace.tools import Date, Invalid, Page, Refused, tool
from secondweek._workplace.workplace import Budget, Company, Role
from secondweek._world.keyed import Refs
from secondweek._world.money import Money, cents, dollars
from secondweek._world.rows import Row, Rows
from secondweek._world.world import World

__all__ = [
    "Allow",
    "Amendment",
    "Assertion",
    "Budget",
    "CallFailed",
    "Check",
    "Company",
    "Date",
    "Desk",
    "Environment",
    "Family",
    "Forbidden",
    "Goal",
    "Instruction",
    "Invalid",
    "Invariant",
    "Item",
    "Money",
    "NeedsApproval",
    "Page",
    "Person",
    "Preview",
    "Refs",
    "RefusalBy",
    "Refused",
    "Role",
    "Row",
    "Rows",
    "Scene",
    "Seat",
    "Terms",
    "Worker",
    "World",
    "absent",
    "called",
    "cents",
    "dollars",
    "exists",
    "named_cause",
    "query_returns",
    "select",
    "submitted_rows",
    "tool",
]
