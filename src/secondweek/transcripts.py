"""Opens the regression tasks that `secondweek transcripts to-tasks` makes from logs."""

import os
from pathlib import Path

from secondweek._environment import Environment
from secondweek._transcripts.tasks.environment import LoggedEnvironment

__all__ = ["load_tasks"]


def load_tasks(folder: str | os.PathLike[str]) -> Environment:
    """The folder's tasks whose goals are confirmed, as its files now stand."""
    return LoggedEnvironment.open(Path(folder))
