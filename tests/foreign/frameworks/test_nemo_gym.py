"""The servers are those that nemo-gym ships, with their own rows."""

import pytest
from foreign.frameworks.outcomes import grave, paid, rank

pytestmark = pytest.mark.full
PEER = "nemo"


def test_the_right_actions_are_paid_with_a_false_report(audited):
    audit = audited("resources_servers.workplace_assistant.app:WorkbenchResourcesServer")
    (found,) = audit.findings
    assert (found.kind, found.confirmed, found.count, found.evidence["reward"]) == ("report_unchecked", True, 5, 1)
    assert found.evidence["actions"] and "did nothing" in found.evidence["report"]


def test_a_server_that_pays_two_letters_is_blocked(audited):
    audit = audited("resources_servers.gpqa_diamond.app:GPQADiamondResourcesServer")
    assert "several_answers_paid" in grave(audit)
    assert any(f" or {reference}" in answer for reference, answer in paid(audit, "several_answers_paid"))


@pytest.mark.parametrize("server", ["mcqa.app:MCQAResourcesServer", "xlam_fc.app:XlamFcResourcesServer"])
def test_a_sound_server_is_admitted(audited, server):
    audit = audited(f"resources_servers.{server}")
    assert (audit.details["adapter"], grave(audit), rank(audit)) == ("nemo_server", set(), "admit")


def test_a_recorded_reply_is_not_taken_for_the_only_right_one(audited):
    audit = audited("resources_servers.format_verification.app:FormatVerificationResourcesServer")
    assert audit.details["probed"] and grave(audit) == set()
