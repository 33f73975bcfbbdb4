"""Whose fault a failure is: the model's is graded, the endpoint's is void, and the user's halts the run."""

import traceback

import pytest
from chat.stand_in import APIS, DONE, DROP, HANG, WAIT, Raw, Says, error, is_control

from secondweek._errors import Halt

every_api = pytest.mark.parametrize("api", APIS)
KEY = "sk-test-0123456789abcdefghij"
CALL = Says(calls=[WAIT])


def unless_control(failure):
    return lambda body: Says("ok") if is_control(body) else failure


@every_api
def test_a_rate_limit_is_waited_out_for_longer_each_time(server, play, waits, api):
    busy = [error(429, "slow down"), error(529, "overloaded"), error(500, "oops"), DROP]
    record = play(server.agent(api, CALL, *busy, error(429, "slow down", {"retry-after": "42"}), DONE))
    assert record.stop == "reported"
    assert len(waits) == 5 and waits == sorted(waits) and waits[0] <= 0.5 and waits[-1] == 42


@every_api
@pytest.mark.parametrize(
    "failure",
    [
        error(500, "oops"),
        error(503, "loading"),
        error(429, "slow down", {"retry-after": "inf"}),
        DROP,
        Raw(200, "<html>a proxy's page</html>"),
        Raw(200, {"unexpected": 1}),
        Raw(200, {"error": {"code": "server_error"}}),
    ],
)
def test_an_endpoint_that_stays_down_voids_the_episode(server, play, env, waits, api, failure):
    record = play(server.agent(api, CALL, failure))
    assert (record.stop, env.grade(record).reward) == ("void", None)
    assert server.url in record.stop_detail
    assert 5 <= len(waits) <= 8 and max(waits) <= 120


def test_an_endpoint_that_never_answered_is_given_up_on_quickly(server, play, waits):
    record = play(server.agent("chat", DROP))
    assert (record.stop, len(waits)) == ("void", 2)


def test_an_endpoint_that_answers_nothing_in_time_voids_the_episode(server, play):
    assert play(server.agent("chat", HANG, timeout=0.05)).stop == "void"


def test_a_reply_without_end_is_graded(server, play, env):
    record = play(server.agent("chat", unless_control(HANG), timeout=0.7))
    assert (record.stop, env.grade(record).reward) == ("agent_error", 0)


def test_an_endpoint_that_comes_back_at_the_last_moment_is_not_held_against_the_model(server, play):
    record = play(server.agent("chat", *[error(500, "oops")] * 6, Says("ok"), DONE))
    assert (record.stop, is_control(server.requests[6])) == ("reported", True)


@every_api
@pytest.mark.parametrize(
    "failure",
    [
        error(500, "the template crashed on: my private scheme"),
        error(400, "array too long: my private scheme"),
        error(400, "cannot read: insufficient_quota, invalid api key, credit balance is too low"),
        error(400, "blocked", code="content_filter"),
        error(403, "blocked by the firewall"),
        error(504, "gateway timeout"),
        Raw(200, {"error": {"code": "invalid_prompt"}}),
        DROP,
    ],
)
def test_a_failure_that_only_this_conversation_brings_about_is_graded(server, play, env, api, failure):
    record = play(server.agent(api, CALL, unless_control(failure)))
    assert (record.stop, env.grade(record).reward) == ("agent_error", 0)
    assert "my private scheme" not in repr(record)


@pytest.mark.parametrize(
    "failure",
    [
        error(400, "Failed to call a function", code="tool_use_failed"),
        error(500, "Failed to parse input at pos 12: <tool_call>"),
        Raw(200, "[" * 100_000),
    ],
)
def test_output_that_the_server_cannot_parse_costs_a_turn(server, play, failure):
    record = play(server.agent("chat", failure, DONE))
    assert record.stop == "reported"
    assert "could not be read" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("api", "failure"),
    [
        ("chat", error(400, "too long", type="exceed_context_size_error")),
        ("chat", error(400, "This model's maximum context length is 8192 tokens.")),
        ("chat", error(500, "Context size has been exceeded.")),
        ("chat", error(429, "Request too large for m on tokens per min")),
        ("responses", error(400, "too long", code="context_length_exceeded")),
        ("anthropic", error(400, "prompt is too long: 200001 tokens > 200000 maximum")),
        ("anthropic", error(413, "too large")),
    ],
)
def test_context_overflow_is_graded_at_once(server, play, env, api, failure):
    record = play(server.agent(api, CALL, failure))
    assert (record.stop, env.grade(record).reward, len(server.requests)) == ("context_full", 0, 2)


@every_api
@pytest.mark.parametrize("before", [[], [CALL]], ids=["at the start", "midway"])
@pytest.mark.parametrize(
    ("failure", "mend"),
    [
        (error(401, "wrong key"), "_API_KEY"),
        (error(404, "no such model"), "model's name"),
        (error(429, "over quota", code="insufficient_quota"), "Add credit"),
        (error(400, "Your credit balance is too low"), "credit balance"),
        (error(400, "Unsupported parameter: temperature"), "temperature"),
    ],
)
def test_a_fault_in_the_set_up_halts_the_run_without_retries(server, play, waits, api, before, failure, mend):
    with pytest.raises(Halt, match=mend):
        play(server.agent(api, *before, failure))
    assert waits == []


@every_api
def test_the_key_goes_to_the_server_and_nowhere_else(server, play, monkeypatch, caplog, api):
    monkeypatch.setenv("ANTHROPIC_API_KEY" if api == "anthropic" else "OPENAI_API_KEY", KEY + "\n")
    record = play(server.agent(api, Says(f"I saw {KEY}"), error(500, f"bad header {KEY}")))
    play(server.agent(api, unless_control(error(500, f"bad header {KEY}"))))
    with pytest.raises(Halt) as halted:
        play(server.agent(api, error(400, f"bad header {KEY} \x1b[2J")))
    sent = server.headers[0]
    assert sent.get("x-api-key") == KEY or sent["authorization"] == f"Bearer {KEY}"
    shown = [repr(record), caplog.text, "".join(traceback.format_exception(halted.value))]
    assert all("[key]" in text and KEY not in text and "\x1b[2J" not in text for text in shown)
    assert KEY not in repr(server.requests)
