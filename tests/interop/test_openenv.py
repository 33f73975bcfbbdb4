import json

import pytest
from interop.scripts import FIGURES, plays

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def found(drive):
    return drive("openenv")


def test_every_play_scores_and_reads_as_it_does_natively(found, native, subtests):
    for name in plays():
        with subtests.test(name):
            played = found[name]
            assert ([played["result"][figure] for figure in FIGURES], played["shown"]) == native(name)
            *earlier, last = played["rewards"]
            assert last == played["result"]["reward"] and set(earlier) <= {0}


def test_nothing_of_the_grading_is_in_an_observation_or_in_the_state_before_the_end(found):
    for name in plays():
        assert all(rest == {"metadata": {}} for rest in found[name]["rest"])
        assert set(found[name]["early"]) == {None}
    assert found["tasks"] == [{"index": 0}, {"index": 1}]
    assert not any(word in json.dumps(found["action schema"]).lower() for word in (*FIGURES, "void", "grad"))


def test_only_the_trainer_can_void_and_only_before_the_end(found):
    assert (found["void"]["rewards"][-1], found["void"]["result"]["void"]) == (None, "It is down.")
    assert "VALIDATION_ERROR" in found["void action"]
    assert found["void after finish"] == 0


def test_text_after_the_report_is_checked(found):
    assert found["after finish"] == [1, 0]


def test_the_signal_can_be_the_reward(found):
    assert found["signal"]["rewards"][-1] == -0.2


def test_a_seed_fixes_the_task(found):
    assert [json.loads(message["content"])["remark"] for message in found["by seed"]] == ["disputed"] * 2 + ["fine"]
    assert found["by seed"][0]["tool_call_id"] == "mine"


def test_whatever_a_model_writes_gets_an_ordinary_error(found):
    reward, results = found["odd"]
    assert reward == 0 and [json.loads(result)["error"]["code"] for result in results] == ["invalid_request"] * 2


def test_a_trainers_mistake_is_named(found):
    assert "Call reset first" in found["step first"]
    assert found["http step"][0] == 400 and "WebSocket" in found["http step"][1]
    for message, words in zip(found["wrong resets"], ("from 0 to 1", "no option 'idx'", "Use train"), strict=True):
        assert words in message
