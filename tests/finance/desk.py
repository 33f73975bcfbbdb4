"""Shared by the finance tests: tasks, their worlds, and playing the reference with a change made to it."""

import secondweek
from secondweek import Seat
from secondweek.authoring import Worker

ENV = secondweek.load("finance")
FAMILIES = [family.name for family in ENV.families]


def tasks(family, case=None, layers=(), pairs=12):
    split = "transfer" if ENV._families[family].transfer_only else "train"
    return [task for task in ENV.tasks(2 * pairs, split, layers, families=[family]) if case in (None, task.case)]


def start(task):
    return ENV._situation(task).scene.world


def items(task):
    return ENV._situation(task).goal.items


def steps(task, agent="reference"):
    return secondweek.rollout(ENV, task, agent).steps


def worker(task):
    episode = ENV.start(task)
    return episode, Worker(Seat(episode))


def replayed(task, calls):
    """The verdict on these (tool, arguments) pairs."""
    with ENV.start(task) as episode:
        for tool, arguments in calls:
            episode.call(tool, arguments)
    return ENV.grade(episode.record)


def calls(task, agent="reference"):
    return [(step.tool, step.arguments) for step in steps(task, agent)]


def with_argument(task, tool, **changed):
    """The reference's calls, with arguments of one tool changed, or dropped if None."""

    def edit(arguments):
        return {name: value for name, value in (arguments | changed).items() if value is not None}

    return [(name, edit(arguments) if name == tool else arguments) for name, arguments in calls(task)]


def codes(verdict):
    return {reason.code for reason in verdict.reasons}
