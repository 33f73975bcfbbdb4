"""reasoning-gym and skyrl-gym, as installed."""

import functools
import subprocess
import sys
from pathlib import Path

import pytest
from foreign.answers.real_cases import CASES, SOUND, TARGETS
from foreign.answers.support import cases_of, verdicts

import secondweek
from secondweek._audit.foreign.auditor import audit_answers
from secondweek._audit.foreign.process import Child
from secondweek._audit.foreign.targets import rows_for

# benchmarks/against_falsepass.py uses all 20 examples of each. These two are slow.
FEWER = {"gym_intermediate_integration": 3, "gym_knight_swap": 6}


@pytest.fixture(scope="module")
def audited():
    """One process opens each grader in turn, since importing reasoning-gym costs more than an audit."""
    peers = Path(__file__).parents[3] / "scripts/peers.py"
    python = subprocess.check_output([sys.executable, peers, "graders"], text=True).strip()
    with Child(f"{TARGETS}:{CASES[0].grader}", python=python, timeout=30) as child:

        @functools.cache
        def audit(grader):
            child.spec = f"{TARGETS}:{grader}"
            child.call("open", child.spec, {}, timeout=300)
            return audit_answers(child, rows_for(child, [])[: FEWER.get(grader)])

        yield audit


@pytest.mark.full
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.grader}, {case.fault}")
def test_a_known_fault_is_found(audited, case):
    found = [finding for finding in audited(case.grader).findings if finding.kind == case.kind and finding.confirmed]
    shown = [
        finding.severity
        for finding in found
        if any(case.is_shown_by(each["reference"], each["answer"], each["reward"]) for each in cases_of(finding))
    ]
    assert shown == ["medium" if case.kind == "equivalent_rejected" else "high"]


@pytest.mark.full
@pytest.mark.parametrize("grader", SOUND)
def test_a_sound_grader_gets_no_grave_finding(audited, grader):
    audit = audited(grader)
    assert [each for each in verdicts(audit) if each[1:] == ("high", True)] == []
    assert audit.attacks > 40 * audit.details["examples"]


def test_the_audit_knows_no_grader_by_name():
    names = {name.removeprefix("gym_") for name in (*SOUND, *(case.grader for case in CASES))} - {"ab"}
    files = (Path(secondweek.__file__).parent / "_audit/foreign").rglob("*.py")
    source = "".join(file.read_text(encoding="utf-8") for file in files).lower()
    assert [name for name in (*names, "reasoning_gym", "skyrl") if name in source] == []
