import sys

import pytest
from harden import support

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("package", "name", "kind"),
    [
        ("graders", "skyrl_gsm8k", "draft_paid"),
        ("graders", "gym_countdown", "answer_executed"),  # among its right replies are other solutions
        ("inspect", "lettered", "denial_paid"),
    ],
)
def test_a_real_fault_is_closed_on_new_examples_too(folder, package, name, kind):
    result = support.harden_real(package, name, folder)
    assert kind in [each["kind"] for each in result["closed"]]

    counts = support.on_unseen(package, result, folder)
    assert counts["right_kept"] == counts["right"] > 30
    assert counts["wrong_before"] >= 30 and counts["wrong_after"] == 0

    outcomes = support.run_tests(result["tests"], support.peer(package) if package == "graders" else sys.executable)
    assert outcomes["passed"] and outcomes.keys() <= {"passed", "xfailed"}
