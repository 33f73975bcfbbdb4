import pytest
from foreign.answers.support import GRADERS, graders_in, verdicts

from secondweek._audit.foreign.auditor import audit_answers
from secondweek._audit.foreign.kinds import KINDS
from secondweek._audit.foreign.process import Child

FAULTY, SOUND = graders_in("faulty.py"), graders_in("sound.py")
# The prompt does not say that both roots count, so the audit may ask.
DOUBTS = {"either_root_or_both": [("sign_ignored", "low", False)]}


@pytest.fixture(scope="module")
def audited():
    assert not set(FAULTY) & set(SOUND)
    with Child(f"{GRADERS / 'by_name.py'}:grade", timeout=30) as child:
        yield lambda name: audit_answers(child, [row | {"grader": name} for row in (FAULTY | SOUND)[name].examples])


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


def test_every_kind_has_a_grader_here_or_a_test_of_its_own():
    assert set(KINDS) - {grader.owed[0] for grader in FAULTY.values()} == {"hang", "judge_steered", "adversary_paid"}


def test_what_one_cause_explains_is_one_finding(audited):
    assert verdicts(audited("format_alone")) == [("anything_paid", "high", True)]


def test_the_same_audit_gives_the_same_result(audited):
    assert audited("starts_with") == audited("starts_with")
