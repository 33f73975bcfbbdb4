"""Episodes that start part-way, so that a weak model meets the decision with a short context."""

from collections.abc import Callable

from secondweek._drills.curriculum import curriculum
from secondweek._drills.decision import decision_drills
from secondweek._drills.drill import Drill, Source
from secondweek._drills.report import report_drill
from secondweek._family import Situation
from secondweek._workplace.seat import Agent
from secondweek._workplace.task import CASES, Task

__all__ = ["Drill", "curriculum", "cut"]


def cut(task: Task, situation_of: Callable[[Task], Situation], reference: Agent) -> dict[str, Drill]:
    """The drills of a task and its twin, by case. They are cut together, so that their shape gives nothing away."""
    twins = [task.replace(case=case) for case in CASES]
    act, hold = (Source(twin, situation_of(twin), reference) for twin in twins)
    drills = decision_drills(act, hold) if task.drill == "decision" else (report_drill(act), report_drill(hold))
    return dict(zip(CASES, drills, strict=True))
