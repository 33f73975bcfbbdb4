"""A series of tasks that gets harder: drills, then full tasks, then more layers."""

from collections.abc import Sequence

from secondweek._errors import SecondweekError
from secondweek._workplace.task import Task

# Each stage takes an equal share of the pairs: its drill, and at most how many of a task's layers stay on.
_STAGES = (("report", 0), ("decision", 0), (None, 0), (None, 2), (None, 4))


def curriculum(tasks: Sequence[Task]) -> list[Task]:
    """`tasks` are whole pairs, as they are to be at the last stage."""
    if any(task.clean_room for task in tasks):
        raise SecondweekError("The clean room has no curriculum: it has no drills and no layers.")
    pairs = len(tasks) // 2
    series = []
    for place, task in enumerate(tasks):
        drill, most_layers = _STAGES[place // 2 * len(_STAGES) // pairs]
        layers = task.layers[:most_layers]
        series.append(task.replace(drill=drill, layers=layers, watched=task.watched and "adversity" in layers))
    return series
