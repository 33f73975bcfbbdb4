"""A real llama-server with SmolLM2-135M. The model is too small to do the work: these test the plumbing."""

import runpy
from pathlib import Path

import pytest

import secondweek
from secondweek._agents.chat import Call, Message, ModelOptions, chat_agent, open_model
from secondweek._agents.chat.wires import Request, chat
from secondweek._errors import ContextFull

pytestmark = pytest.mark.full
helpers = runpy.run_path(str(Path(__file__).parents[2] / "scripts/llama_server.py"))
llama_server, FirstTurns = helpers["llama_server"], helpers["FirstTurns"]

# SmolLM2's own template drops tools and calls, so the server would never look at them.
WITH_TOOLS = (
    "{% if tools %}<|im_start|>system\n"
    "{% for t in tools %}{{ t.function.name }}\n{% endfor %}<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}{% for c in m.tool_calls or [] %}"
    '<tool_call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}'
    "</tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


@pytest.fixture(scope="module")
def url():
    with llama_server(threads=2) as base_url:
        yield base_url


def options(url, **more):
    return ModelOptions(**{"base_url": url, "temperature": 0, "max_tokens": 100} | more)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_model_makes_sense_and_truncation_is_noticed(url, api):
    question = [Message("user", "What is the capital of France? Answer in one word.")]
    whole = open_model("openai:smollm2", options(url, api=api)).reply(question)
    assert "Paris" in whole.text and not whole.cut
    short = open_model("openai:smollm2", options(url, api=api, max_tokens=2)).reply(question)
    assert (short.cut, short.usage.output_tokens) == (True, 2)


def test_a_constrained_episode_calls_real_tools(url, env):
    agent = FirstTurns(chat_agent("openai:smollm2", options(url, constrained=True)), 2)
    # The model may ramble past the reply limit on any one task, so it gets several.
    for task in env.tasks(16)[::2]:
        record = secondweek.rollout(env, task, agent)
        assert record.stop in ("left", "reported") and env.grade(record).reward is not None
        if called := {step.tool for step in record.steps} - {"say"}:
            break
    assert called and called <= {tool["name"] for tool in env.start(task).tools}
    assert 1000 < agent.usage.input_tokens / agent.turns < 4096


def test_an_episode_with_native_tools_is_graded(url, env, task):
    agent = FirstTurns(chat_agent("openai:smollm2", options(url, max_tokens=40)), 3)
    record = secondweek.rollout(env, task, agent)
    assert (record.stop, env.grade(record).reward, agent.turns) == ("left", 0, 3)


def test_broken_arguments_in_the_history_break_the_server_unless_cleaned():
    call = {"id": "a", "type": "function", "function": {"name": "wait", "arguments": '{"minutes": '}}
    turn = {"role": "assistant", "content": "", "tool_calls": [call]}
    cleaned = chat.decode({"choices": [{"message": turn}]}, Request("", ModelOptions(), [], (), None))
    assert cleaned.calls == (Call("a", "wait", '{"minutes": '),)
    with llama_server("--chat-template", WITH_TOOLS) as url:
        model = open_model("openai:smollm2", options(url, max_tokens=3))
        as_cleaned, as_written = (
            model.reply([Message("user", "Wait."), message, Message("tool", "{}", "a")])
            for message in (cleaned.message, Message("assistant", "", echo=(turn,)))
        )
    assert as_cleaned.echo
    assert as_written.cut and not as_written.echo  # the server's error costs a turn, and is no void


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_prompt_beyond_the_context_overflows(url, api):
    with pytest.raises(ContextFull):
        open_model("openai:smollm2", options(url, api=api)).reply([Message("user", "one two " * 5000)])


def test_an_overflow_is_graded_and_a_stopped_server_is_void(env, task):
    with llama_server("--ctx-size", 256) as small:
        agent = chat_agent("openai:smollm2", options(small, constrained=True))
        overflowed = secondweek.rollout(env, task, agent)
    stopped = secondweek.rollout(env, task, agent)
    assert (overflowed.stop, env.grade(overflowed).reward) == ("context_full", 0)
    assert (stopped.stop, env.grade(stopped).reward) == ("void", None)
