"""python -m sides.in_verifiers counter|finance N"""

import asyncio
import sys
from pathlib import Path

from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig

from sides.common import AT_ONCE, listening, measure

job, n = sys.argv[1], int(sys.argv[2])
sys.path.append(str(Path(__file__).parent))  # a taskset must be a top-level module


def play(first, n):
    taskset = {"id": "counter-taskset" if job == "counter" else "secondweek-verifiers", "n": first + n}
    config = EvalConfig(
        env={"taskset": taskset, "agent": {"runtime": {"type": "subprocess"}}},
        model=job,
        client={"type": "eval", "base_url": url, "api_key_var": "NO_KEY"},
        select={"skip": first},
        max_concurrent=AT_ONCE,
        push=False,
        rich=None,
    )
    return [episode.traces[0].reward for episode in asyncio.run(run_eval(config))]


with listening("sides.model") as (_, url):
    measure(play, n)
