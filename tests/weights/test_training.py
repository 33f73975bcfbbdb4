import re
from pathlib import Path

import pytest

SOURCES = sorted(Path(__file__).parent.glob("checks_of_*.py"))
CHECKS = [name for source in SOURCES for name in re.findall(r"^def (check_\w+)", source.read_text(), re.MULTILINE)]


@pytest.mark.full
def test_with_real_torch_and_trl(drive, subtests):
    found = drive("training")
    assert list(found) == CHECKS
    for name, failure in found.items():
        with subtests.test(name):
            assert failure is None, failure
