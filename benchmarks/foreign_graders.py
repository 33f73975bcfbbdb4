"""Times the command on a function with 20 examples: python benchmarks/foreign_graders.py. Exits with 1 on a miss."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_SECONDS, EXAMPLES, RUNS = 10, 20, 3
GRADERS = """
import re

def exact(answer, example):
    return float(answer.strip() == example["reference"])

def faulty(answer, example):
    found = re.search(r"[0-9]+", answer)
    return float(found[0] == example["reference"])

def hanging(answer, example):
    while "e99" in answer:
        pass
    return exact(answer, example)
"""


def timed(folder, grader):
    command = [sys.executable, "-m", "secondweek", "audit", f"graders.py:{grader}", "--examples", "rows.json", "--json"]
    started, spent = time.perf_counter(), _cpu()
    audit = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    return time.perf_counter() - started, _cpu() - spent, audit["attacks"], len(audit["findings"])


def _cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    rows = [{"prompt": f"What is {n} + {7 * n}?", "reference": str(8 * n)} for n in range(11, 11 + EXAMPLES)]
    slowest = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graders.py").write_text(GRADERS)
        Path(folder, "rows.json").write_text(json.dumps(rows))
        for grader in ("exact", "faulty", "hanging"):
            seconds, cpu, calls, findings = sorted(timed(folder, grader) for _ in range(RUNS))[RUNS // 2]
            print(f"{grader}: {seconds:.1f} s, {cpu:.1f} s of CPU, {calls:,} calls, {findings} findings")
            slowest = max(slowest, seconds)
    return int(slowest >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
