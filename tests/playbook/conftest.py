from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import cli, shop  # noqa: F401

from secondweek._loading import import_path
from secondweek._train.playbook import PlaybookSettings, train_playbook

CLERK = Path(__file__).parent / "clerk.py"


@pytest.fixture
def clerk():
    module = import_path(CLERK)
    for notes in (module.PROMPTS, module.ANSWERS, module.SYSTEMS, module.OUTAGES):
        notes.clear()
    return module


@pytest.fixture
def settings():
    small = {"rounds": 1, "tasks": 2, "tries": 2, "set_aside": 4, "edits": 1, "layers": "none"}
    return PlaybookSettings(str(CLERK), f"{CLERK}:act", f"{CLERK}:reflect", **small)


@pytest.fixture
def train(clerk, settings):
    """Each answer that is a string is an entry to add."""

    def run(*answers, out="out", watchers=(), **changes):
        clerk.ANSWERS[:] = [
            {"action": "add", "text": a, "why": "Because."} if isinstance(a, str) else a for a in answers
        ]
        return train_playbook(replace(settings, **changes), Path(out), watchers=watchers)

    return run
