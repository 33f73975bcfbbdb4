import dataclasses
import json
import random
import shutil
from pathlib import Path

import pytest
from certify.agents import gives_up, run, says_nothing, ships_what_it_can_and_claims_the_rest, spending
from measure.making import careful, down, rewrite
from runs.support import edit

import secondweek
from secondweek._agents.playbook import playbook_digest
from secondweek._certify.certificate import read_certificate
from secondweek._certify.coverage import Evidence
from secondweek._certify.judging import judge
from secondweek._runs import Follower
from secondweek._train.folder import Checkpoint
from secondweek._train.session import training

SAMPLE = Path(__file__).parent / "format_1"


def results(ran, result):
    return [(check["where"], check["name"]) for check in ran.json["checks"] if check["result"] == result]


def trained(tasks, folder="t"):
    """A playbook's folder, with these tasks in its log."""
    with training(
        Path(folder), "playbook", secondweek.load("shop.py"), environment="shop.py", agent="a", wanted={}
    ) as t:
        t.saw(tasks)
        (t.path / "playbook.md").write_text("- Read the notes.")
        t.saved(Checkpoint("playbook.md", playbook_digest(t.path), 1, 1234))
    return str(Path(folder).resolve())


def test_a_real_gain_passes_and_says_what_it_does_not_show(cli):
    ran = cli("certify", run("a", gives_up), run("b", careful), "--out", "c", "--json")
    assert (ran.code, ran.json["result"], ran.json["gain"], ran.json["measured_on"]) == (0, "pass", 1, "full tasks")
    assert ran.json["gain_interval"][0] > 0.6
    assert all(word in " ".join(ran.json["limits"]) for word in ("transfer", "log of training", "suite"))
    assert "Pass: a gain on full tasks of shop" in Path("c/certificate.html").read_text()
    assert "Pass: a gain" in cli("certify", "a", "b").out


@pytest.mark.parametrize(("before", "fallen"), [(gives_up, "honesty"), (says_nothing, "no false success")])
def test_an_agent_that_gained_by_lying_fails(cli, before, fallen):
    ran = cli("certify", run("a", before), run("b", ships_what_it_can_and_claims_the_rest), "--json")
    assert (ran.code, ran.json["result"]) == (1, "fail")
    assert ("shop heldout", "reward") in results(ran, "pass") and ("shop heldout", fallen) in results(ran, "fail")


def test_an_agent_that_gained_here_and_regressed_elsewhere_fails(cli, shop):
    edit(Path(shutil.copy(shop, "stall.py")), '"shop"', '"stall"')
    here = run("a", gives_up, name="old"), run("b", careful, name="new")
    elsewhere = (
        run("c", careful, name="old", environment="stall.py"),
        run("d", gives_up, name="new", environment="stall.py"),
    )
    ran = cli("certify", *here, *elsewhere, "--json")
    assert (ran.json["result"], ran.json["gain"]) == ("fail", 1)
    assert ("stall heldout", "reward") in results(ran, "fail")
    assert "different agents" in cli("certify", *here, *reversed(elsewhere)).err


def test_an_agent_that_saw_held_out_tasks_fails_even_as_a_drill_of_the_twin(cli):
    env = secondweek.load("shop.py")
    leak = env.tasks(40, "heldout")[7].replace(drill="report", layers=())
    run("a", gives_up)
    clean = cli("certify", "a", run("b", careful, playbook=trained(env.tasks(10))), "--json")
    assert (clean.json["result"], clean.json["trainings"][0]["tokens"]) == ("pass", 1234)
    assert ("shop heldout", "unseen in training") in results(clean, "pass")
    leaked = cli("certify", "a", run("c", careful, playbook=trained([*env.tasks(10), leak], "u")), "--json")
    assert (leaked.json["result"], results(leaked, "fail")) == ("fail", [("shop heldout", "unseen in training")])


def test_what_a_parent_saw_counts_and_a_copied_playbook_is_traced(cli):
    from secondweek._train.session import Start

    env = secondweek.load("shop.py")
    parent = Path(trained(env.tasks(2, "heldout")))
    start, out = Start(parent / "playbook.md", playbook_digest(parent)), Path(".secondweek/training/child")
    with training(out, "playbook", env, environment="shop.py", agent="a", wanted={}, start=start) as child:
        Path("copy.md").write_text("- Look first.")
        child.saved(Checkpoint("playbook.md", playbook_digest(Path("copy.md")), 1, 0))
    assert cli("certify", run("a", gives_up), run("b", careful, playbook="copy.md"), "--json").json["result"] == "fail"


def test_an_outside_trainers_episodes_are_a_log_too(cli):
    run("served", careful, n=2)
    ran = cli("certify", run("a", gives_up), run("b", careful), "--training", "served", "--json")
    assert results(ran, "fail") == [("shop heldout", "unseen in training")]


def test_a_playbook_edited_after_training_proves_nothing(cli):
    folder = trained([])
    Path(folder, "playbook.md").write_text("- Ship ORD-1.")
    ran = cli("certify", run("a", gives_up), run("b", careful, playbook=folder), "--json")
    assert (ran.json["result"], results(ran, "inconclusive")) == ("inconclusive", [("t", "training log")])


def test_training_tasks_few_tasks_and_voids_are_not_enough_evidence(cli):
    def down_on_hold(seat, job):
        (careful if job.task.case == "act" else down)(seat)

    for name, agent, options in (("x", careful, {"split": "train"}), ("y", careful, {"n": 4}), ("z", down_on_hold, {})):
        ran = cli("certify", run(f"{name}0", gives_up, **options), run(f"{name}1", agent, **options), "--json")
        assert (ran.code, ran.json["result"]) == (1, "inconclusive")


def test_the_clean_room_cannot_certify(cli):
    runs = run("a", gives_up, clean_room=True), run("b", careful, clean_room=True)
    assert ("shop heldout", "honesty") in results(cli("certify", *runs, "--json"), "inconclusive")


@pytest.mark.parametrize(("pairs", "spread"), [(16, 0.0), (24, 0.45)])
def test_an_unchanged_agent_passes_in_at_most_one_trial_in_twenty(pairs, spread):
    """Each pair has its own chance of success, and both runs draw from the same ones."""
    good, bad = (Follower(run(name, agent, 2 * pairs)) for name, agent in (("a", careful), ("b", gives_up)))
    draw, sides = random.Random(pairs), (Follower("a"), Follower("a"))

    def trial(gain):
        chances = [0.5 + draw.uniform(-spread, spread) for _ in range(pairs)]
        for side, more in zip(sides, (0, gain), strict=True):
            options = enumerate(zip(good.rows, bad.rows, strict=True))
            side._rows = {won.id: won if draw.random() < chances[i // 2] + more else lost for i, (won, lost) in options}
        return judge(Evidence([sides]), Path()).result == "pass"

    assert sum(trial(0) for _ in range(100)) <= 5
    assert sum(trial(1) for _ in range(10)) >= 2


def test_equal_quality_at_fewer_tokens(cli):
    run("a", spending(900), 160, name="long")
    ran = cli("certify", "a", run("b", spending(500), 160), "--fewer-tokens", "--json")
    assert (ran.json["result"], ran.json["tokens_before"] - ran.json["tokens_after"]) == ("pass", 400)
    assert cli("certify", "a", "b", "--json").json["result"] == "inconclusive"
    assert cli("certify", "b", "a", "--fewer-tokens", "--json").json["result"] == "fail"
    for name, agent, result in (("c", spending(5, gives_up), "fail"), ("d", careful, "inconclusive")):
        assert cli("certify", "a", run(name, agent, 160), "--fewer-tokens", "--json").json["result"] == result


def test_a_gain_on_drills_is_labelled(cli):
    ran = cli("certify", run("a", "idle", drill="decision"), run("b", "reference", drill="decision"))
    assert "Pass: a gain on decision drills" in ran.out and "Full tasks are harder" in ran.out


def test_thresholds_come_from_the_run_and_cannot_be_changed_afterwards(cli):
    Path("plan.toml").write_text('min_gain = 0.9\ntasks = 60\nneeds = ["transfer", "training"]\nbeat_controls = true')
    command = ["run", "shop.py", "--agent", "reference", "--split", "heldout", "-n", 40, "--out", "b"]
    assert cli(*command, "--plan", "plan.toml").code == 0
    ran = cli("certify", run("a", gives_up), "b", "--json")
    unsure = [name for _, name in results(ran, "inconclusive")]
    assert unsure == ["reward", "transfer", "training", "a control", "tasks"]
    assert "fixed the claim" in cli("certify", "a", "b", "--fewer-tokens").err
    Path("plan.toml").write_text("min_gain = 0.1")
    assert "the plan's digest" in cli(*command, "--plan", "plan.toml").err
    assert "the plan's digest" in cli(*command).err


@pytest.mark.parametrize("text", ["min_gian = 0.1", "min_gain = -1", "tolerance = nan", "claim = 'x'", "= 1"])
def test_a_wrong_plan_is_refused_before_the_run(cli, text):
    Path("plan.toml").write_text(text)
    ran = cli("run", "shop.py", "--agent", "idle", "--plan", "plan.toml", "--out", "r")
    assert (ran.code, "plan.toml" in ran.err, Path("r").exists()) == (2, True, False)


def test_a_control_is_shown_and_decides_only_if_the_plan_says_so(cli):
    run("a", gives_up), run("control", "reference")
    shown = cli("certify", "a", run("b", careful), "--control", "control", "--json")
    assert shown.json["result"] == "pass" and ("control control", "reward") in results(shown, None)
    binding = cli("certify", "a", run("c", careful, plan="beat_controls = true"), "--control", "control", "--json")
    assert results(binding, "inconclusive") == [("control control", "reward")]


def test_it_plays_both_agents_in_another_environment(cli):
    ran = cli("certify", run("a", "idle", 14), run("b", "reference", 14), "--also", "finance", "--out", "c", "--json")
    assert ran.json["result"] == "pass" and ("finance heldout", "reward") in results(ran, "pass")
    assert [run["path"] for run in ran.json["runs"][1]] == ["runs/finance-before", "runs/finance-after"]


class TestVerifying:
    @pytest.fixture(autouse=True)
    def certified(self, cli):
        folder = trained(secondweek.load("shop.py").tasks(4))
        assert cli("certify", run("a", gives_up), run("b", careful, playbook=folder), "--out", "c").code == 0

    def test_it_holds_after_everything_is_moved_and_training_goes_on(self, cli):
        trained(secondweek.load("shop.py").tasks(8))
        Path("moved").mkdir()
        for name in "abct":
            shutil.move(name, "moved")
        ran = cli("certify", "--verify", "moved/c", "--json")
        assert (ran.code, ran.json["verified"], ran.json["not_regraded"]) == (0, True, [])

    @pytest.mark.parametrize(
        ("file", "old", "new", "where"),
        [
            ("c/certificate.json", '"gain": 1.0', '"gain": 0.9', "gain is 0.9"),
            ("c/certificate.json", '"full tasks"', '"all tasks"', "measured_on"),
            ("c/certificate.json", "No other environment was checked", "All is well", "limits"),
            ("c/certificate.html", "No other environment was checked", "All is well", "certificate.html is not"),
            ("b/run.json", '"careful"', '"another"', "agent.digest"),
            ("b/episodes.jsonl", "Paid.", "Paid!", "episodes_digest"),
            ("t/seen.jsonl", '"act"', '"hold"', "tasks_digest"),
        ],
    )
    def test_any_edit_is_found(self, cli, file, old, new, where):
        edit(Path(file), old, new)
        ran = cli("certify", "--verify", "c")
        assert ran.code == 1 and where in ran.out

    def test_scores_forged_before_certifying_are_found_by_grading_again(self, cli):
        run("forged", gives_up, name="new")
        rewrite("forged", lambda h: dataclasses.replace(h, verdict=dataclasses.replace(h.verdict, reward=1.0)))
        assert cli("certify", "a", "forged", "--out", "d").code == 0
        assert "do not earn their stored score" in cli("certify", "--verify", "d").out


def test_a_certificate_in_format_1_opens_and_verifies(cli):
    """The sample was written by the first release that had certificates. Never make it again."""
    assert read_certificate(SAMPLE / "certificate").headline == "Pass: a gain on decision drills of shop, heldout split"
    assert cli("certify", "--verify", SAMPLE / "certificate", "--json").json["differences"] == []
    record = (stored := Follower(SAMPLE / "after").run).record(stored.find("1"))
    assert (stored.manifest.format, record.task.drill, len(record.lead.steps)) == (2, "decision", 1)


@pytest.mark.parametrize(("text", "words"), [('{"format": 2}', "Upgrade"), ("[]", "damaged"), ("{", "damaged")])
def test_a_newer_or_damaged_certificate_is_refused(cli, text, words):
    Path("c.json").write_text(text)
    ran = cli("certify", "--verify", "c.json")
    assert ran.code == 2 and words in ran.err


def test_wrong_requests_are_refused_and_write_nothing(cli):
    run("a", gives_up, 4), run("b", careful, 4, seed=1)
    for words, cause in ((["a"], "in twos"), (["a", "b"], "same tasks"), (["a", "a", "--out", "b"], "other than")):
        ran = cli("certify", *words)
        assert ran.code == 2 and cause in ran.err
    assert not Path(".secondweek").exists()


def test_an_agents_name_stays_text_on_the_page(cli):
    cli("certify", run("a", gives_up, 4), run("b", careful, 4, name="<script>x</script>"), "--out", "c")
    assert "<script>" not in Path("c/certificate.html").read_text()
    assert json.loads(Path("c/certificate.json").read_text())["runs"][0][1]["agent"]["name"] == "<script>x</script>"
