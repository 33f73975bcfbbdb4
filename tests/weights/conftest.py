import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from runs.support import cli  # noqa: F401

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def drive(tmp_path_factory):
    """Runs `drive_NAME.py` where torch and TRL are, with no network. Gives what it found."""

    def found(name):
        peers = [sys.executable, TESTS.parent / "scripts/peers.py", "train"]
        python = subprocess.run(peers, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        home = tmp_path_factory.mktemp(name)
        settings = os.environ | {"HOME": str(home), "PYTHONPATH": str(TESTS), "OMP_NUM_THREADS": "1"}
        offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
        subprocess.run(
            [*offline, python, "-m", f"weights.drive_{name}"], cwd=home, env=settings, check=True, timeout=1800
        )
        return json.loads((home / "found.json").read_text())

    return found
