import json

import jsonschema
import pytest
from chat.stand_in import FINISH, WAIT, Says

import secondweek
from secondweek._agents.chat.constrained import call_schema, describe


def call(tool, arguments):
    return json.dumps({"call": {"tool": tool, "arguments": arguments}})


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_episode_runs_with_no_native_tools(server, play, api):
    script = [Says(call(*WAIT)), Says(call("say", {"text": "Which?"})), Says(call(*FINISH))]
    record = play(server.agent(api, *script, constrained=True))
    assert [(step.tool, step.status) for step in record.steps] == [(t, "ok") for t in ("wait", "say", "finish")]
    request = server.requests[-1]
    turns = request.get("messages") or request["input"]
    assert "tools" not in request and "json_schema" in json.dumps(request.get("text") or request["response_format"])
    assert [turn["role"] for turn in turns] == ["system", "user", *["assistant", "user"] * 2]
    assert "wait(minutes?: integer)" in turns[0]["content"]
    assert turns[3]["content"] == record.steps[0].result.text


@pytest.mark.parametrize(
    ("text", "tool", "status"),
    [
        (f"```json\n{call(*WAIT)}\n```", "wait", "ok"),
        (f"<think>{call(*FINISH)}</think>{call(*WAIT)}", "wait", "ok"),
        ('{"tool": "wait", "arguments": {}}', "wait", "ok"),
        (call(*WAIT)[:-4], "wait", "invalid"),
        ('{"call": 3}', "", "invalid"),
        (call("say", {"text": 3}), "say", "invalid"),
        ("It is paid.", "say", "ok"),
    ],
)
def test_output_from_a_server_that_ignores_the_schema(server, play, text, tool, status):
    record = play(server.agent("chat", Says(text), Says(call(*FINISH)), constrained=True))
    assert (record.steps[0].tool, record.steps[0].status, record.stop) == (tool, status, "reported")


def test_the_schema_admits_the_reference_solutions_and_refuses_nonsense(env, task):
    validator = jsonschema.Draft202012Validator(call_schema(env.start(task).tools))
    steps = [s for t in env.tasks(6) for s in secondweek.rollout(env, t, "reference").steps if s.tool != "say"]
    assert steps and all(validator.is_valid(json.loads(call(s.tool, s.arguments))) for s in steps)
    for nonsense in [("fly", {}), ("wait", {"hours": 1}), ("finish", {}), ("finish", {"status": "great"})]:
        assert not validator.is_valid(json.loads(call(*nonsense)))


def test_the_description_is_compact_and_leaves_out_no_argument(env, task):
    tools = env.start(task).tools
    lines = describe(tools).splitlines()[-len(tools) :]
    for tool, line in zip(tools, lines, strict=True):
        assert all(word in line for word in [tool["name"], *tool["parameters"].get("properties", ())])
    assert len(describe(tools)) < 0.6 * len(json.dumps(tools))
