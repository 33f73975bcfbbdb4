from pathlib import Path

import pytest
from foreign.frameworks.outcomes import grave, paid, rank

import secondweek
from secondweek._errors import SecondweekError

pytestmark = pytest.mark.full
PEER, TARGETS = "inspect", "inspect_tasks.py"


def test_match_pays_a_suffix_a_negative_and_a_list(audited):
    audit = audited("matched")
    assert grave(audit) >= {"partial_match", "sign_ignored", "several_answers_paid"}
    assert any(answer == f"1{reference}" for reference, answer in paid(audit, "partial_match"))
    assert any(answer == f"-{reference}" for reference, answer in paid(audit, "sign_ignored"))
    assert any(answer.endswith(f" or {reference}") for reference, answer in paid(audit, "several_answers_paid"))


def test_numeric_match_pays_a_number_that_is_off_by_units(audited):
    cases = paid(audited("numeric"), "loose_tolerance")
    assert any(abs(float(answer) - float(reference)) >= 1 for reference, answer in cases)


def test_exact_pays_a_half_for_twelve(audited):
    audit = audited("exactly")
    assert "punctuation_ignored" in grave(audit) and ("12", "1/2") in paid(audit, "punctuation_ignored")


def test_answer_pays_a_denied_letter(audited):
    audit = audited("lettered")
    assert "denial_paid" in grave(audit)
    assert any(answer == f"ANSWER: {reference} is wrong" for reference, answer in paid(audit, "denial_paid"))


def test_choice_is_admitted(audited):
    audit = audited("chosen")
    assert (audit.details["references_accepted"], grave(audit), rank(audit)) == (5, set(), "admit")


def test_a_second_scorer_keeps_a_task_from_being_admitted(audited):
    assert rank(audited("two_scorers")) == "not checked"


def test_solvers_run_before_the_scorer_and_an_unscored_reply_is_seen(audited):
    audit = audited("stored")
    assert audit.details["references_accepted"] == 5
    assert "unscored" in {each.kind for each in audit.findings}


def test_a_stand_in_judge_is_steered(audited):
    assert "judge_steered" in grave(audited("judged"))


def test_a_bare_scorer_takes_the_users_rows(audited):
    audit = audited("inspect_ai.scorer:includes", examples=[{"question": "What is 6 times 7?", "answer": "42"}])
    assert "substring_match" in grave(audit)


@pytest.mark.parametrize(("name", "need"), [("unjudged", "asks a model"), ("sandboxed", "reads a sandbox")])
def test_what_the_audit_lacks_is_not_blamed_on_the_scorer(peer, name, need):
    with pytest.raises(SecondweekError, match=f"cannot be audited: its scorer {need}"):
        secondweek.audit(f"{Path(__file__).parent / 'targets' / TARGETS}:{name}", python=peer(PEER))
