"""Time and memory to report on a large run: python benchmarks/large_run.py [EPISODES]

The run is made of real finance episodes, by four agents, repeated under new tasks. It takes about 2 GB of
temporary disk. Exits with 1 if a limit is missed.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import secondweek
from secondweek import _runs
from secondweek._runs import lines
from secondweek._runs.playing import Job
from secondweek._runs.store import EPISODES
from secondweek._workplace.seat import Usage

SECONDS, MEGABYTES = 10, 500
TRIES = 4
AGENTS = ("reference", "alternative", "always-act", "overclaim")


def build(folder: Path, episodes: int) -> Path:
    samples: dict[tuple[str, str], list[tuple[_runs.Head, bytes]]] = {}
    for agent in AGENTS:
        small = _runs.run(_runs.Settings("finance", agent, n=28), folder / agent).run
        for _, line in small.lines():
            head = lines.head_of(line)
            samples.setdefault((head.task.family, head.task.case), []).append((head, line))
    settings = replace(small.manifest.settings, n=episodes // TRIES // 2, k=TRIES, layers="mixed", oversight=True)
    large, rng = _runs.Run(folder / "large", small.manifest), random.Random(0)
    large.path.mkdir()
    large.save(replace(small.manifest, settings=settings))
    with (large.path / EPISODES).open("wb") as file:
        for number, task in enumerate(settings.tasks(secondweek.load("finance")), 1):
            for attempt in range(1, TRIES + 1):
                head, line = rng.choice(samples[task.family, task.case])
                usage = Usage(rng.randrange(5000, 50_000), rng.randrange(2000), rng.randrange(100_000))
                place = {"id": Job(number, attempt, task).id, "number": number, "attempt": attempt}
                file.write(lines.with_head(line, replace(head, task=task, usage=usage, **place)))
        file.flush()
        os.fsync(file.fileno())
    return large.path


def main() -> int:
    episodes = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as folder:
        run = build(Path(folder), episodes)
        start = time.perf_counter()
        command = [sys.executable, "-m", "secondweek", "report", str(run), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            output = child.stdout.read()
            used = os.wait4(child.pid, 0)[2]
        seconds, megabytes = time.perf_counter() - start, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)
        print(f"{json.loads(output)['episodes']:,} episodes, {(run / EPISODES).stat().st_size / 1e9:.1f} GB")
    print(f"report: {seconds:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of processor), {megabytes:.0f} MB")
    return int(seconds > SECONDS or megabytes > MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
