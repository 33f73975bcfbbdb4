"""What the gate tells someone who is new to it, or in a hurry, is true and leads somewhere."""

import shlex
import shutil
from pathlib import Path

import pytest
from gate.support import MACHINES, SIGNERS, SOUND_GRADER, key, signers

from secondweek._gate import acts

LEDGER = ".secondweek/gate/ledger.sqlite"


def need(ran, step):
    (found,) = (each for each in ran.json["needs"] if each["step"] == step)
    return found


def pasted(found):
    """Its command, less `secondweek gate` and the key."""
    return shlex.split(found["command"].removesuffix(" --key KEY"))[2:]


def test_a_lone_founder_gets_a_review_by_pasting_what_status_says(cli):
    Path("grader.py").write_text(SOUND_GRADER)
    cli("init", by="ada")
    cli("submit", "grader.py:grade", by="ada")
    with Path("gate-signers").open("a") as file:
        file.write(signers("bo"))
    for verb, who in (("policy", "ada"), ("second", "bo"), ("review", "bo")):
        words = pasted(need(cli("status"), "review"))
        assert (words[0], cli(*words, by=who).code) == (verb, 0)
    assert cli("status").json["missing"] == ["preflight", "canary", "promote"]


def test_status_sees_files_that_were_edited_or_put_back(team, cli):
    old, good = team.promoted(1), team.promoted(2)
    assert cli("status").json["missing"] == []
    Path("tasks/task").write_text("edited")
    assert pasted(need(cli("status"), "submit")) == ["submit", "tasks"]
    team.recall(old)
    Path("tasks/task").write_text("tasks 1")
    states = {each["revision"]: each["state"] for each in cli("status").json["revisions"]}
    assert states == {good.digest: "known-good", old.digest: "recalled"}
    shutil.rmtree("tasks")  # as in a checkout of another part of the team's work
    assert cli("status").json["missing"] == []


def test_an_old_copy_of_the_ledger_does_not_undo_a_recall(team, cli):
    good = team.promoted()
    shutil.copy(LEDGER, "old.sqlite")
    assert cli("recall", good.digest, by="bo").code == 0
    shutil.copy(LEDGER, "new.sqlite")
    ran = cli("ask", good.digest, "--model", "small", "--ledger", "old.sqlite")
    assert (ran.code, ran.json["missing"]) == (1, ["ledger"])
    assert [cli("verify", "--ledger", each).code for each in ("old.sqlite", "new.sqlite")] == [1, 0]


def test_neither_another_ledger_nor_work_on_a_copy_discredits_the_projects_own(team, cli):
    good = team.promoted()
    assert cli("status").code == 0
    shutil.copy(LEDGER, "trial.sqlite")
    assert cli("recall", good.digest, "--ledger", "trial.sqlite", by="bo").code == 0
    assert cli("ask", good.digest, "--model", "small").code == 0
    assert cli("init", "--ledger", "other.sqlite", by="bo").code == 0


@pytest.mark.parametrize(
    ("source", "name", "code"),
    [(SOUND_GRADER, "grde", 2), (SOUND_GRADER, "grad", 2), (SOUND_GRADER, "grade", 0), ("from math import *", "e", 0)],
)
def test_a_name_that_the_file_cannot_have_is_not_submitted(team, cli, source, name, code):
    Path("grader.py").write_text(source)
    assert cli("submit", f"grader.py:{name}", by="ada").code == code
    assert team.ledger.environments() == ([] if code else [f"grader.py:{name}"])


@pytest.mark.full
def test_a_grader_with_no_examples_is_sent_back_to_submit(team, cli):
    Path("grader.py").write_text(SOUND_GRADER)
    cli("submit", "grader.py:grade", by="ada")
    assert "--examples goes to `secondweek gate submit`" in cli("preflight", "grader.py:grade", by="ada").json["error"]


def test_a_name_that_is_not_used_is_pointed_out(team, cli):
    team.submit()
    ran = cli("submit", "tasks", "--name", "other", by="ada")
    assert ran.json["environment"] == "tasks" and "other was not used" in ran.err


def test_a_thaw_that_leaves_it_frozen_is_a_no(team, cli):
    team.promoted()
    acts.freeze(team.book, key("cy"), team.dossier(), "Looking.")
    answers = [cli("thaw", "tasks", by=who) for who in ("ada", "laptop", "bo")]
    assert [(each.code, each.json["frozen"]) for each in answers] == [(1, True), (1, True), (0, False)]


def test_a_refused_model_is_told_what_is_covered(team, cli):
    good = team.promoted()
    assert need(cli("ask", "tasks", "--model", "Small"), "canary")["why"].endswith("It covers small.")
    assert "of small on" in cli("status", "tasks", plain=True).out
    assert pasted(need(cli("ask", "tasks"), "model")) == ["ask", good.digest[:12], "--model", "MODEL"]
    ran = cli("record", "run", "tasks", "--model", "small", "--tools", "web", by="ci")
    assert cli(*pasted(need(ran, "ungated"))).json["missing"] == ["canary"]


def test_a_proxy_that_speaks_for_nobody_says_which_setting_is_empty(team, cli):
    team.adopt(MACHINES + "[proxy]\npromotes = true\n", SIGNERS)
    revision = team.submit()
    team.review(revision)
    team.checked(revision)
    team.watched(revision, model="proxy")
    assert "proxy.covers" in cli("promote", "tasks", by="bo", plain=True).out
    assert "proxy.covers" in cli("status", "tasks", plain=True).out


def test_the_canary_and_the_debt_say_what_they_take(team, cli):
    team.adopt(MACHINES + "[canary]\nfewest_episodes = 300\ncompared = 7\n")
    team.record("run", team.submit(), hours=25)
    ran = cli("status")
    assert "300 episodes of training, and 7 before and after" in need(ran, "canary")["why"]
    assert "raise debt.ungated_hours" in need(ran, "debt")["why"]


@pytest.mark.parametrize(
    "options", [("--before", "a", "--after", "link"), ("--before", "slice"), ("--episodes", "slice")]
)
def test_episodes_are_neither_counted_twice_nor_compared_with_themselves(team, cli, options):
    revision = team.submit()
    for name in ("slice", "a"):
        Path(name).write_text('{"task": "one", "reward": 1}\n')
    Path("link").symlink_to("a")
    ran = cli("canary", "tasks", "--model", "small", "--episodes", "slice", *options, by="ci")
    assert ran.code == 2 and "given twice" in ran.json["error"]
    assert not team.dossier().revisions[revision.digest].canaries
