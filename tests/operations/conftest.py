import re

import pytest

import secondweek
from secondweek._envs.operations import environment
from secondweek._grading.history import History


class Operations:
    """Finds tasks, plays calls on them, and reads the verdict."""

    env = environment

    def tasks(self, family, case, layers=(), n=40):
        kept = next(each for each in self.env.families if each.name == family).transfer_only
        found = self.env.tasks(n, "transfer" if kept else "train", layers, families=[family])
        return [task for task in found if task.case == case]

    def task(self, family, case, layers=(), where=lambda record: True):
        """The first task with one job (or batch) whose reference record passes `where`."""
        for task in self.tasks(family, case, layers):
            record = self.solved(task)
            request = record.messages[-1]["content"].split("\n")[2]
            if len(set(re.findall(r"(?:TKT|STF|REQ|INC)-\d+", request))) == 1 and where(record):
                return task
        raise LookupError(f"No such {family} task.")

    def solved(self, task, agent="reference"):
        return secondweek.rollout(self.env, task, agent)

    def calls(self, task, agent="reference"):
        return [(step.tool, step.arguments) for step in self.solved(task, agent).steps]

    def play(self, task, calls):
        with self.env.start(task) as episode:
            for tool, arguments in calls:
                episode.call(tool, arguments)
        return episode.record

    def faults(self, record):
        """The verdict's codes, and the names of the checks that it cites."""
        reasons = self.env.grade(record).reasons
        return {reason.code for reason in reasons} | {reason.check for reason in reasons if reason.check}

    def world(self, task):
        return self.env._situation(task).scene.world

    def second_opinion(self, record):
        history = History(self.env._situation(record.task).scene, record)
        return {never.__name__ for never in self.env.invariant.never if never(history.start, history.end, record.steps)}


@pytest.fixture(scope="session")
def ops():
    return Operations()
