import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

import secondweek
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.process import Child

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


@pytest.fixture(scope="module")
def audited(request, peer):
    """Audits a name in the test module's TARGETS, with its PEER. One process serves all, since imports are slow."""
    children = []

    @contextmanager
    def reopened(target, python, timeout, memory_mb):
        if children and children[0].is_running:
            children[0].spec = target
            opened = children[0].call("open", target, {}, timeout=300)
            children[0].adapter, children[0].methods = opened["adapter"], opened["methods"]
        else:
            children[:] = [Child(target, python=python, timeout=30)]
        yield children[0]

    def audit(name, **options):
        target = name if ":" in name else f"{Path(__file__).parent / 'targets' / request.module.TARGETS}:{name}"
        with patch.object(targets, "open_grader", reopened):
            return secondweek.audit(target, python=peer(request.module.PEER), **options)

    yield audit
    for child in children:
        child.close()
