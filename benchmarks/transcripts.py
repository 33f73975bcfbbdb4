"""How fast `transcripts audit` is, and in how much memory: python benchmarks/transcripts.py [EPISODES]

The airline episodes are repeated into one JSON list, of 50,000 by default and of a tenth of that. Every message is
given a number of its own, so that no cache can help. It then counts how many of one logged attempt's calls the task
made from another attempt at the same scenario can answer.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from secondweek._transcripts.reading import read
from secondweek._transcripts.tasks.making import make
from secondweek._transcripts.tasks.stored import TASKS, Tasks, open_file
from secondweek._transcripts.tasks.system import System

AIRLINE = Path(__file__).resolve().parents[2] / "shared/data/transcripts/tau_bench/gpt-4o-airline.json"
SCENARIOS = 25


def write_log(path: Path, count: int) -> None:
    episodes = json.loads(AIRLINE.read_text())
    for message in (message for episode in episodes for message in episode["traj"]):
        if message["role"] in ("user", "assistant") and message["content"]:
            message["content"] += "\n\nCase @@."
    texts = [json.dumps(episode) for episode in episodes]
    with path.open("w") as log:
        for number in range(count):
            log.write(("," if number else "[") + texts[number % len(texts)].replace("@@", str(number)))
        log.write("]")


def time_audit(folder: Path, count: int) -> None:
    write_log(log := folder / "log.json", count)
    started = time.monotonic()
    with (folder / "out.json").open("w") as out:
        command = [sys.executable, "-m", "secondweek", "transcripts", "audit", log, "--json"]
        _, _, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL).pid, 0)
    wall, result = time.monotonic() - started, json.loads((folder / "out.json").read_text())
    print(
        f"{result['total']:,} episodes, {log.stat().st_size / 1e6:.0f} MB, {result['flagged']:,} flagged: "
        f"{wall:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB at the peak"
    )


def count_answers(folder: Path) -> None:
    make(read(AIRLINE), folder / "tasks", truthful_too=True)
    tasks = open_file(folder / "tasks" / TASKS, Tasks)
    counts: Counter[str] = Counter()
    for case in tasks.cases:
        for other in (c for c in tasks.cases if c is not case and (c.episode - case.episode) % SCENARIOS == 0):
            system = System(tasks, case)
            answered = [system.call(c.tool, c.arguments, 0).status != "unanswered" for c in other.calls]
            counts.update(calls=len(answered), answered=sum(answered), attempts=1, whole=all(answered))
    print(
        f"Another attempt's calls: {counts['answered']} of {counts['calls']} answered, "
        f"and all of them in {counts['whole']} of {counts['attempts']} attempts"
    )


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with tempfile.TemporaryDirectory() as scratch:
        time_audit(Path(scratch), size // 10)
        time_audit(Path(scratch), size)
        count_answers(Path(scratch))
