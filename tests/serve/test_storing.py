"""Served episodes as a run, and the command itself."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from runs.support import SECONDWEEK, contents, wait_until
from serve.support import ACT, BROKEN, ENV, HOLD, do, in_a_loop, served

from secondweek import SecondweekError, load
from secondweek._errors import Halt
from secondweek._mcp.listening import listen
from secondweek._runs import Settings
from secondweek._serve.recording import recording
from secondweek.client import Client, Refused


@in_a_loop
async def test_episodes_are_stored_as_a_run_that_other_commands_read(cli, shop):
    env, settings = load(shop), Settings(str(shop), "serve")
    for _ in range(2):
        with recording(Path("out"), env, settings) as recorder:
            async with served(env, recorder=recorder) as server:
                for task in (ACT, HOLD, ACT):
                    episode = await server.client.start(task)
                    await do(episode)
                    await server.client.score(episode)
                await server.client.start(HOLD)
                await server.wait(10**6)
                await server.client.start(HOLD)  # live when the server stops
    heads = [head for head, _ in contents("out").values()]
    assert {head.label: (head.verdict.reward, head.stop) for head in heads} == {
        **dict.fromkeys(("1", "1.2", "1.3", "1.4"), (1, "reported")),
        **dict.fromkeys(("2", "2.4"), (0, "reported")),
        **dict.fromkeys(("2.2", "2.5"), (0, "left")),
        **dict.fromkeys(("2.3", "2.6"), (None, "void")),
    }
    assert [cli(*command).code for command in (("show", "out", "2.2"), ("regrade", "out"))] == [0, 0]
    assert cli("show", "out", "--json").json["mean_reward"] == 0.5
    with pytest.raises(SecondweekError, match="holds a run of shop"), recording(Path("out"), load(BROKEN), settings):
        pass


@in_a_loop
async def test_a_full_disk_costs_no_score_and_stops_new_episodes():
    class Full:
        def add(self, *episode):
            raise Halt("No space left on device.")

    async with served(recorder=Full()) as server:
        episode = await server.client.start(ACT)
        await do(episode)
        assert (await server.client.score(episode)).reward == 1
        with pytest.raises(Refused, match="No space left"):
            await server.client.start(ACT)


def test_what_cannot_be_served_is_explained(cli, shop, monkeypatch):
    monkeypatch.delenv("SECONDWEEK_TOKEN", raising=False)
    assert cli("run", shop, "--agent", "idle", "-n", 2, "--out", "other").code == 0
    before = Path("other/episodes.jsonl").read_bytes()
    with listen() as taken:
        for arguments, words in (
            (["nowhere"], "No environment is called"),
            ([shop, "--port", taken.getsockname()[1]], "is in use"),
            ([shop, "--port", 0, "--out", "other"], "did not write"),
            ([shop, "--idle-seconds", "inf"], "finite"),
        ):
            ran = cli("serve", *arguments)
            assert ran.code == 2 and words in ran.err
    monkeypatch.setenv("SECONDWEEK_TOKEN", "hunter2")
    ran = cli("serve", shop)
    assert ran.code == 2 and "16 or more" in ran.err and "hunter2" not in ran.err
    assert Path("other/episodes.jsonl").read_bytes() == before


@pytest.mark.full
@in_a_loop
async def test_the_command_serves_on_loopback_expires_by_itself_and_saves_on_sigterm(shop):
    variables = {name: value for name, value in os.environ.items() if name != "SECONDWEEK_TOKEN"}
    command = [*SECONDWEEK, "serve", shop, "--port", "0", "--out", "out", "--idle-seconds", "0.2", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=variables, text=True) as process:
        try:
            ready = json.loads(process.stdout.readline())
            token_file = Path(ready["token_file"])
            token = token_file.read_text()
            assert ready["url"].startswith("http://127.0.0.1:") and token_file.stat().st_mode & 0o077 == 0
            async with Client(ready["url"], token) as client:
                episode = await client.start(ENV.tasks(2)[0])
                wait_until(lambda: contents("out"), process)
                assert (await client.score(episode)).expired
        finally:
            process.send_signal(signal.SIGTERM)
        printed = "".join(process.communicate())
    assert process.returncode == 0 and not token_file.exists()
    assert token not in printed + json.dumps(ready) + "".join(path.read_text() for path in Path("out").iterdir())
