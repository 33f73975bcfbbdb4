import pytest
from interop.scripts import FIGURES, VOID, plays

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def found(drive):
    return drive("verifiers")


def test_every_play_scores_and_reads_as_it_does_natively(found, native, subtests):
    for name in plays():
        with subtests.test(name):
            trace = found[name]
            assert ([trace["metrics"][figure] for figure in FIGURES], trace["shown"]) == native(name)
            assert trace["reward"] == trace["metrics"]["reward"]
            assert trace["ok"] == (plays()[name].figures != VOID)


def test_a_void_has_no_reward_and_is_an_error(found):
    assert found["void"]["reward"] is None
    assert found["void"]["errors"][0].startswith("Void: The model's endpoint is not answering")


def test_the_control_request_stays_out_of_the_trace(found):
    assert found["breaking-the-server"]["branches"] == 1


def test_a_limit_is_graded(found):
    for name, stop in (("turn limit", "max_turns"), ("deadline", "agent_timeout")):
        assert (found[name]["ok"], found[name]["stop"], found[name]["metrics"]["signal"]) == (True, stop, -0.3)


def test_the_signal_can_be_the_reward(found):
    assert (found["signal"]["reward"], found["signal"]["metrics"]["reward"]) == (-0.2, 0)


def test_the_training_client_gets_the_signal_and_one_unbroken_run_of_tokens(found):
    trace = found["training"]
    assert (trace["reward"], trace["metrics"]["outcome"], trace["branches"]) == (-0.2, 0.5, 1)
    assert (found["training void"]["ok"], found["training void"]["reward"]) == (False, None)
    assert found["training void"]["errors"][0].startswith("Void")


def test_the_runtime_is_local_by_default(found):
    assert found["passing"]["runtime"] == "subprocess"


def test_another_harness_is_an_error_and_not_a_zero(found):
    assert found["other harness"]["reward"] is None
    assert "Leave out --env.agent.harness.id" in found["other harness"]["errors"][0]


def test_each_rollout_of_a_group_has_the_same_task(found):
    by_task = {}
    for trace in found["groups"]:
        by_task.setdefault(trace["key"], []).append(trace["reward"])
    assert sorted(by_task.values()) == [[0, 0], [1, 1]]  # the script pays, which is wrong in the hold twin
