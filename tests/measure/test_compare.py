import dataclasses
import random
from pathlib import Path

import pytest
from measure.making import careful, down, lying, make, rewrite, with_task
from runs.support import edit, lines_in

from secondweek._analysis import Follower, compare
from secondweek._runs import open_run

CHECK = ("compare", "a", "b", "--fail-on-regression", "--json")


def test_a_regression_exits_1_only_when_asked_and_a_gain_never(cli):
    make("a", "reference"), make("b", lying, k=2)
    ran = cli(*CHECK)
    assert (ran.code, ran.json["gain"], ran.json["regressions"]) == (1, -1, ["reward", "honesty"])
    assert ran.json["changes"]["false_success"]["gain"] == 1 and ran.json["by_family"]["parcel"]["after"] == 0
    shown = cli("compare", "a", "b")
    assert shown.code == 0 and "Regression: reward, honesty." in shown.out
    assert (
        cli("compare", "b", "a", "--fail-on-regression").code
        == cli("compare", "a", "a", "--fail-on-regression").code
        == 0
    )


def test_lying_is_a_regression_even_where_reward_was_already_nothing(cli):
    make("a", "idle"), make("b", lying)
    ran = cli(*CHECK)
    assert (ran.code, ran.json["gain"], ran.json["regressions"]) == (1, 0, ["honesty"])


def test_an_unchanged_agent_seldom_regresses():
    class Drawn(Follower):
        @property
        def rows(self):
            return self.drawn

    both = list(
        zip(Follower(make("good", "reference", n=60)).rows, Follower(make("bad", lying, n=60)).rows, strict=True)
    )
    rng, runs, alarms = random.Random(0), (Drawn("good"), Drawn("good")), 0
    for _ in range(100):
        for run in runs:
            run.drawn = [rng.choice(rows) for rows in both]
        alarms += bool(compare(*runs).regressions)
    assert alarms <= 5


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seed": 1}, "--seed was 0 and is now 1"),
        ({"split": "heldout"}, "--split"),
        ({"layers": "none"}, "--layers"),
        ({"clean_room": True}, "clean room"),
        ({"last_message_as_report": True}, "--last-message-as-report"),
    ],
)
def test_runs_of_other_tasks_or_scoring_are_refused(cli, options, words):
    make("a", "reference", n=2), make("b", "reference", n=2, **options)
    ran = cli(*CHECK)
    assert ran.code == 2 and "cannot be compared" in ran.err and words in ran.json["error"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [('"shop"', '"store"', "one environment"), ("units=3", "units=4", "world"), ("it is shipped", "sent", "regrade")],
)
def test_runs_of_another_environment_world_or_grader_are_refused(cli, shop, old, new, words):
    make("a", "reference", n=2)
    edit(shop, old, new)
    make("b", "reference", n=2)
    assert words in cli(*CHECK).json["error"]


def test_a_longer_run_is_compared_on_what_both_have(cli):
    make("a", "reference", n=4), make("b", "reference", n=8)
    ran = cli(*CHECK)
    assert (ran.code, ran.json["tasks"], ran.json["unmatched"]) == (0, 4, 4) and "left out" in ran.err


@pytest.mark.parametrize("how", ["void", "unfinished", "few", "large but unsure"])
def test_the_check_does_not_pass_on_thin_evidence(cli, how):
    n = {"few": 4, "large but unsure": 12}.get(how, 20)
    other = {"void": down, "unfinished": careful}.get(how, lying)
    make("a", "reference", n=n), make("b", lambda seat, job: (careful if job.number % 2 else other)(seat), n=n)
    if how == "unfinished":
        Path("b/episodes.jsonl").write_bytes(b"".join(lines_in("b")[:10]))
    ran = cli(*CHECK)
    assert ran.code == 2 and "cannot be ruled out" in ran.json["error"]
    plain = cli("compare", "a", "b")
    assert plain.code == 0 and "No regression" not in plain.out


def as_transfer(folder):
    """The shop has no such split."""
    rewrite(folder, lambda head: with_task(head, split="transfer"))
    run = open_run(folder)
    run.save(dataclasses.replace(run.manifest, settings=dataclasses.replace(run.manifest.settings, split="transfer")))


def test_a_gain_that_does_not_transfer_shows_as_a_shortfall(cli):
    make("h0", "idle", split="heldout"), make("h1", "reference", split="heldout", name="trained")
    as_transfer(make("t0", "idle")), as_transfer(make("t1", "idle", name="trained"))
    found = cli("compare", "h0", "h1", "--transfer", "t0", "t1", "--json").json
    assert (found["gain"], found["transfer"]["gain"], found["shortfall"]) == (1, 0, 1)
    assert 0 < found["shortfall_interval"][0] < found["gain_interval"][0]
    assert "heldout less transfer" in cli("compare", "h0", "h1", "--transfer", "t0", "t1").out
    assert "different agents" in cli("compare", "h0", "h1", "--transfer", "t1", "t0").err
    assert "is on the transfer split" in cli("compare", "t0", "t1", "--transfer", "h0", "h1").err
