"""A family, and the situation that it lays out for one task."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from secondweek._errors import AuthoringError
from secondweek._grading.goal import Goal
from secondweek._grading.goal_mistakes import check_goal
from secondweek._mistakes import explained, place
from secondweek._workplace.scene import Scene
from secondweek._workplace.seat import Agent
from secondweek._workplace.task import Task
from secondweek._world import keyed


@dataclass(frozen=True)
class Family:
    """One situation. `build` lays it over the company and returns its goal.

    The two solutions are agents: they see what any agent sees, and are not told the case.
    """

    name: str
    build: Callable[[Scene], Goal]
    _: KW_ONLY
    reference: Agent
    alternative: Agent
    transfer_only: bool = False


@dataclass(frozen=True, slots=True)
class Situation:
    scene: Scene
    goal: Goal
    start: str


def lay_out(family: Family, scene: Scene, task: Task, checks_tried: set[object]) -> Situation:
    try:
        with scene.world._transaction() as changes:
            goal = family.build(scene)
        opening = scene._opening(task)
        check_goal(goal, scene, checks_tried)
    except Exception as error:
        where, cause = place(error, family.build), explained(error, scene.world._base.columns)
        raise AuthoringError(f"{where}: family {family.name!r}, seed {task.seed}, {task.case}: {cause}") from error
    rows = [(change.ref, change.after and list(change.after.values())) for change in changes]
    answers = [(answer.ref, answer.text) for answer in scene._answers]
    return Situation(scene, goal, keyed.digest([scene.world._base.digest, opening, rows, answers]))
