"""The demo runs from a wheel, and from a git URL, with no checkout in reach."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_runs_the_demo(source, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", "--quiet", "--no-compile", requirement, cwd=tmp_path)

    demo = json.loads(run(programs / "secondweek", "demo", "--json", cwd=tmp_path))
    assert [agent["agent"] for agent in demo["agents"] if agent["reward"]] == ["careful"]
    for name in ("finance", "operations", "software"):  # each needs its package data
        code = f"import secondweek; print(secondweek.load({name!r}).digests)"
        assert source == "git" or run(programs / "python", "-c", code, cwd=tmp_path) == run(
            sys.executable, "-c", code, cwd=ROOT
        )
