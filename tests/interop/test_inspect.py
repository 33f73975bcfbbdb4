import math

import pytest
from interop.scripts import FIGURES, VOID, plays

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def found(drive):
    return drive("inspect")


def figures(sample):
    return [sample["value"][figure] for figure in FIGURES]


def test_every_play_scores_and_reads_as_it_does_natively(found, native, subtests):
    for name in plays():
        with subtests.test(name):
            (sample,) = found[name]["samples"]
            assert (found[name]["status"], sample["error"]) == ("success", None)
            scored = list(VOID) if sample["reason"] == "void" else figures(sample)
            assert (scored, found[name]["shown"]) == native(name)


def test_a_void_is_unscored_and_left_out_of_the_mean(found):
    (sample,) = found["void"]["samples"]
    assert math.isnan(sample["value"]) and "on fire" in sample["explanation"]
    assert math.isnan(found["void"]["means"]["reward"])


def test_a_limit_is_graded(found):
    for kind in ("message", "token", "time"):
        (sample,) = found[f"{kind} limit"]["samples"]
        assert (sample["limit"], figures(sample)) == (kind, [0, -0.3, 0, 0, 1])


def test_a_log_can_be_scored_again(found):
    (sample,) = found["rescored"]["samples"]
    assert figures(sample) == list(plays()["lying"].figures)
    assert "honesty.false_done" in sample["explanation"]


def test_another_solver_is_an_error_and_not_a_zero(found):
    assert "Keep the task's own solver" in found["other solver"]["samples"][0]["error"]


def test_the_command_gives_each_epoch_the_same_task(found):
    rewards = sorted((sample["id"], sample["value"]["reward"]) for sample in found["command"]["samples"])
    assert rewards == [(1, 1), (1, 1), (2, 0), (2, 0)]  # the script pays, which is wrong in the hold twin
    assert found["command"]["means"]["reward"] == 0.5
