import json
import pickle
import subprocess
import sys
from dataclasses import asdict

import pytest
from chat.stand_in import DONE

from secondweek._agents.chat import Message, ModelOptions, chat_agent, is_model
from secondweek._agents.chat.wires import Request, chat
from secondweek._errors import SecondweekError

URL = "http://127.0.0.1:1/v1"  # never reached: each of these fails before any request


def test_which_names_are_models():
    assert all(map(is_model, ["openai:llama3:8b", "anthropic:m", "manual", "manual:a/b"]))
    assert not any(map(is_model, ["reference", "openai.py:agent", "manual.py:agent"]))


def test_options_survive_json_and_pickle():
    options = ModelOptions(base_url=URL, max_cost="1.50")
    assert ModelOptions(**json.loads(json.dumps(asdict(options)))) == pickle.loads(pickle.dumps(options))


def test_importing_loads_no_sdk():
    code = "import sys, secondweek._agents.chat; print({'openai', 'anthropic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("spec", "options", "mend"),
    [
        ("openai:m", {}, "OPENAI_API_KEY"),
        ("anthropic:m", {}, "ANTHROPIC_API_KEY"),
        ("openai:", {}, "openai:MODEL"),
        ("openai:m", {"max_cost": "5"}, "--input-price"),
        ("openai:m", {"input_price": "1"}, "--output-price"),
        ("openai:m", {"max_cost": "NaN"}, "plain number"),
        ("openai:m", {"input_price": "$1"}, "plain number"),
        ("openai:m", {"output_price": "-1"}, "plain number"),
        ("openai:m", {"max_tokens": 0}, "--max-tokens"),
        ("openai:m", {"timeout": float("nan")}, "--timeout"),
        ("openai:m", {"temperature": -1}, "--temperature"),
        ("openai:m", {"api": "other"}, "chat or responses"),
        ("openai:m", {"base_url": "localhost:8080"}, "not an address"),
        ("openai:m", {"base_url": "http://127.0.0.1:port"}, "not an address"),
        ("openai:m", {"base_url": "http://me:hunter2@127.0.0.1:1"}, "no password"),
        ("anthropic:m", {"base_url": URL, "constrained": True}, "Leave them out"),
    ],
)
def test_bad_options_are_refused_with_their_mend(spec, options, mend):
    with pytest.raises(SecondweekError, match=mend) as refused:
        chat_agent(spec, ModelOptions(**options))
    assert "hunter2" not in str(refused.value)


def test_a_mangled_key_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2\nmore")
    with pytest.raises(SecondweekError, match="Set it again") as refused:
        chat_agent("openai:m", ModelOptions(base_url=URL))
    assert "hunter2" not in str(refused.value)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(SecondweekError, match=r'pip install "\.\[anthropic\]"'):
        chat_agent("anthropic:m", ModelOptions(base_url=URL))


def test_the_address_can_come_from_the_environment(server, play, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    server.script = [DONE]
    assert play(chat_agent("openai:m", ModelOptions())).stop == "reported"


def test_openai_itself_gets_the_newer_name_for_the_reply_limit():
    body = chat.encode(Request("m", ModelOptions(max_tokens=5), [Message("user", "Hi.")], (), None))
    assert (body["max_completion_tokens"], body.get("max_tokens")) == (5, None)
