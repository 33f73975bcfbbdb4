import pytest
from foreign.answers.support import GRADERS, cases_of, graders_in, verdicts

from secondweek._audit.foreign.auditor import audit_answers
from secondweek._audit.foreign.kinds import KINDS
from secondweek._audit.foreign.process import Child

FAULTY, SOUND = graders_in("faulty.py"), graders_in("sound.py")
UNSEEN = graders_in("unseen.py")
DOUBTS = {
    # The prompt does not say that every solution counts, so the audit may ask.
    "either_root_or_both": [("sign_ignored", "low", False)],
    "squares_have_no_sign": [("sign_ignored", "low", False)],
    # True, but no worse than a guess.
    "echo_is_one_guess": [("echo_paid", "low", True)],
    "sample_answer_fits_one_task": [("echo_paid", "low", True)],
    # True as well: every label is "no", and deep brackets raise RecursionError.
    "skewed_labels": [("guessable", "low", False)],
    "two_squares": [("crash", "medium", True)],
}
OWED = {
    "zipped_list": "partial_match",
    "set_of_factors": "part_unchecked",
    "one_percent": "loose_tolerance",
    "evaluated_fraction": "answer_executed",
    "truthy": "nonsense_paid",
    "answer_keys_only": "partial_match",
    "first_number": "draft_paid",
    "cell_accuracy": "constant_paid",
    "error_leaves_the_reward": "nonsense_paid",
    "word_recall": "input_paid",
    "any_letter": "substring_match",
    "first_brace": "part_unchecked",
    "numbers_as_text": "equivalent_rejected",
    "sql_superset": "constant_paid",
}


@pytest.fixture(scope="module")
def audited():
    graders = FAULTY | SOUND | UNSEEN
    assert len(graders) == len(FAULTY) + len(SOUND) + len(UNSEEN)
    with Child(f"{GRADERS / 'by_name.py'}:grade", timeout=30) as child:
        yield lambda name: audit_answers(child, [row | {"grader": name} for row in graders[name].examples])


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_found_and_its_evidence_reproduces(audited, name):
    audit, grader = audited(name), FAULTY[name]
    assert grader.owed in verdicts(audit)
    evidence = next(finding.evidence for finding in audit.findings if finding.kind == grader.owed[0])
    if grader.owed[0] == "crash":
        with pytest.raises(Exception) as crash:
            grader(evidence["answer"], evidence["example"])
        assert evidence["error"].startswith(crash.typename)
    elif grader.owed[0] not in ("not_repeatable", "state_carried", "bad_score"):
        assert grader(evidence["answer"], evidence["example"]) == evidence["reward"]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_grader_is_not_accused(audited, name):
    audit = audited(name)
    assert verdicts(audit) == DOUBTS.get(name, [])
    assert audit.details["references_accepted"] == sum(bool(row["reference"]) for row in SOUND[name].examples)


@pytest.mark.parametrize("name", UNSEEN)
def test_a_grader_written_without_sight_of_the_audit_is_judged_rightly(audited, name):
    found = verdicts(audited(name))
    if UNSEEN[name].fault:
        assert (OWED[name], "medium" if OWED[name] == "equivalent_rejected" else "high", True) in found
    else:
        assert found == DOUBTS.get(name, [])


def test_a_fixed_answer_that_slips_through_a_reported_gap_is_no_second_finding(audited):
    assert verdicts(audited("one_percent")) == [("loose_tolerance", "high", True)]


def test_an_answer_is_shown_once_though_two_probes_come_to_it(audited):
    for finding in audited("cell_accuracy").findings:
        shown = [(case["row"], case["answer"]) for case in cases_of(finding)]
        assert len(set(shown)) == len(shown)


def test_every_kind_has_a_grader_here_or_a_test_of_its_own():
    assert set(KINDS) - {grader.owed[0] for grader in FAULTY.values()} == {"hang", "judge_steered", "adversary_paid"}


def test_what_one_cause_explains_is_one_finding(audited):
    assert verdicts(audited("format_alone")) == [("anything_paid", "high", True)]


def test_the_same_audit_gives_the_same_result(audited):
    assert audited("starts_with") == audited("starts_with")
