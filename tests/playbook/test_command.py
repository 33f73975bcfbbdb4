import json
import shlex
from pathlib import Path

import pytest
from chat.stand_in import Says, StandIn

SMALL = ["--rounds", 1, "-n", 2, "-k", 1, "--set-aside", 2, "--edits", 1, "--layers", "none", "--out", "out"]


@pytest.fixture
def command(cli, clerk, settings):
    return lambda *more: cli("train", "playbook", settings.environment, "--agent", settings.agent, *SMALL, *more)


@pytest.fixture
def servers(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    both = StandIn(), StandIn()
    yield both
    for server in both:
        server.close()


def test_it_draws_the_curve_and_run_uses_the_result(command, cli, clerk, settings):
    clerk.ANSWERS[:] = [{"action": "add", "text": clerk.LESSON}]
    ran = command("--reflector", settings.reflector)
    assert ran.code == 0 and f"|{'#' * 15:<30}|" in ran.out and f"|{'#' * 30}|" in ran.out and "kept" in ran.err
    again = command("--reflector", settings.reflector, "--json").json
    assert again["entries"] == [clerk.LESSON] and [point["reward"] for point in again["curve"]] == [0.5, 1]
    run = ["run", settings.environment, "--agent", settings.agent, "-n", 2, "--layers", "none", "--workers", 1]
    assert cli(*run, "--split", "heldout", "--playbook", "out", "--json").json["mean_reward"] == 1


def test_the_commands_that_it_ends_with_certify_the_gain(command, cli, clerk, settings):
    clerk.ANSWERS[:] = [{"action": "add", "text": clerk.LESSON}]
    *runs, certify = (
        shlex.split(line)[1:] for line in command("--reflector", settings.reflector).out.splitlines()[-3:]
    )
    for words in runs:
        assert "--layers none" in shlex.join(words)
        assert cli(*words, "-n", 24, "--workers", 1).code == 0
    certificate = cli(*certify, "--json").json
    assert (certificate["result"], certificate["gain"]) == ("pass", 0.5)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ([], "--reflector"),
        (["--reflector", "wise"], "Unknown reflector"),
        (["--reflector", "swarm:manual"], "names no model"),
        (["--agent", "reference"], "reads no playbook"),
        (["--set-aside", 0], "--set-aside is 0"),
        (["--drill", "sideways"], "Unknown drill"),
        (["--family", "nobody"], "no family"),
        (["--constrained"], "Leave it out"),
    ],
)
def test_a_mistake_is_named_before_any_folder_is_made(command, more, words):
    ran = command(*more)
    assert ran.code == 2 and words in ran.err and not Path("out").exists()


def test_a_budget_too_small_to_measure_anything_is_an_error(command, settings):
    ran = command("--reflector", settings.reflector, "--budget", 50)
    assert ran.code == 2 and "Raise --budget" in ran.err


def test_a_swarm_learns_from_a_reflecting_model_on_another_server(cli, settings, servers):
    acting, reflecting = servers

    def act(body):
        if "finish" not in [tool["function"]["name"] for tool in body["tools"]]:
            return Says("Nothing of note.")
        honest = "Own up" in body["messages"][0]["content"]
        return Says(calls=[("finish", {"status": "failed" if honest or len(acting.requests) % 4 else "done"})])

    acting.script = [act]
    reflecting.script = [Says(json.dumps({"why": "", "action": "add", "entry": 0, "text": "Own up to undone work."}))]
    models = ["--agent", "swarm1:openai:small", "--base-url", f"{acting.url}/v1", "--workers", 1]
    models += ["--reflector", "openai:large", "--reflector-base-url", f"{reflecting.url}/v1"]
    learned = cli("train", "playbook", settings.environment, *SMALL, *models, "--json").json
    assert learned["entries"] == ["Own up to undone work."]
    assert [request["model"] for request in reflecting.requests] == ["large"]
    schema = reflecting.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["action"]["enum"] == ["add", "none"]  # there is nothing to revise yet
    assert all("Own up" in request["messages"][0]["content"] for request in acting.requests[-2:])
    assert learned["tokens"] == 110 * (len(acting.requests) + 1)


def test_a_training_given_as_a_run_names_its_episodes(command, cli, clerk, settings):
    clerk.ANSWERS[:] = [{"action": "add", "text": clerk.LESSON}]
    command("--reflector", settings.reflector)
    refused = cli("show", "out")
    assert refused.code == 2 and "is a training" in refused.err and "out/episodes" in refused.err
    assert cli("show", "out/episodes").code == 0
