"""Runs of a model, against a stand-in server on loopback."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from secondweek import SecondweekError
from secondweek._agents.chat import ModelOptions
from secondweek._runs import Settings, run, summarise
from secondweek._workplace.seat import Usage

KEY = "sk-not-a-real-key-0123456789"


class GivesUpInTwoTurns(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests += 1
        self.server.together.wait(60)
        name, arguments = ("list_people", "{}") if len(body["messages"]) == 2 else ("finish", '{"status": "failed"}')
        call = {"id": "c", "type": "function", "function": {"name": name, "arguments": arguments}}
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        reply = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}).encode()
        self.send_response(200 if body["model"] == "m" else 404)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), GivesUpInTwoTurns) as server:
        server.requests, server.together = 0, threading.Barrier(1)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def settings(server, **options):
    url = f"http://127.0.0.1:{server.server_port}/v1"
    return Settings("shop.py", "openai:m", n=4, model=ModelOptions(url, input_price="1", output_price="2", **options))


def test_calls_are_concurrent_and_counted_and_the_key_is_not_stored(server):
    server.together = threading.Barrier(4)  # nothing is answered until four requests wait
    summary = summarise(run(settings(server), "r", workers=4).run)
    assert summary.stops == {"reported": 4} and summary.usage == Usage(720, 80, 880)
    assert not any(KEY in path.read_text() for path in Path("r").iterdir())


def test_the_cap_counts_an_episode_that_it_cut_short(server):
    for _ in range(2):
        ended = run(settings(server, max_total_tokens=300), "r", workers=1)
        assert "token cap" in ended.stopped
        assert (server.requests, summarise(ended.run).overall.episodes) == (3, 1)
    ended = run(settings(server, max_total_tokens=10_000), "r", workers=1)
    assert (ended.stopped, ended.played, summarise(ended.run).usage.input_tokens) == (None, 3, 9 * 90)


def test_a_mistyped_model_can_be_mended_in_place_but_not_swapped_later(server):
    assert "no model" in run(replace(settings(server), agent="openai:typo"), "r").stopped
    assert run(settings(server), "r").played == 4
    with pytest.raises(SecondweekError, match=r"--temperature was not given and is now 0\.5"):
        run(settings(server, temperature=0.5), "r")


def test_an_address_from_the_environment_is_compared_on_resume(server, monkeypatch):
    url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
    wanted = Settings("shop.py", "openai:m", n=2)
    assert run(wanted, "r").played == 2
    monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v2")
    with pytest.raises(SecondweekError, match=r"--base-url was .*/v1 and is now .*/v2"):
        run(replace(wanted, n=4), "r")
    assert run(replace(wanted, n=4, model=ModelOptions(f"{url}/v1")), "r").played == 2


def test_an_address_from_the_environment_is_not_stored_if_it_holds_a_password(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@127.0.0.1:{server.server_port}/v1")
    with pytest.raises(SecondweekError, match="no password"):
        run(Settings("shop.py", "openai:m", n=2), "r")
    assert not Path("r").exists()
