import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from secondweek._agents.chat import Message, ModelOptions, chat_agent, open_model
from secondweek._errors import Halt, SecondweekError

OPTIONS = ModelOptions(timeout=20)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as threads:
        yield threads


def arrival(path):
    deadline = time.monotonic() + 20
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.005)
    return path.read_text()


def answer(folder, number, reply):
    request = json.loads(arrival(folder / f"{number:06}.request.json"))
    (folder / f"{number:06}.reply.json").write_text(json.dumps(reply(request) if callable(reply) else reply))
    return request


def test_an_episode_is_played_through_files(tmp_path, play, pool):
    running = pool.submit(play, chat_agent(f"manual:{tmp_path}", OPTIONS))
    first = answer(tmp_path, 1, {"tool_calls": [{"name": "wait"}]})
    second = answer(tmp_path, 2, {"content": "Which one?"})
    finish = {"id": "a", "function": {"name": "finish", "arguments": '{"status": "failed"}'}}
    answer(tmp_path, 3, {"choices": [{"message": {"tool_calls": [finish]}}]})
    record = running.result()
    assert [(step.tool, step.status) for step in record.steps] == [(t, "ok") for t in ("wait", "say", "finish")]
    assert first["messages"] == list(record.messages)
    assert "finish" in [tool["function"]["name"] for tool in first["tools"]]
    assert second["messages"][-1]["content"] == record.steps[0].result.text


@pytest.mark.parametrize("mistake", ['{"content": "ha', '{"text": "Hi."}', '["content"]', '{"tool_calls": [{}]}'])
def test_a_mistyped_reply_can_be_mended(tmp_path, pool, mistake):
    model = open_model("manual", ModelOptions(manual_dir=str(tmp_path), timeout=20))
    asking = pool.submit(model.reply, [Message("user", "Well?")], schema={"type": "object"})
    arrival(tmp_path / "000001.request.json")
    (tmp_path / "000001.reply.json").write_text(mistake)
    arrival(tmp_path / "000001.problem.txt")
    request = answer(tmp_path, 1, {"content": {"fine": True}})
    assert json.loads(asking.result().text) == {"fine": True}
    assert request["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert not (tmp_path / "000001.problem.txt").exists()


def test_askers_that_share_a_folder_each_get_their_own_reply_and_never_an_old_one(tmp_path, pool):
    (tmp_path / "000001.reply.json").write_text('{"content": "stale"}')
    models = [open_model(f"manual:{tmp_path}", OPTIONS) for _ in range(2)]
    asking = [pool.submit(models[n % 2].reply, [Message("user", str(n))]) for n in range(4)]
    for number in range(2, 6):
        answer(tmp_path, number, lambda request: {"content": request["messages"][0]["content"]})
    assert [future.result().text for future in asking] == ["0", "1", "2", "3"]


def test_silence_halts_the_run_and_withdraws_the_request(tmp_path, play):
    with pytest.raises(Halt, match="--timeout"):
        play(chat_agent(f"manual:{tmp_path}", ModelOptions(timeout=0.05)))
    assert [path.name for path in tmp_path.glob("0*")] == ["000001.expired"]


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SecondweekError, match="manual:DIR"):
        chat_agent(f"manual:{tmp_path}/file/inside", OPTIONS)
