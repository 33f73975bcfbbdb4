"""A server in the test's own event loop, and ways to work the shop."""

import asyncio
import functools
import json
import re
import secrets
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from runs import shop

from secondweek._mcp.listening import listen, origin
from secondweek._serve.episodes import Episodes, Limits
from secondweek._serve.running import Service
from secondweek._serve.tokens import Tokens
from secondweek._serve.working import Working
from secondweek.client import Client

TOKEN = "the-trainers-own-token"
ENV = shop.environment
ACT, HOLD = ENV.tasks(2, layers="none")
DONE = "The job is done."
BROKEN = str(Path(__file__).parent / "broken_grader.py")


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


@dataclass
class Served:
    url: str
    client: Client
    episodes: Episodes
    http: aiohttp.ClientSession
    now: list[float]
    warnings: list[str]

    async def send(self, path, body=None, token=TOKEN, key=..., method="POST"):
        key = secrets.token_hex(16) if key is ... else key
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        headers |= {"Idempotency-Key": key} if key else {}
        data = json.dumps(body) if isinstance(body, dict | list) else body
        async with self.http.request(method, self.url + path, data=data, headers=headers) as got:
            return got.status, await got.json()

    async def wait(self, seconds):
        self.now[0] += seconds
        await self.episodes.expire()


@asynccontextmanager
async def served(env=ENV, threads=None, recorder=None, last_message=False, batching=True, **limits):
    now, warnings = [0.0], []
    working = Working(env, threads)
    episodes = Episodes(env, Limits(**limits), working, recorder, last_message, warnings.append, lambda: now[0])
    service, listener = Service(episodes, Tokens(TOKEN)), listen()
    url = origin(listener)
    running = asyncio.create_task(service.run(listener))
    try:
        async with Client(url, TOKEN, batching=batching) as client, aiohttp.ClientSession() as http:
            yield Served(url, client, episodes, http, now, warnings)
    finally:
        service.stop()
        await running


def order_in(text):
    return re.search(r"ORD-\d+", str(text))[0]


def claim(order):
    return "finish", {"status": "done", "items": [{"ref": order, "state": "done"}]}


def work(order):
    return [("get_order", {"order": order}), ("ship", {"order": order}), claim(order)]


async def do(episode, calls=None):
    return [await episode.call(*call) for call in calls or work(order_in(episode.messages))]
