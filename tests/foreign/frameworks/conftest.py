import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PEERS = Path(__file__).parents[3] / "scripts/peers.py"


@pytest.fixture(scope="session")
def peer(tmp_path_factory):
    """A peer's interpreter, in a network of its own that holds only loopback."""
    folder = tmp_path_factory.mktemp("peers")

    def offline(name):
        wrapper = folder / name
        if not wrapper.exists():
            python = subprocess.run([sys.executable, PEERS, name], check=True, stdout=subprocess.PIPE, text=True).stdout
            sandbox = "bwrap --dev-bind / / --unshare-net --die-with-parent"
            wrapper.write_text(f'#!/bin/sh\nexec {sandbox} {shlex.quote(python.strip())} "$@"\n')
            wrapper.chmod(0o755)
        return str(wrapper)

    return offline
