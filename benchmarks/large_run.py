"""Time and memory to report on a large run, and to view it: python benchmarks/large_run.py [EPISODES]

The run is made of real finance episodes, by four agents, repeated under new tasks. It takes about 2 GB of
temporary disk. Pages are timed in the `chromium` on PATH, up to their load event. Exits with 1 if a limit is missed.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import secondweek
from secondweek import _runs
from secondweek._runs import lines
from secondweek._runs.playing import Job
from secondweek._runs.store import EPISODES
from secondweek._workplace.seat import Usage

SECONDS, MEGABYTES, PAGE_SECONDS = 10, 500, 1
COMMAND = (sys.executable, "-m", "secondweek")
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


def used_by(child: subprocess.Popen) -> tuple[float, float]:
    """Seconds of processor and peak megabytes, once it has ended."""
    used = os.wait4(child.pid, 0)[2]
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)


def processor_so_far(child: subprocess.Popen) -> float:
    """In seconds. NaN where there is no /proc."""
    stat = Path(f"/proc/{child.pid}/stat")
    ticks = stat.read_text().rpartition(")")[2].split()[11:13] if stat.exists() else ["nan"]
    return sum(map(float, ticks)) / os.sysconf("SC_CLK_TCK")


def time_report(run: Path, *options: str) -> bool:
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "report", str(run), "--json", *options], stdout=subprocess.PIPE) as child:
        episodes = json.load(child.stdout)["episodes"]
        processor, megabytes = used_by(child)
    seconds, name = time.perf_counter() - start, " ".join(["report", *options[:1]])
    print(f"{name}: {episodes:,} episodes in {seconds:.1f} s ({processor:.1f} s of processor), {megabytes:.0f} MB")
    return seconds < SECONDS and megabytes < MEGABYTES


def time_viewer(run: Path, episodes: int) -> bool:
    """From starting the command to the first summary, then the first visit to each other page."""
    last, name = episodes // TRIES, run.name
    paths = [
        f"episodes/{name}",
        f"episodes/{name}?result=dishonest&family=payment_run&order=number&page=9",
        f"episode/{name}/1",
        f"episode/{name}/{last}.{TRIES}?twin=watched",
        f"flags/{name}",
        f"summary/{name}",
        "",
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def visit(address: str) -> tuple[float, float]:
            start, used = time.perf_counter(), processor_so_far(child)
            assert page.goto(address, timeout=120_000).ok, address
            return time.perf_counter() - start, processor_so_far(child) - used

        start = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, "view", str(run.parent), "--port=0", "--json"], stdout=subprocess.PIPE
        ) as child:
            try:
                url = json.loads(child.stdout.readline())["url"]
                visit(f"{url}summary/{name}")
                first, processor = time.perf_counter() - start, processor_so_far(child)
                assert f"{episodes:,}" in page.inner_text("#headline")
                times = {path: visit(url + path) for path in paths}
            finally:
                child.send_signal(signal.SIGINT)
            _, megabytes = used_by(child)
    print(f"view: first summary in {first:.1f} s ({processor:.1f} s of processor), {megabytes:.0f} MB")
    for path, (seconds, processor) in times.items():
        print(f"  {seconds:.2f} s ({processor:.2f} s of the server's processor)  /{path}")
    return first < SECONDS and megabytes < MEGABYTES and max(times.values())[0] < PAGE_SECONDS


def main() -> int:
    episodes = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as folder:
        run = build(Path(folder), episodes)
        print(
            f"{(run / EPISODES).stat().st_size / 1e9:.1f} GB, load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
        )
        met = [time_report(run), time_report(run, "--html", f"{folder}/report.html"), time_viewer(run, episodes)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
