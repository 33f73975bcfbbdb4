"""What an episode costs in secondweek, Inspect, verifiers and OpenEnv. No model is timed. Linux only.

python benchmarks/side_by_side.py            one ten-call environment, written natively in each
python benchmarks/side_by_side.py finance    the reference's calls on finance tasks, through each adapter
python benchmarks/side_by_side.py workers    the gain from a second worker, in wall time: use a quiet machine
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from sides.common import FINANCE_SCRIPTS, WARM_UP

import secondweek

HERE = Path(__file__).resolve().parent

# Each is a framework, its episodes in a round, and its way of playing them.
COUNTER = {
    "secondweek, in process": ("secondweek", 2000, "run"),
    "Inspect": ("inspect", 48, "live"),
    "Inspect, live log off": ("inspect", 48, "off"),
    "verifiers": ("verifiers", 64),
    "secondweek, served": ("secondweek", 1200, "http"),
    "secondweek, served, no batching": ("secondweek", 320, "unbatched"),
    "OpenEnv, a WebSocket an episode": ("openenv", 320, "new"),
    "OpenEnv, WebSockets kept": ("openenv", 640, "kept"),
}
RATIOS = [
    ("secondweek, in process", "Inspect"),
    ("secondweek, in process", "Inspect, live log off"),
    ("secondweek, in process", "verifiers"),
    ("secondweek, served", "OpenEnv, a WebSocket an episode"),
    ("secondweek, served", "OpenEnv, WebSockets kept"),
    ("secondweek, served, no batching", "OpenEnv, a WebSocket an episode"),
]
A_PAIR_A_FAMILY = 14
FINANCE = {
    "secondweek run": ("secondweek", 20 * A_PAIR_A_FAMILY, "run"),
    "HTTP": ("secondweek", 20 * A_PAIR_A_FAMILY, "http"),
    "MCP over HTTP": ("secondweek", 5 * A_PAIR_A_FAMILY, "mcp"),
    "OpenEnv": ("openenv", 10 * A_PAIR_A_FAMILY, "kept"),
    "verifiers": ("verifiers", A_PAIR_A_FAMILY),
    "Inspect": ("inspect", A_PAIR_A_FAMILY, "live"),
}
WORKER_TASKS = 3000


def compare(job, sides, options):
    """Takes the sides in turn in each round, so that a change in the machine's load falls on all of them."""
    sides = {name: side for name, side in sides.items() if any(word in name for word in options.only)}
    scripts = finance_scripts(scaled(20 * A_PAIR_A_FAMILY, options)) if job == "finance" else []
    costs = {name: [] for name in sides}
    for _ in range(options.rounds):
        for name, (framework, n, *way) in sides.items():
            costs[name].append(cost(framework, [job, str(scaled(n, options)), *way], scripts))
    rates = {name: [1 / sum(parts) for parts in rounds] for name, rounds in costs.items()}
    print(f"{'':34}{'episodes a CPU-second':26}CPU ms an episode (client + server)")
    for name, rounds in costs.items():
        parts = " + ".join(f"{1000 * statistics.median(part):.2f}" for part in zip(*rounds, strict=True))
        print(f"{name:34}{spread(rates[name]):26}{parts}")
    for ours, theirs in RATIOS:
        if ours in rates and theirs in rates:
            print(f"{ours} / {theirs}: {spread([a / b for a, b in zip(rates[ours], rates[theirs], strict=True)])}")


def cost(framework, words, scripts):
    python = interpreter(framework)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, FINANCE_SCRIPTS).write_text(json.dumps(scripts))
        settings = os.environ | {"PYTHONPATH": str(HERE), "HOME": folder}
        return json.loads(output(python, "-m", f"sides.in_{framework}", *words, cwd=folder, env=settings))


@cache
def interpreter(framework):
    """secondweek gets one too, so that every side runs on the same build of Python."""
    peers = runpy.run_path(str(HERE.parent / "scripts/peers.py"))
    peers["PEERS"]["secondweek"], peers["EXTRAS"]["secondweek"] = (peers["PEERS"]["inspect"][0], []), "serve"
    return peers["interpreter"](framework)


def finance_scripts(n):
    env, scripts = secondweek.load("finance"), []
    for task in env.tasks(n + WARM_UP):
        record = secondweek.rollout(env, task, "reference")
        shown = [record.messages[-1]["content"], *(step.result.text for step in record.steps)]
        scripts.append({"shown": shown, "calls": [(step.tool, step.arguments) for step in record.steps]})
    print(
        f"{n} tasks, with {statistics.mean(len(script['calls']) for script in scripts[WARM_UP:]):.1f} calls an episode"
    )
    return scripts


def second_worker(options):
    n, seconds = scaled(WORKER_TASKS, options), {1: [], 2: []}
    for _ in range(options.rounds):
        for workers, times in seconds.items():
            with tempfile.TemporaryDirectory() as folder:
                run = f"-m secondweek run finance --agent reference -n {n} --workers {workers} --out run --json"
                started = time.perf_counter()
                assert json.loads(output(sys.executable, *run.split(), cwd=folder))["mean_reward"] == 1
                times.append(time.perf_counter() - started)
    for workers, times in seconds.items():
        print(f"{n} finance episodes with --workers {workers}: {spread(times)} s")
    print(f"Gain: {spread([one / two for one, two in zip(*seconds.values(), strict=True)])} times")


def scaled(n, options):
    return 2 * max(1, round(n * options.scale / 2))  # whole pairs


def spread(values):
    middle, low, high = (
        f"{value:.3g}" if value < 999 else f"{value:.0f}"
        for value in (statistics.median(values), min(values), max(values))
    )
    return f"{middle} ({low} to {high})" if len(values) > 1 else middle


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout.splitlines()[-1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["counter", "finance", "workers"], default="counter")
    parser.add_argument("--rounds", type=int, default=3, help="the median and the range are given")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of episodes")
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the sides whose names hold a word")
    chosen = parser.parse_args()
    if chosen.part == "workers":
        second_worker(chosen)
    else:
        compare(chosen.part, COUNTER if chosen.part == "counter" else FINANCE, chosen)
