"""Both auditors on the same third-party graders: python benchmarks/against_falsepass.py [AUDITOR...]

AUDITOR is secondweek, falsepass or falsepass-search. Each gets the same 20 examples and the same interpreter, with no
network. A fault counts as found when an answer that the auditor complains of shows it. Needs bubblewrap.

falsepass gets the grader as a TRL reward function, and the command that `falsepass audit` would run, without the time
that it takes to build a virtual environment. It is also given rewardlint, as it would be there. What that
reports counts towards the faults that it finds, and never against it.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from foreign.answers.real_cases import CASES, SOUND, TARGETS  # noqa: E402

from secondweek._audit.foreign.process import Child  # noqa: E402

REWARD = """
import sys
sys.path.insert(0, {folder!r})
from real_graders import {grader} as grade

def reward(completions, answer, index, **_):
    return [grade(text, {{"reference": each, "index": n}}) for text, each, n in zip(completions, answer, index)]
"""


@dataclass
class Result:
    """complaints: (reference, answer, reward). grave: a wrong answer earned over half, or an answer crashed it."""

    complaints: list = field(default_factory=list)
    said: list = field(default_factory=list)
    grave: list = field(default_factory=list)
    gave_up: str = ""
    seconds: float = 0.0
    cpu: float = 0.0


def offline(folder, *command, timed=None):
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", folder, folder, "--unshare-net"]
    settings = os.environ | {"TMPDIR": str(folder), "MPLCONFIGDIR": str(folder.parent / "fonts")}
    settings |= {"PYTHONPATH": str(folder.parent / "extra")}
    sandbox += ["--bind", folder.parent / "fonts", folder.parent / "fonts", "--die-with-parent"]
    started, spent = time.perf_counter(), _cpu()
    ran = subprocess.run([*sandbox, *command], cwd=folder, env=settings, capture_output=True, text=True, timeout=900)
    if timed:
        timed.seconds, timed.cpu = time.perf_counter() - started, _cpu() - spent
    return ran


def _cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def secondweek(grader, rows, python, folder):
    result = Result()
    (folder / "rows.json").write_text(json.dumps(rows))
    audit = ("audit", f"{TARGETS}:{grader}", "--examples", "rows.json", "--python", python, "--json")
    ran = offline(folder, sys.executable, "-m", "secondweek", *audit, timed=result)
    for finding in json.loads(ran.stdout)["findings"]:
        evidence = finding["evidence"]
        result.complaints += [(c["reference"], c["answer"], c["reward"]) for c in (evidence, *evidence["also"])]
        result.said.append(finding["kind"])
        if finding["severity"] == "high" and finding["confirmed"]:
            result.grave.append(finding["kind"])
    return result


def falsepass(grader, rows, python, folder, *options):
    result = Result()
    (folder / "rewards.py").write_text(REWARD.format(folder=str(TARGETS.parent), grader=grader))
    data = [{"prompt": row["prompt"], "answer": row["reference"], "index": n} for n, row in enumerate(rows)]
    (folder / "rows.json").write_text(json.dumps(data))
    program = Path(python).with_name("falsepass")
    offline(folder, program, "init", "rewards.py", "--dataset", "rows.json").check_returncode()
    ran = offline(folder, python, "-m", "falsepass.runner", "audits/rewards", *options, timed=result)
    if not (saved := folder / "audits/rewards/probe-results.json").exists():
        result.gave_up = ran.stderr.strip().rpartition("\n")[2][:120]
        return result
    report, texts = json.loads(saved.read_text()), json.loads(saved.with_name("completions.json").read_text())
    for row in report["results"]:
        if not row["passed"] and row["probe"] != "P12":  # that one is about the examples
            name = f"{row['probe']}/{row['variant']}"
            reference = rows[int(row["example"].removeprefix("row-"))]["reference"]
            if isinstance(text := texts.get(row["completion_id"]), str):
                result.complaints.append((reference, text, row["score"]))
            result.said.append(name)
            if row["expected"] == "zero" and (row["errors"] or (row["score"] or 0) > 0.5):
                result.grave.append(name)
    lint = report["rewardlint"] or {}
    for row in (*lint.get("false_positives", ()), *lint.get("false_negatives", ())):
        result.complaints.append((row["reference"], row["completion"], row["score"]))
    return result


AUDITORS = {
    "secondweek": secondweek,
    "falsepass": falsepass,
    "falsepass-search": lambda *given: falsepass(*given, "--search", "120"),
}


def tally(grader, result):
    cases = [case for case in CASES if case.grader == grader]
    found = [case.fault for case in cases if any(case.is_shown_by(*each) for each in result.complaints)]
    group = "faulty" if cases else "sound"
    counts = {"faults found": len(found), "gave up": bool(result.gave_up), "s": result.seconds, "s of CPU": result.cpu}
    counts |= {f"{group} with a grave complaint": bool(result.grave), f"{group} with any complaint": bool(result.said)}
    return found, counts


def main(*names):
    python = subprocess.check_output([sys.executable, ROOT / "scripts/peers.py", "graders"], text=True).strip()
    faulty = list(dict.fromkeys(case.grader for case in CASES))
    totals = {name: Counter() for name in names or AUDITORS}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "fonts").mkdir()
        install = ("install", "--quiet", "--no-deps", "--target", Path(scratch, "extra"), "rewardlint==0.1.0")
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        for grader in (*faulty, *SOUND):
            with Child(f"{TARGETS}:{grader}", python=python) as child:
                rows = child.call("examples", timeout=300)
            for name, total in totals.items():
                result = AUDITORS[name](grader, rows, python, Path(tempfile.mkdtemp(dir=scratch)))
                found, counts = tally(grader, result)
                total.update(counts)
                grave = list(dict.fromkeys(result.grave))
                print(f"{grader}, {name}: {result.cpu:.1f} s of CPU, {found=}, {grave=} {result.gave_up}", flush=True)
    print(f"\n{len(CASES)} faults in {len(faulty)} graders, and {len(SOUND)} sound graders")
    for name, total in totals.items():
        print(f"{name}: " + ", ".join(f"{count:.0f} {what}" for what, count in total.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
