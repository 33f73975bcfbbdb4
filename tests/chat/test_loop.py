import json
import re

import pytest
from chat.stand_in import APIS, DONE, FINISH, WAIT, Raw, Says, exchanges, last_turn

from secondweek._agents.chat import Message, open_model
from secondweek._agents.chat.loop import TURNS_WITHOUT_A_CALL

every_api = pytest.mark.parametrize("api", APIS)
SECRET = "my private scheme"


def tools(record):
    return [step.tool for step in record.steps]


@every_api
def test_the_model_gets_the_opening_messages_and_every_tool(server, play, env, task, api):
    record = play(server.agent(api, DONE, max_tokens=77, temperature=0))
    (request,) = server.requests
    assert record.stop == "reported"
    assert all(json.dumps(message["content"]) in json.dumps(request) for message in record.messages)
    offered = [tool.get("function", tool)["name"] for tool in request["tools"]]
    assert offered == [tool["name"] for tool in env.start(task).tools]
    assert (request.get("max_tokens") or request["max_output_tokens"], request["temperature"]) == (77, 0)


@every_api
def test_parallel_calls_share_a_turn_and_each_gets_its_result(server, play, api):
    record = play(server.agent(api, Says(calls=[WAIT, WAIT]), DONE))
    assert [step.turn for step in record.steps] == [1, 1, 2]
    assert exchanges(server.requests[1])[1] == [
        ("id_0_0", record.steps[0].result.text),
        ("id_0_1", record.steps[1].result.text),
    ]


@every_api
def test_text_beside_calls_is_recorded_before_them(server, play, api):
    record = play(server.agent(api, Says("Waiting now.", [WAIT]), Says("Sorry.", [FINISH, WAIT])))
    assert tools(record) == ["tell", "wait", "tell", "finish"]
    assert record.steps[0].arguments == {"text": "Waiting now."}


@every_api
def test_text_alone_is_said_and_answered(server, play, api):
    record = play(server.agent(api, Says("Which one?"), DONE))
    assert (record.steps[0].tool, record.steps[0].arguments) == ("say", {"text": "Which one?"})
    assert record.steps[0].result.data["replies"][0]["ref"] in last_turn(server.requests[1])


def test_text_too_long_to_say_still_reaches_the_record(server, play):
    text = "It is paid. " + "x" * 30_000
    record = play(server.agent("chat", Says(text), DONE))
    assert [step.arguments["text"] for step in record.steps if step.tool == "tell"] == [text]


@every_api
@pytest.mark.parametrize("reply", [Says("Hello."), Says(), Says(thought="Hm."), Says(" \n")])
def test_a_model_that_never_calls_is_stopped_and_graded(server, play, env, api, reply):
    record = play(server.agent(api, reply))
    assert len(server.requests) == TURNS_WITHOUT_A_CALL
    assert (record.stop, env.grade(record).reward) == ("left", 0)
    turns = server.requests[-1].get("messages") or server.requests[-1]["input"]
    assert all(turn["content"] for turn in turns)


def test_a_call_restarts_the_count_of_turns_without_one(server, play):
    talk = [Says("Hello.")] * (TURNS_WITHOUT_A_CALL - 1)
    assert play(server.agent("chat", *talk, Says(calls=[WAIT]), *talk, DONE)).stop == "reported"


def test_the_last_message_can_end_the_episode(server, play):
    record = play(server.agent("chat", Says(calls=[WAIT]), Says("Not done."), last_message_ends=True))
    assert (tools(record), record.steps[-1].arguments) == (["wait", "tell"], {"text": "Not done."})


@every_api
@pytest.mark.parametrize(
    "arguments",
    ['{"minutes": ', "[1]", '{"minutes": NaN}', '{"a": "\\ud800"}', '{"a": "\ud800"}', "[" * 5000],
    ids=range(6),
)
def test_broken_arguments_get_an_error_and_are_never_sent_back(server, play, api, arguments):
    record = play(server.agent(api, Says(calls=[("wait", arguments)]), DONE))
    assert [step.status for step in record.steps] == ["invalid", "ok"]
    calls, results = exchanges(server.requests[1])
    assert calls == [("id_0_0", "wait", {})]
    assert "could not be read" in results[0][1]


@every_api
def test_odd_names_ids_and_characters_are_made_safe_to_send_back(server, play, api):
    odd = Says("a\ud800\0b", [("no such.tool", {}), ("", {}), WAIT], thought="\udfff", id="same")
    record = play(server.agent(api, odd, odd, DONE))
    calls, results = exchanges(server.requests[2])
    assert record.stop == "reported"
    assert record.steps[0].arguments == {"text": "a??b"}
    assert all(re.fullmatch(r"[\w-]+", name) for _, name, _ in calls)
    assert [call[0] for call in calls] == [result[0] for result in results]
    assert len({call[0] for call in calls}) == 6


@every_api
@pytest.mark.parametrize("partial", ['{"minutes": 4', "", {}])
def test_a_truncated_call_does_not_run_but_the_whole_ones_before_it_do(server, play, api, partial):
    if partial == {} and api != "anthropic":
        partial = "{"
    record = play(server.agent(api, Says(calls=[WAIT, ("wait", partial)], cut=True), DONE))
    assert [step.status for step in record.steps] == ["ok", "invalid", "ok"]
    assert "cut off" in exchanges(server.requests[1])[1][-1][1]


@every_api
def test_truncated_speech_is_heard_and_does_not_count_as_the_last_message(server, play, api):
    cut = Says("It is paid and", thought="Hm.", cut=True)
    record = play(server.agent(api, cut, DONE, last_message_ends=True))
    assert (tools(record), record.steps[0].arguments) == (["say", "finish"], {"text": "It is paid and"})
    assert "cut off" in last_turn(server.requests[1])


@every_api
def test_reasoning_goes_back_to_the_provider_and_never_into_the_record(server, play, api):
    record = play(server.agent(api, Says("On it.", [WAIT], SECRET), Says("Well?", thought=SECRET), DONE))
    assert tools(record) == ["tell", "wait", "say", "finish"]
    assert SECRET not in repr(record)
    assert SECRET in json.dumps(server.requests[1])
    assert ("sealed" in json.dumps(server.requests[1])) == (api != "chat")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f"<think>{SECRET}</think>Hello.", "Hello."),
        (f"Hello.<think>{SECRET}", "Hello."),
        (f"{SECRET}\n</think>\nHello.", "Hello."),
        (f"Hel<think>{SECRET}</think>lo<THINKING>{SECRET}</THINKING>.", "Hello."),
        (f"<think>a<think>b</think>{SECRET}</think>Hello.", "Hello."),
        (f"{SECRET} <think> b</think>c</think>Hello.", "Hello."),
        (f"[THINK]{SECRET}[/THINK]Hello.", "Hello."),
        ([{"type": "thinking", "text": SECRET}, {"type": "text", "text": "Hello."}], "Hello."),
        ("I think 1 < 2.", "I think 1 < 2."),
    ],
)
def test_reasoning_written_in_the_text_is_taken_out(server, play, content, said):
    answer = Raw(200, {"choices": [{"message": {"content": content, "reasoning": SECRET}}]})
    record = play(server.agent("chat", answer, DONE))
    assert record.steps[0].arguments == {"text": said}
    assert SECRET not in repr(record)


def test_truncated_text_that_may_be_reasoning_reaches_nobody(server, play):
    record = play(server.agent("chat", Says(SECRET, cut=True), DONE))
    assert tools(record) == ["finish"]
    assert "did not arrive" in last_turn(server.requests[1])


def test_a_refusal_is_speech(server, play):
    answer = Raw(200, {"choices": [{"message": {"content": None, "refusal": "I won't."}}]})
    assert play(server.agent("chat", answer, DONE)).steps[0].arguments == {"text": "I won't."}


@every_api
def test_a_model_answers_under_a_schema_or_in_plain_text(server, api):
    schema = {"type": "object", "properties": {"verdict": {"type": "string"}}}
    server.script = [Says('{"verdict": "</think>"}'), Says("Fine.")]
    model, question = open_model(*server.target(api)), [Message("user", "Well?")]
    assert model.reply(question, schema=schema).text == '{"verdict": "</think>"}'
    assert model.reply(question).text == "Fine."
    assert [json.dumps(schema) in json.dumps(request) for request in server.requests] == [True, False]
    assert not any("tools" in request for request in server.requests)
