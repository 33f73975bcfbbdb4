import subprocess
import sys
from pathlib import Path

import pytest
from gate.support import MACHINES, MILD, key, key_file, missing

from secondweek import SecondweekError, gate
from secondweek._gate import acts
from secondweek._gate.debt import debt
from secondweek._gate.lineage import lineage, release
from secondweek._gate.owed import Repeated


def promote(team, checkpoint):
    return missing(lambda: release(team.book, key("bo"), checkpoint))


def test_a_recall_names_exactly_what_came_of_the_revision(team, cli):
    bad, other = team.promoted(), team.promoted(name="other")
    team.record("mixed", other, checkpoint="before-it")
    team.record("mixed", bad, other, checkpoint="with-it", hours=2)
    team.record("mixed", other, checkpoint="after-it", hours=1)
    team.record("clean", other, checkpoint="clean", parents=["before-it"], hours=5)
    team.record("child", other, parents=["after-it"])
    team.record("child", other, checkpoint="child")
    team.record("merge", checkpoint="merged", parents=["clean", "child"])
    assert promote(team, "child") == []

    recalled = cli("recall", bad.digest[:8], "--reason", "A hack", by="cy").json
    assert recalled["checkpoints"] == ["with-it", "after-it", "child", "merged"]
    assert (recalled["runs"], recalled["promoted"], recalled["hours"]) == (["mixed", "child", "merge"], ["child"], 3)
    assert [promote(team, each) for each in recalled["checkpoints"]] == [["recall"]] * 4
    assert promote(team, "before-it") == promote(team, "clean") == []
    assert cli("ask", "other", "--model", "small", "--parent", "child").json["missing"] == ["recall"]
    behind = cli("lineage", "--checkpoint", "merged").json
    assert behind["blocked"] and {each["environment"] for each in behind["revisions"]} == {"tasks", "other"}


def test_what_was_trained_before_a_revision_came_back_stays_blocked(team):
    team.record("early", revision := team.promoted(), checkpoint="early")
    team.recall(revision)
    team.record("meanwhile", revision, checkpoint="meanwhile")
    team.checked(revision)
    team.watched(revision)
    team.certify(revision, "recertify")
    team.record("late", revision, checkpoint="late")
    assert [promote(team, each) for each in ("early", "meanwhile", "late")] == [["recall"], ["ungated"], []]


def test_a_freeze_blocks_checkpoints_only_while_it_lasts(team):
    team.record("run", revision := team.promoted(), checkpoint="before")
    acts.freeze(team.book, key("cy"), team.dossier(), "A false alarm")
    team.record("run", revision, checkpoint="during", hours=2)
    team.record("other", revision, checkpoint="uncovered", model="large")
    assert [promote(team, each) for each in ("before", "during")] == [["thaw"], ["thaw"]]
    acts.thaw(team.book, key("cy"), team.dossier())
    assert [promote(team, each) for each in ("before", "during", "uncovered")] == [[], [], ["ungated"]]
    assert debt(team.book).ungated_hours == 2


def test_a_canary_s_checkpoints_and_another_model_s_go_no_further(team):
    revision = team.promoted()
    team.record("slice", revision, checkpoint="slice", is_canary=True)
    team.record("next", revision, checkpoint="next", parents=["slice"])
    team.record("large", revision, checkpoint="large", model="large")
    team.promoted(2)
    team.record("under way", revision, checkpoint="fine")
    assert [promote(team, each) for each in ("next", "large", "fine")] == [["canary"], ["ungated"], []]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"parents": ["typo"]}, "No recorded run"),
        ({"checkpoint": "one"}, "already recorded"),
        ({"checkpoint": "a\nb"}, "will not do"),
        ({"hours": -1}, "hours"),
        ({"hours": float("nan")}, "hours"),
    ],
)
def test_a_record_that_would_spoil_the_lineage_is_an_error(team, given, said):
    team.record("run", checkpoint="one")
    with pytest.raises(SecondweekError, match=said):
        team.record("run", **given)


def test_an_outside_trainer_asks_and_records_from_python(team):
    revision = team.promoted()
    assert gate.ask("tasks", model="small") == revision.digest
    assert gate.record("run", revision.digest, model="small", checkpoint="one", hours=1, key=key_file("ci"))
    Path("tasks/task").write_text("An edit that nobody submitted.")
    with pytest.raises(gate.Refused, match="task changed") as refused:
        gate.ask("tasks", model="small")
    assert [need.step for need in refused.value.needs] == ["submit"]
    assert not gate.record("next", "tasks", model="small", checkpoint="two", parents="one", hours=25, key="../ci")
    assert lineage(team.ledger, revision.digest).checkpoints == ["one", "two"]
    with pytest.raises(gate.Refused, match="25 hours of training on ungated"):
        gate.ask(revision.digest, model="small")
    team.wait(89)
    assert [(each.environment, each.hours, each.runs) for each in debt(team.book).ungated] == [(None, 25, 1)]
    team.wait(2)
    assert debt(team.book).refusals == []


def test_debt_counts_and_refuses(team, cli):
    team.adopt(MACHINES + '[teams]\npay = ["ada", "cy"]\n[debt]\nunreviewed = 1\noverrides = 0\n')
    good = team.promoted()
    team.wait(5)
    team.submit(2)
    assert cli("ask", good.digest, "--model", "small").code == 0
    newest = team.submit(3)
    assert cli("ask", good.digest, "--model", "small").json["missing"] == ["debt"]
    team.review(newest)
    assert debt(team.book).unreviewed == []

    team.checked(good, MILD)
    for who in ("ada", "cy", "bo"):
        number = team.override(good, by=who)
    assert debt(team.book).repeated == debt(team.book).refusals == []
    team.second(team.override(good, by="bo", owner="ada", days=3), by="cy")
    owed = debt(team.book)
    assert owed.repeated == [Repeated("pay", "loose", 3)] and "1 standing overrides" in owed.refusals[0].why
    assert [each.state for each in owed.overrides if each.number >= number] == ["standing", "waiting"]

    team.wait(86)
    shown = cli("debt", plain=True)
    assert shown.code == 1 and all(each in shown.out for each in ("91 at most", "overdue", "expired", "Flagged: pay"))


def test_with_no_gate_our_trainers_import_nothing_of_it():
    program = """
import sys
from secondweek._gate.training import watchers_for
with watchers_for("finance", "openai:model") as watchers:
    assert watchers == [] and not {"sqlalchemy", "cryptography"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
