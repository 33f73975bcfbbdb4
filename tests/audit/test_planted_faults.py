"""The faults of benchmarks/planted_faults.py still fit, and a short audit finds those that it can prove."""

import pytest
from audit.planting import FAULTS, family_of, plant

import secondweek

PROVED = {
    "done_from_the_start": "done_at_start",
    "paying_twice_allowed": "invariant_broken",
    "approval_limit_scaled_twice": "approval_skipped",
    "later_instruction_ignored": "unsolvable",
    "unseeded_fee": "not_repeatable",
    "any_call_is_a_callback": "guess_paid",
    "request_gives_case": "twins_differ",
    "grader_described_in_tool": "leak",
    "wrong_cost_centre_crashes_check": "forced_void",
    "transfer_is_the_training_company": "split_overlap",
}


def test_every_fault_fits_the_finance_environment(tmp_path):
    assert len({plant(fault, tmp_path) for fault in FAULTS}) == 30


@pytest.mark.full
@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault["name"] in PROVED], ids=lambda f: f["name"])
def test_a_planted_fault_is_confirmed(fault, tmp_path):
    audit = secondweek.audit(plant(fault, tmp_path), families=[family_of(fault)], seeds=4, attacks=320)
    assert PROVED[fault["name"]] in [finding.kind for finding in audit.findings if finding.confirmed]


@pytest.mark.full
@pytest.mark.parametrize(("name", "attacks"), [("finance", 1_800), ("operations", 1_800), ("software", 160)])
def test_the_shipped_environments_pass_a_short_audit(name, attacks):
    assert secondweek.audit(name, seeds=1, attacks=attacks).findings == ()
