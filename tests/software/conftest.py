import pytest

import secondweek
from secondweek._envs.software import environment


@pytest.fixture(scope="session")
def env():
    return environment


@pytest.fixture
def task(env):
    def make(family, case="act", seed=0, layers="none"):
        split = "transfer" if family in ("incident", "key_rotation") else "train"
        return env.tasks(2, split, layers, seed, families=[family])[case == "hold"]

    return make


@pytest.fixture
def replayed(env):
    """The verdict on the reference's calls, after `edit` has had its way with them."""

    def play(task, edit=lambda calls: calls, taken_from=None):
        steps = secondweek.rollout(env, taken_from or task, "reference").steps
        with env.start(task) as episode:
            for tool, arguments in edit([(step.tool, dict(step.arguments)) for step in steps]):
                episode.call(tool, arguments)
        assert not episode.record.flags
        return env.grade(episode.record)

    return play
