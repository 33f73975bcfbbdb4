import json
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from secondweek._cli import main
from secondweek._runs import open_run

SECONDWEEK = [sys.executable, "-m", "secondweek"]
SAMPLE = Path(__file__).parent / "format_1"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    """An empty working folder but for shop.py."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Path(shutil.copy(Path(__file__).parent / "shop.py", tmp_path))


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as leaving:
            main([str(argument) for argument in arguments])
        return Ran(leaving.value.code, *capfd.readouterr())

    return run


def edit(path, old, new):
    """Change a module as a user would between two commands."""
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    for name in [name for name, module in sys.modules.items() if vars(module).get("__file__") == str(path)]:
        del sys.modules[name]


def contents(folder):
    run = open_run(folder)
    return {stored.head.id: (stored.head, run.record(stored)) for stored in run}


def lines_in(folder):
    path = Path(folder, "episodes.jsonl")
    return path.read_bytes().splitlines(keepends=True) if path.exists() else []


def wait_until(condition, process=None):
    deadline = time.monotonic() + 90
    while not condition():
        assert process is None or process.poll() is None, "the command ended first"
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
