import pytest
from chat.stand_in import StandIn

import secondweek


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC"):
        for setting in ("API_KEY", "AUTH_TOKEN", "BASE_URL"):
            monkeypatch.delenv(f"{provider}_{setting}", raising=False)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between retries, noted and not taken."""
    noted = []
    monkeypatch.setattr("secondweek._agents.chat.endpoint.sleep", noted.append)
    return noted


@pytest.fixture
def server():
    stand_in = StandIn()
    yield stand_in
    stand_in.close()


@pytest.fixture(scope="session")
def env():
    return secondweek.load("finance")


@pytest.fixture(scope="session")
def task(env):
    return env.tasks(2, layers="none")[0]


@pytest.fixture
def play(env, task):
    return lambda agent: secondweek.rollout(env, task, agent)
