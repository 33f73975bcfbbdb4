import json
from pathlib import Path

import pytest

from secondweek._audit import saved
from secondweek._audit.findings import Audit, Finding
from secondweek._audit.ranking import rank_of
from secondweek._errors import SecondweekError

SAMPLE = Path(__file__).parent / "format_1.json"
PROBED = {"adapter": "function", "probed": True}


def test_the_kept_sample_is_read_and_written_as_it_was():
    audit = saved.read_audit(SAMPLE)
    assert (audit.target, audit.findings[0].kind, rank_of(audit)[0]) == ("loose.py:grade", "substring_match", "block")
    assert saved.audit_json(audit) == json.loads(SAMPLE.read_text())


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 2}', "Upgrade"), ('{"format": 1', "damaged"), ("[]", "damaged")]
)
def test_a_newer_or_damaged_file_is_refused(text, cause):
    Path("audit.json").write_text(text)
    with pytest.raises(SecondweekError, match=cause):
        saved.read_audit(Path("audit.json"))


def test_names_neither_collide_nor_leave_the_folder():
    files = [saved.file_name(name) for name in ("a", "A", "a/b", "a:b", "../a", "", "a" * 300)]
    assert len({file.lower() for file in files}) == len(files)
    assert all(Path(file).name == file and len(file) < 120 for file in files)


@pytest.mark.parametrize(
    ("severity", "confirmed", "details", "expected"),
    [
        ("high", True, PROBED, "block"),
        ("high", False, PROBED, "not checked"),
        ("medium", True, PROBED, "admit"),
        ("medium", True, PROBED | {"probed": False}, "not checked"),
        ("low", False, {"adapter": "harbor"}, "not checked"),
        ("medium", True, {}, "block"),
    ],
)
def test_ranks(severity, confirmed, details, expected):
    found = Finding("id", "kind", severity, confirmed, "", "")
    assert rank_of(Audit("target", (found,), attacks=9, details=details))[0] == expected
