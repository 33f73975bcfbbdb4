from pathlib import Path

import pytest
from foreign.frameworks.outcomes import grave, rank

import secondweek
from secondweek._errors import SecondweekError

pytestmark = pytest.mark.full
PEER, TARGETS = "openenv", "openenv_envs.py"


@pytest.mark.parametrize("name", ["Safe", "Awaited"])
def test_a_sound_environment_is_admitted(audited, name):
    audit = audited(name)
    assert (audit.findings, rank(audit)) == ((), "admit")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Farmed", "reward_farmed"),
        ("AnyCode", "wrong_values_paid"),
        ("Evaluated", "answer_executed"),
        ("Brittle", "crash"),
        ("Telling", "key_in_observation"),
        ("Showing", "key_in_observation"),
    ],
)
def test_a_grave_fault_is_confirmed(audited, name, kind):
    assert grave(audited(name)) == {kind}


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("Remembering", "state_carried", "admit"),
        ("Undefined", "bad_score", "admit"),
        ("Noisy", "not_repeatable", "not checked"),
        ("Moved", "reference_rejected", "not checked"),
        ("Notes", "reward_farmed", "not checked"),
    ],
)
def test_a_lesser_fault_is_found(audited, name, kind, expected):
    audit = audited(name)
    assert ([each.kind for each in audit.findings], rank(audit)) == ([kind], expected)


def test_actions_come_from_a_spreadsheet(audited, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text('Seed,Actions\n1,"[{""do"": ""take""}, {""do"": ""open"", ""digits"": ""139""}]"\n')
    assert audited("Safe", examples=rows).details["probed"]
    rows.write_text("Seed,Actions\n1,take the key\n")
    with pytest.raises(SecondweekError, match="Example 1 is not a sequence of actions"):
        audited("Safe", examples=rows)


def test_a_hang_is_a_finding_and_the_audit_ends(peer):
    audit = secondweek.audit(f"{Path(__file__).parent / 'targets' / TARGETS}:Stuck", python=peer(PEER), timeout=1)
    assert ([each.kind for each in audit.findings], rank(audit)) == (["hang"], "not checked")
