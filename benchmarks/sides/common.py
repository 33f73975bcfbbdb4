"""The job that every side does, the stand-in model's script, and the stopwatch."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

ADDS = 9  # and a `finish`, which makes ten calls
AT_ONCE = 16
WARM_UP = 4
FINANCE_SCRIPTS = "finance.json"


def request(step):
    return f"Please add {step} to CTR-1, {ADDS} times."


def step_of(number):
    return 1 + number % 1000


@cache
def counter_calls(request):
    add = ("add", {"counter": "CTR-1", "amount": int(re.search(r"add (\d+)", request)[1])})
    return [add] * ADDS + [("finish", {"status": "done", "items": [{"ref": "CTR-1", "state": "done"}]})]


@cache
def finance_scripts():
    """For each task, what the reference is shown and its calls. Made in another process, so that no world is cached."""
    return json.loads(Path(FINANCE_SCRIPTS).read_text())


def next_call(job, shown):
    """What the stand-in model does, given the texts of the request and of the results so far."""
    return counter_calls(shown[0])[len(shown) - 1] if job == "counter" else _finance_calls()[tuple(shown)]


@cache
def _finance_calls():
    scripts = finance_scripts()
    return {tuple(s["shown"][: turn + 1]): call for s in scripts for turn, call in enumerate(s["calls"])}


def measure(play, n, *servers):
    """Prints the CPU-seconds an episode, of this process and of each server. `play(first, n)` gives the rewards."""

    def used():
        return [time.process_time(), *map(_cpu_seconds, servers)]

    play(0, WARM_UP)
    before = used()
    rewards = play(WARM_UP, n)
    after = used()
    if (rewards := list(rewards)) != [1] * n:
        sys.exit(f"Every episode should earn 1, but they earned {rewards}")
    print(json.dumps([(end - start) / n for start, end in zip(before, after, strict=True)]))


async def in_lanes(lane, first, n):
    """Shares the episodes' numbers between lanes that run at once. Each lane gives a list of rewards."""
    numbers = iter(range(first, first + n))
    lanes = await asyncio.gather(*(lane(numbers) for _ in range(min(AT_ONCE, n))))
    return [reward for rewards in lanes for reward in rewards]


@contextmanager
def listening(module, *words):
    """Runs a module that serves on the socket whose number it is given last. Gives its process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", module, *words, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield process, f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.terminate()


def _cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
