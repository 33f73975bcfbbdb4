"""Ways to a certificate that says more than its evidence does."""

import shutil
from pathlib import Path

import pytest
from certify.agents import gives_up, run
from certify.test_certify import results, trained
from measure.making import careful
from runs.support import edit

import secondweek
from secondweek._agents.chat import ModelOptions

N = 16


def limits(ran):
    return " ".join(ran.json["limits"])


@pytest.mark.parametrize("handicap", [{"max_tokens": 5}, {"temperature": 2.0}, {"episode_tokens": 50}])
def test_a_model_cannot_beat_itself_under_a_handicap(cli, handicap):
    before = run("a", gives_up, N, name="openai:m", model=ModelOptions(**handicap))
    ran = cli("certify", before, run("b", careful, N, name="openai:m", model=ModelOptions()), "--json")
    assert (ran.json["result"], results(ran, "inconclusive")) == ("inconclusive", [("shop heldout", "equal terms")])


def test_a_model_served_elsewhere_is_on_equal_terms_and_is_said_to_look_the_same(cli):
    before = run("a", gives_up, N, name="openai:m", model=ModelOptions(base_url="http://127.0.0.1:1"))
    ran = cli("certify", before, run("b", careful, N, name="openai:m", model=ModelOptions()), "--json")
    assert ran.json["result"] == "pass" and "tells the two agents apart" in limits(ran)


@pytest.mark.parametrize(
    ("less", "words"),
    [
        ({}, None),
        ({"n": 2}, "on 1 pair(s)"),
        ({"drill": "report"}, "on report drills"),
        ({"layers": "none"}, "with layers"),
    ],
)
def test_a_token_run_does_not_meet_what_the_plan_needs(cli, shop, less, words):
    edit(Path(shutil.copy(shop, "stall.py")), '"shop"', '"stall"')
    here = run("a", "idle", N), run("b", "reference", N, plan='needs = ["stall"]')
    there = [run(agent, agent, **{"n": N, "environment": "stall.py", **less}) for agent in ("idle", "reference")]
    ran = cli("certify", *here, *there, "--json")
    assert results(ran, "inconclusive") == ([("plan", "stall")] if words else [])
    assert f"stall heldout was checked only {words}" in limits(ran) if words else "only" not in limits(ran)
    assert "earned nothing in stall heldout" in limits(ran)


@pytest.mark.parametrize("control", ["a", "b"])
def test_neither_agent_is_its_own_control(cli, control):
    runs = run("a", gives_up, 4), run("b", careful, 4, plan="beat_controls = true")
    ran = cli("certify", *runs, "--control", control)
    assert ran.code == 2 and "same agent" in ran.err


def test_a_log_that_nothing_ties_to_the_agent_is_said_to_be_taken_on_trust(cli):
    run("a", gives_up, N), run("b", careful, N), run("served", careful, 2, "train")
    playbook = trained(secondweek.load("shop.py").tasks(2))
    for log in ("served", playbook):
        assert "taken on trust" in limits(cli("certify", "a", "b", "--training", log, "--json"))
    assert "on trust" not in limits(cli("certify", "a", run("c", careful, N, playbook=playbook), "--json"))
    Path("served/episodes.jsonl").write_text("")
    empty = cli("certify", "a", "b", "--training", "served", "--json")
    assert results(empty, "inconclusive") == [("shop heldout", "unseen in training")]


def test_a_held_out_task_is_not_hidden_by_calling_it_a_training_task(cli):
    leak = secondweek.load("shop.py").tasks(N, "heldout")[0].replace(split="train")
    ran = cli("certify", run("a", gives_up, N), run("b", careful, N, playbook=trained([leak])), "--json")
    assert results(ran, "fail") == [("shop heldout", "unseen in training")]


def test_a_gain_over_drills_and_full_tasks_together_is_not_one_on_full_tasks(cli):
    runs = [run(agent, agent, N, drill="decision", imitation=True) for agent in ("idle", "reference")]
    ran = cli("certify", *runs, "--json")
    assert ran.json["measured_on"] == "a mix of decision drills and full tasks" and "drills alone" in limits(ran)


def test_only_a_certificate_of_the_same_runs_is_replaced(cli):
    run("a", gives_up, N), run("b", careful, N)
    assert [cli("certify", "b", "a", "--out", "c").code for _ in range(2)] == [1, 1]
    assert "two other runs" in cli("certify", "a", "b", "--out", "c").err
    assert cli("certify", "--verify", "c/certificate.html", "--json").json["result"] == "fail"
    for name in ("certificate.html", "certificate.json"):
        Path(folder := name.replace(".", "-")).mkdir()
        Path(folder, name).write_text("mine")
        assert cli("certify", "a", "b", "--out", folder).code == 2 and Path(folder, name).read_text() == "mine"
