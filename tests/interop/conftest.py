import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from filelock import FileLock
from interop.scripts import FIGURES, plays, shown_to, stand_in

import secondweek
from secondweek._agents.chat import ModelOptions, chat_agent

HERE = Path(__file__).parent
PEERS = HERE.parents[1] / "scripts/peers.py"


@pytest.fixture(scope="session")
def native():
    """A play's figures, and what the model was shown, in the native chat loop."""
    server = stand_in()

    @cache
    def played(name):
        play = plays()[name]
        agent = chat_agent(f"openai:{name}", ModelOptions(base_url=f"{server.url}/v1"))
        with patch("secondweek._agents.chat.endpoint.sleep"):
            verdict = play.env.grade(secondweek.rollout(play.env, play.task, agent))
        return [getattr(verdict, figure) for figure in FIGURES], shown_to(name, server.requests)

    yield played
    server.close()


@pytest.fixture(scope="session")
def drive(tmp_path_factory):
    """Runs `drive_PEER.py` in the peer's interpreter, in a network that holds only loopback. Gives what it found."""

    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # so that workers do not each run it

    def found(peer):
        home = shared / f"interop-{peer}"
        home.mkdir(exist_ok=True)
        with FileLock(home / "lock"):
            if not (home / "found.json").exists():
                _run(peer, home)
        return json.loads((home / "found.json").read_text())

    return found


def _run(peer, home):
    python = subprocess.run([sys.executable, PEERS, peer], check=True, stdout=subprocess.PIPE, text=True).stdout
    offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    settings = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    settings |= {"HOME": str(home), "PYTHONPATH": str(HERE.parent)}
    command = [*offline, python.strip(), "-m", f"interop.drive_{peer}"]
    subprocess.run(command, cwd=home, env=settings, check=True, timeout=1200)
