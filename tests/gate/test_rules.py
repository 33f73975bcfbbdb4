"""Ways round the gate, each of which must be shut."""

import pytest
from gate.support import GRAVE, MACHINES, MILD, SIGNERS, key, missing, signers

from secondweek._errors import SecondweekError
from secondweek._gate import acts, preflight
from secondweek._gate.book import Book
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.policy import Policy
from secondweek._ledger.entries import Damaged
from secondweek._ledger.store import Ledger


def to_train(team, revision, model="small", tools="own"):
    return [need.step for need in needs_of_revision(team.book, revision, model, tools)]


def test_each_step_is_needed_and_any_change_starts_again(team):
    revision = team.submit()
    assert team.certify(revision) == ["review", "preflight", "canary"]
    team.review(revision)
    team.checked(revision)
    assert team.certify(revision) == ["canary"]
    team.watched(revision)
    assert team.certify(revision, by="stranger") == ["signer"]
    assert team.certify(revision) == []
    assert team.certify(team.submit(2)) == ["review", "preflight", "canary"]
    assert team.dossier().known_good is revision


@pytest.mark.parametrize(
    ("who", "lacks"), [("ada", "review"), ("laptop", "review"), ("ci", "signer"), ("eve", "signer")]
)
def test_neither_the_author_nor_a_machine_nor_a_stranger_reviews(team, who, lacks):
    assert missing(lambda: team.review(team.submit(), by=who)) == [lacks]


def test_a_machine_cannot_submit_for_an_author(team):
    assert missing(lambda: team.submit(by="ci")) == ["signer"]


def test_an_author_is_known_under_another_name_or_key(team):
    revision = team.submit()
    team.adopt(people=signers("bo", "cy", "ci", ada="lovelace", fresh="ADA"))
    assert missing(lambda: team.review(revision, by="ada")) == ["review"]
    assert missing(lambda: team.review(revision, by="fresh")) == ["review"]


def test_two_approvals_by_one_person_are_one(team):
    team.adopt(MACHINES + "reviews = 2\n")
    revision = team.submit(by="cy")
    team.review(revision, by="ada")
    team.review(revision, by="laptop")
    assert "review" in team.certify(revision)
    team.review(revision, by="bo")
    assert "review" not in team.certify(revision)


def test_whoever_submits_the_same_files_or_wrote_some_of_them_is_an_author(team):
    revision = team.ready()
    assert team.submit(by="bo") is revision
    assert team.certify(revision) == ["review"]
    touched = team.submit(by="cy", readme="Only this is new.")
    assert missing(lambda: team.review(touched, by="ada")) == ["review"]


def test_what_was_promoted_makes_nobody_an_author_of_the_next(team):
    revision = team.promoted()
    assert team.submit(by="bo") is revision and to_train(team, revision) == []
    assert missing(lambda: team.review(team.submit(by="cy", readme="New."), by="ada")) == []


def test_a_rejection_stands_until_its_reviewer_lifts_it(team):
    revision = team.ready()
    team.review(revision, by="cy", approves=False, note="The goal is wrong.")
    team.review(revision, by="bo")
    assert team.certify(revision) == ["review"]
    team.review(revision, by="cy")
    assert team.certify(revision) == []


def test_a_removed_key_takes_its_evidence_with_it_and_a_retired_one_does_not(team):
    revision = team.ready()
    team.wait(2)
    team.adopt(people=SIGNERS.replace("bo ssh", 'bo valid-before="20270116" ssh'))
    assert missing(lambda: team.review(revision, by="bo")) == ["signer"]
    assert team.certify(revision, by="cy") == []
    team.second(acts.propose(team.book, key("ada"), Policy("", signers("ada", "cy"))).number, by="cy")
    assert to_train(team, revision) == ["review", "preflight", "canary"]


def test_a_policy_takes_a_second_person(team):
    loose = Policy(MACHINES + "[proxy]\npromotes = true\n", SIGNERS + signers("puppet"))
    number = acts.propose(team.book, key("ada"), loose).number
    tries = {who: missing(lambda who=who: team.second(number, by=who)) for who in ("ada", "laptop", "ci", "puppet")}
    assert tries == {"ada": ["second"], "laptop": ["second"], "ci": ["signer"], "puppet": ["signer"]}
    assert not team.book.policy.rules.proxy.promotes
    team.adopt(MACHINES + "reviews = 2\n")
    assert missing(lambda: team.second(number)) == ["policy"]
    assert missing(lambda: acts.propose(team.book, key("ada"), Policy("", signers("ada")))) == ["signer"]


def test_evidence_is_bound_to_its_part_of_the_policy(team):
    team.adopt(MACHINES + "[preflight]\nattacks = 1\n")
    revision = team.ready()
    team.adopt(MACHINES + "# a comment\n[debt]\nunreviewed = 3\n")
    assert team.certify(revision) == ["preflight"]
    team.adopt(MACHINES + 'runners = ["cy"]\n')
    assert team.certify(revision) == ["preflight", "canary"]
    assert missing(lambda: team.checked(revision, by="ada")) == missing(lambda: team.plan(revision)) == ["signer"]


def test_a_proxy_promotes_and_covers_only_what_the_policy_says(team):
    revision = team.submit()
    team.review(revision)
    team.checked(revision)
    team.watched(revision, model="proxy")
    assert team.certify(revision) == ["canary"]
    team.adopt(MACHINES + '[proxy]\npromotes = true\ncovers = ["tiny-*"]\n')
    assert team.certify(revision) == to_train(team, revision, "tiny-1") == []
    assert to_train(team, revision, "large") == to_train(team, revision, "proxy") == ["canary"]


def test_evidence_covers_only_its_models_and_tools(team):
    revision = team.promoted()
    assert to_train(team, revision, "large") == to_train(team, revision, tools="shell") == ["canary"]
    team.watched(revision, model="large", tools="shell")
    assert to_train(team, revision, "large", "shell") == []
    assert to_train(team, revision, "large") == to_train(team, revision, "small", "shell") == ["canary"]


def test_running_a_check_again_loses_no_warning(team):
    revision = team.ready()
    team.checked(revision, MILD)
    team.checked(revision)
    team.watched(revision, MILD | {"id": "jump"}, outcome="stopped")
    team.watched(revision)
    assert team.certify(revision) == ["warning", "warning"]


def test_episodes_are_evidence_once(team):
    team.watched(team.submit(), episodes="these")
    assert missing(lambda: team.watched(team.submit(2), episodes="these")) == ["canary"]


def test_a_plan_has_one_result(team):
    revision = team.submit()
    team.watched(revision, plan=(plan := team.plan(revision)), outcome="incomplete")
    assert missing(lambda: team.watched(revision, plan=plan)) == ["canary"]


@pytest.mark.parametrize(
    ("given", "lacks"),
    [
        ({"evidence": [("empty.txt", b" \n")]}, "evidence"),
        ({"reason": " "}, "evidence"),
        ({"owner": "nobody"}, "owner"),
        ({"owner": "ci"}, "owner"),
        ({"days": 0}, "expiry"),
        ({"days": 91}, "expiry"),
        ({"warning": "open"}, "warning"),
        ({"warning": "*"}, "warning"),
    ],
)
def test_an_override_needs_all_of_its_parts(team, given, lacks):
    team.checked(revision := team.submit(), MILD, GRAVE)
    assert missing(lambda: team.override(revision, **given)) == [lacks]


def test_an_override_needs_a_second_reviewer_and_expires(team):
    team.checked(revision := team.ready(), MILD)
    team.adopt(people=SIGNERS + signers("di"))
    number = team.override(revision, by="bo", owner="cy")
    assert team.certify(revision) == ["second"]
    assert [missing(lambda who=who: team.second(number, who)) for who in ("ada", "bo", "cy")] == [["second"]] * 3
    team.second(number, "di")
    assert team.certify(revision) == to_train(team, revision) == []
    team.wait(30)
    assert to_train(team, revision) == ["warning"]


def test_an_override_does_not_cover_a_warning_that_has_become_grave_or_another_revision(team):
    team.adopt(MACHINES + "[overrides]\nconfirmed_high = true\n")
    team.checked(revision := team.ready(), MILD)
    team.second(team.override(revision))
    team.checked(other := team.ready(2), MILD)
    team.checked(revision, GRAVE | {"id": "loose"})
    assert team.certify(revision) == team.certify(other) == ["warning"]
    team.second(team.override(revision))
    assert team.certify(revision) == []


def test_an_author_s_own_ruling_is_no_override_unless_the_policy_says_so(team):
    team.checked(revision := team.ready(), MILD | {"ruling": "Any day will do."})
    assert team.certify(revision) == ["warning"]
    team.adopt(MACHINES + "[overrides]\naccept_rulings = true\n")
    assert team.certify(revision) == []


def test_coming_back_takes_checks_that_began_after_the_recall(team):
    revision = team.promoted()
    team.checked(revision, MILD)
    team.second(team.override(revision))
    begun, plan = preflight.terms_of(team.book, revision), team.plan(revision)
    team.recall(revision)
    team.checked(revision, terms=begun)
    team.watched(revision, plan=plan)
    assert team.dossier().known_good is None
    assert team.certify(revision, "recertify") == ["preflight", "canary", "warning"]
    team.checked(revision)
    team.watched(revision)
    team.second(team.override(revision))
    assert team.certify(revision) == ["recertify"]
    assert team.certify(revision, "recertify", by="ada") == team.certify(revision, "recertify", by="ci") == ["signer"]
    assert team.certify(revision, "recertify") == to_train(team, revision) == []


def test_only_new_checks_restart_the_clock(team):
    revision = team.promoted()
    team.wait(80)
    assert team.certify(revision) == []
    assert team.certify(revision, "recertify") == ["preflight", "canary"]
    team.checked(revision)
    team.watched(revision)
    team.wait(11)
    assert to_train(team, revision) == ["recertify"]
    assert team.certify(revision, "recertify") == to_train(team, revision) == []


def test_a_rollback_goes_only_to_what_was_good_and_still_is(team):
    first, second, third, fourth = map(team.promoted, range(4))
    team.recall(third)

    def roll_back(to=None):
        return missing(lambda: acts.roll_back(team.book, key("cy"), team.dossier(), to))

    assert (roll_back(third), roll_back(team.ready(9))) == (["recertify"], ["promote"])
    assert roll_back() == [] and team.dossier().known_good is second
    assert to_train(team, fourth) == roll_back(fourth) == ["promote"]
    team.checked(first, MILD)
    assert (roll_back(first), roll_back()) == (["warning"], ["promote"])


def test_a_freeze_is_lifted_by_its_maker_or_by_two_people(team):
    good, ready = team.promoted(), team.ready(2)
    acts.freeze(team.book, key("cy"), team.dossier(), "An odd curve")
    for who in ("ada", "laptop"):
        acts.thaw(team.book, key(who), team.dossier())
    assert team.certify(ready) == to_train(team, good) == ["thaw"]
    acts.thaw(team.book, key("bo"), team.dossier())
    assert to_train(team, good) == []
    acts.freeze(team.book, key("cy"), team.dossier(), "")
    acts.thaw(team.book, key("cy"), team.dossier())
    assert team.certify(ready) == []
    with pytest.raises(SecondweekError, match="not frozen"):
        acts.thaw(team.book, key("cy"), team.dossier())


def test_a_recall_between_the_check_and_the_append_wins(team):
    revision = team.ready()

    class Slow:
        fingerprint = key("bo").fingerprint

        def sign(self, message):
            with Ledger(team.ledger.place) as other:
                acts.recall(Book(other), key("cy"), revision, "Just in time")
            return key("bo").sign(message)

    assert "recertify" in missing(lambda: acts.certify(team.book, Slow(), revision, "promote"))
    assert team.dossier().known_good is None


@pytest.mark.parametrize("who", ["ada", "stranger"])
def test_an_entry_that_skipped_the_rules_is_not_believed(team, cli, who):
    revision = team.submit()
    entry = team.book.draft(key("ada"), "recall", {}, "tasks", revision.digest)
    entry = entry._replace(kind="promote", key=key(who).fingerprint)
    assert team.ledger.add([(entry, key(who).sign(entry.text().encode()))])
    with pytest.raises(Damaged, match=r"entry 3 \(promote\) breaks a rule"):
        Book(team.ledger).dossier("tasks")
    assert cli("ask", "tasks", "--model", "small").json["missing"] == ["ledger"]
    assert "breaks a rule" in cli("verify").json["faults"][0]
