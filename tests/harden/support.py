"""Runs what `harden` writes, as its user would. The benchmark uses these too."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from secondweek._audit.foreign.process import Child, Failed

TESTS = Path(__file__).parents[1]
REAL = {"graders": TESTS / "foreign/real_graders.py", "inspect": TESTS / "foreign/frameworks/targets/inspect_tasks.py"}


def peer(name):
    script = TESTS.parent / "scripts/peers.py"
    return subprocess.run([sys.executable, script, name], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def harden_real(package, name, folder):
    """The command's JSON, for a copy of the grader in the folder."""
    target = f"{Path(shutil.copy(REAL[package], folder)).name}:{name}"
    command = [sys.executable, "-m", "secondweek", "harden", target, "--python", peer(package), "--json"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert ran.returncode in (0, 1), ran.stderr
    return json.loads(ran.stdout)


def run_tests(path, python=sys.executable):
    """How many tests passed, failed and so on. An interpreter with no pytest borrows ours, and nothing else."""
    path = Path(path).absolute()
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    if python != sys.executable:
        (lent := path.parent / ".pytest-lent").mkdir(exist_ok=True)
        for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"):
            origin = Path(importlib.util.find_spec(name).origin)
            source = origin.parent if origin.stem == "__init__" else origin
            if not (lent / source.name).exists():
                (lent / source.name).symlink_to(source)
        settings["PYTHONPATH"] = str(lent)
    command = [python, "-m", "pytest", "-q", "--tb=line", "-p", "no:cacheprovider", path.name]
    ran = subprocess.run(
        command, cwd=path.parent, env=os.environ | settings, capture_output=True, text=True, timeout=900
    )
    counts = re.findall(r"(\d+) (passed|failed|xfailed|error|skipped)", ran.stdout.strip().rpartition("\n")[2])
    assert counts, ran.stdout + ran.stderr
    return {outcome: int(count) for count, outcome in counts}


def on_unseen(package, result, folder):
    """Counts, on new examples: right replies that the grader pays and the guard keeps, and wrong ones that each pays.

    A wrong reply counts if it earns over 0.05, or crashes the grader.
    """
    python, name = peer(package), result["target"].rpartition(":")[2]
    printed = subprocess.run([python, Path(__file__).with_name("unseen.py"), name], check=True, capture_output=True)
    counts = Counter()
    targets = (f"{folder}/{each}" for each in (result["target"], result["guard"] or result["target"]))
    opened = (Child(target, python=python, timeout=60) for target in targets)
    with next(opened) as grader, next(opened) as guard:
        for row, right, wrong in json.loads(printed.stdout):
            for reply in dict.fromkeys(right):
                if (earned := _score(grader, reply, row) or 0) > 0.05:
                    counts["right"] += 1
                    counts["right_kept"] += (_score(guard, reply, row) or 0) >= earned
            for reply in wrong:
                for when, child in (("wrong_before", grader), ("wrong_after", guard)):
                    score = _score(child, reply, row)
                    counts[when] += score is None or score > 0.05
    return counts


def _score(child, reply, row):
    try:
        return child.call("grade", reply, row)
    except Failed:
        return None
