"""The engine's speed and memory: python benchmarks/engine.py [finance|operations]. Exits with 1 on a miss."""

import gc
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import secondweek
from secondweek._envs import finance, operations

TASKS, LIVE_EPISODES = 700, 1_000
LARGER = {
    "finance": lambda: finance.build(finance.harlow(size=10)),
    "operations": lambda: operations.build(operations.alder_point(size=10)),
}


def calls_per_cpu_second(env, tasks):
    """Whole episodes: the task is generated, the reference plays it, and the record is graded."""
    for task in env.tasks(20, seed=99):  # the company is built once a process
        env.grade(secondweek.rollout(env, task, "reference"))
    calls, started = 0, time.process_time()
    for task in tasks:
        record = secondweek.rollout(env, task, "reference")
        if env.grade(record).reward != 1:
            raise SystemExit(f"The reference failed {task}")
        calls += len(record.steps)
    return calls / (time.process_time() - started), calls / len(tasks)


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def megabytes_per_live_episode(env):
    """Every episode takes one step in turn, and all are held open to the end."""
    tasks = env.tasks(LIVE_EPISODES, seed=1)
    scripts = [[(s.tool, s.arguments) for s in secondweek.rollout(env, t, "reference").steps] for t in tasks]
    before = resident_bytes()
    episodes = [env.start(task) for task in tasks]
    for turn in range(max(map(len, scripts))):
        for episode, script in zip(episodes, scripts, strict=True):
            if turn < len(script):
                episode.call(*script[turn])
    grown = resident_bytes() - before
    if any(env.grade(episode.record).reward != 1 for episode in episodes):
        raise SystemExit("Interleaved episodes disturbed each other.")
    return grown / LIVE_EPISODES / 2**20


def help_seconds():
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "secondweek", "--help"], check=True, capture_output=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(7))


def main(name="finance"):
    env = secondweek.load(name)
    larger = LARGER[name]()
    memory = megabytes_per_live_episode(env)
    rate, calls = calls_per_cpu_second(env, env.tasks(TASKS))
    larger_rate, _ = calls_per_cpu_second(larger, larger.tasks(TASKS))
    rows = [len(each._workplace.base(each._company).table_of) for each in (env, larger)]
    seconds = help_seconds()
    results = [
        (f"{rate:,.0f} tool calls per CPU-second, at {calls:.1f} calls an episode", rate >= 2_000),
        (f"{memory:.2f} MB for each of {LIVE_EPISODES:,} interleaved live episodes", memory <= 1),
        (f"{rate / larger_rate:.2f} times the cost at {rows[1]:,} rows as at {rows[0]:,}", rate <= 2 * larger_rate),
        (f"{seconds:.2f} s for secondweek --help", seconds < 0.5),
    ]
    for text, is_met in results:
        print("ok  " if is_met else "MISS", text)
    return 0 if all(is_met for _, is_met in results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
