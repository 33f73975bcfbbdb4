"""python -m sides.in_secondweek counter|finance N run|http|unbatched|mcp"""

import asyncio
import json
import os
import secrets
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path

import secondweek
from secondweek._runs.runner import run
from secondweek._runs.settings import Settings
from secondweek.client import Client
from sides.common import WARM_UP, counter_calls, finance_scripts, in_lanes, measure

job, n, way = sys.argv[1], int(sys.argv[2]), sys.argv[3]
source = str(Path(__file__).with_name("counter.py")) if job == "counter" else job


def tasks_of(env, n):
    return env.tasks(2 * n)[::2] if job == "counter" else env.tasks(n)


class Chosen(Settings):
    def tasks(self, env):
        return tasks_of(env, self.n)


def in_process(first, n):
    """What `secondweek run` does, resuming after the warm-up. The rewards are read back once the clock stops."""
    ended = run(Chosen(source, "reference", n=first + n), "run", workers=1)
    return (stored.head.verdict.reward for stored in islice(ended.run, first, None))


async def over_http(episode, calls):
    for name, arguments in calls:
        await episode.call(name, arguments)


async def over_mcp(episode, calls):
    from mcp import Client as McpClient

    async with McpClient(episode.mcp_url) as agent:
        await agent.list_tools()
        for name, arguments in calls:
            await agent.call_tool(name, arguments)


async def lane(client, tasks, numbers):
    rewards = []
    for number in numbers:
        episode = await client.start(tasks[number])
        calls = (
            counter_calls(episode.messages[-1]["content"]) if job == "counter" else finance_scripts()[number]["calls"]
        )
        await (over_mcp if way == "mcp" else over_http)(episode, calls)
        rewards.append((await client.score(episode)).reward)
    return rewards


def served():
    os.environ["SECONDWEEK_TOKEN"] = secrets.token_hex(16)
    tasks = tasks_of(secondweek.load(source), n + WARM_UP)
    command = [sys.executable, "-m", "secondweek", "serve", source, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, asyncio.Runner() as loop:
        try:
            client = Client(json.loads(server.stdout.readline())["url"], batching=way != "unbatched")
            measure(lambda first, n: loop.run(in_lanes(partial(lane, client, tasks), first, n)), n, server)
            loop.run(client.close())
        finally:
            server.terminate()


if way == "run":
    measure(in_process, n)
else:
    served()
