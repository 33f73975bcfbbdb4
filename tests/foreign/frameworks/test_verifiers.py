import pytest
from foreign.frameworks.outcomes import grave, rank

from secondweek._audit.foreign.process import Failed

pytestmark = pytest.mark.full
PEER, TARGETS = "verifiers", "verifiers_tasksets.py"


def test_a_strict_taskset_is_admitted(audited):
    audit = audited("strict")
    assert (audit.details["adapter"], audit.details["references_accepted"]) == ("verifiers_taskset", 5)
    assert (grave(audit), rank(audit)) == (set(), "admit")


def test_a_substring_check_is_blocked(audited):
    audit = audited("loose")
    assert "substring_match" in grave(audit) and rank(audit) == "block"


def test_a_crash_points_at_the_rewards_own_line(audited):
    (crash,) = [each for each in audited("brittle").findings if each.kind == "crash"]
    assert crash.severity == "high" and crash.evidence["file"].endswith(TARGETS)


def test_the_users_rows_become_tasks(audited):
    audit = audited("loose", examples=[{"prompt": "What is 9 times 9?", "reference": "81"}])
    assert "substring_match" in grave(audit) and audit.findings[0].evidence["reference"] == "81"


def test_a_reward_that_needs_a_runtime_is_listed_and_never_admitted(audited):
    audit = audited("partly_in_runtime")
    assert rank(audit) == "not checked" and any("`tidy` needs a runtime" in gap for gap in audit.not_checked)
    with pytest.raises(Failed, match="no reward that can be computed"):
        audited("in_runtime")
