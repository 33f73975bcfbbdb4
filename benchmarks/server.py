"""`secondweek serve` under load: python benchmarks/server.py [--live N] [--episodes N]. Exits with 1 on a miss.

Linux only: it reads the server's memory and CPU time from /proc.
"""

import argparse
import asyncio
import json
import os
import random
import resource
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import secondweek
from secondweek._runs import open_run
from secondweek.client import Client

SHOP = str(Path(__file__).parent.parent / "tests" / "runs" / "shop.py")
TOKEN = secrets.token_hex(16)
AT_ONCE = 32
ABANDONED_EVERY = 100


class Server:
    def __init__(self, pid, url):
        self.pid, self.url = pid, url

    def megabytes(self):
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 2**20

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(env, *options):
    command = [sys.executable, "-m", "secondweek", "serve", env, "--port", "0", "--json", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"SECONDWEEK_TOKEN": TOKEN}) as process:
        try:
            yield Server(process.pid, json.loads(process.stdout.readline())["url"])
        finally:
            process.terminate()


async def many_live(count):
    """Every episode takes one step in turn, in a shuffled order: half in batches, and half on a connection each.

    Each is a different task. Every result and score is compared with that of the same calls made in process.
    """
    env = secondweek.load("finance")
    tasks = env.tasks(count, seed=1)
    agents = ["reference", "alternative", "overclaim"]
    records, verdicts = [], []
    for number, task in enumerate(tasks):
        records.append(secondweek.rollout(env, task, agents[number % len(agents)]))
        verdicts.append(env.grade(records[-1]))

    async def take(episode, steps, index):
        step = steps[index]
        if step.tool == "tell":
            await episode.tell(step.arguments["text"])
            return True
        same_turn = index > 0 and steps[index - 1].turn == step.turn and steps[index - 1].tool != "tell"
        return await episode.call(step.tool, step.arguments, same_turn=same_turn) == step.result

    with serving("finance") as server:
        singly = Client(server.url, TOKEN, retries=0, connections=len(tasks), batching=False)
        async with singly, Client(server.url, TOKEN, retries=0) as client:
            before, started = server.megabytes(), server.cpu_seconds()
            episodes = await asyncio.gather(*((singly if n % 4 < 2 else client).start(t) for n, t in enumerate(tasks)))
            same = [tuple(e.messages) == r.messages for e, r in zip(episodes, records, strict=True)]
            playing = list(zip(episodes, records, strict=True))
            for index in range(max(len(record.steps) for record in records)):
                random.Random(index).shuffle(playing)
                same += await asyncio.gather(*(take(e, r.steps, index) for e, r in playing if index < len(r.steps)))
            each = (server.megabytes() - before) / len(tasks)
            scores = await asyncio.gather(*map(client.score, episodes))
            same += [(s.signal, s.reasons) == (v.signal, v.reasons) for s, v in zip(scores, verdicts, strict=True)]
            cost = (server.cpu_seconds() - started) / len(tasks)
    text = (
        f"{len(tasks):,} live finance episodes: {len(same):,} requests, none failed, {same.count(False)} unlike those "
        f"in process; {each:.2f} MB and {cost * 1000:.0f} ms of the server's CPU an episode"
    )
    return text, all(same)


async def many_in_turn(count):
    """Short episodes, each a new task, all stored. One in a hundred is abandoned, and expires."""
    with tempfile.TemporaryDirectory() as folder:
        with serving(SHOP, "--out", folder, "--idle-seconds", 10) as server:
            async with Client(server.url, TOKEN, retries=0) as client:

                async def lane(tasks):
                    for number, task in tasks:
                        episode = await client.start(task)
                        order = episode.messages[-1]["content"].split()[-1].rstrip(".")
                        await episode.call("ship", {"order": order})
                        if number % ABANDONED_EVERY:
                            await episode.call("finish", {"status": "done", "items": [{"ref": order, "state": "done"}]})
                            await client.score(episode)

                sizes = []
                for tenth in range(10):
                    waiting = enumerate(await client.tasks(count // 10, seed=tenth))
                    await asyncio.gather(*(lane(waiting) for _ in range(AT_ONCE)))
                    sizes.append(server.megabytes())
        stored = sum(1 for _ in open_run(folder))
    # The scores kept for retries and the tasks' numbers reach their limits within the first 10,000.
    growth = max(sizes[2:]) - sizes[1]
    text = (
        f"{stored:,} of {count:,} episodes stored; MB after each tenth: {' '.join(f'{size:.1f}' for size in sizes)}; "
        f"{growth:+.1f} MB after the second"
    )
    return text, stored >= count and growth <= 0.05 * sizes[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", type=int, default=2_000, help="0 leaves this part out")
    parser.add_argument("--episodes", type=int, default=50_000, help="0 leaves this part out")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    missed = False
    for part, size in ((many_live, options.live), (many_in_turn, options.episodes)):
        if size:
            text, is_met = asyncio.run(part(size))
            print("ok  " if is_met else "MISS", text, flush=True)
            missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
