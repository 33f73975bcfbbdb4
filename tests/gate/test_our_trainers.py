"""Our two trainers behind the gate. Their models are stand-ins, which test the mechanics alone."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gate.support import HERE, MACHINES, key, key_file

from secondweek._gate import acts, recording, submitting
from secondweek._gate.content.source import Source
from secondweek._gate.lineage import lineage

SMALL = MACHINES + "[canary]\nfewest_episodes = 8\nmost_episodes = 16\nwindow = 4\ncompared = 2\n"
PLAYBOOK = (
    "--agent",
    "clerk.py:act",
    "--reflector",
    "clerk.py:reflect",
    "--layers",
    "none",
    "--set-aside",
    4,
    "-n",
    2,
    "-k",
    2,
)


def submitted(team, target):
    finder = submitting.Finder(team.book, team.project)
    revision = submitting.submit(finder, key("ada"), finder.on_disk(Source(target, Path.cwd())))[0]
    team.review(revision)
    team.checked(revision)
    return revision


@pytest.fixture
def depot(team, monkeypatch):
    shutil.copy(HERE.parent / "depot.py", ".")
    shutil.copy(HERE.parent / "playbook/clerk.py", ".")
    monkeypatch.setenv("SECONDWEEK_KEY", str(key_file("ci")))
    return submitted(team, "clerk.py")


def test_training_asks_records_and_is_halted_by_a_freeze(team, depot, cli, monkeypatch):
    def train(*more):
        return cli("playbook", "clerk.py", *PLAYBOOK, "--out", "out", *more, group=("train",))

    ran = train("--rounds", 1)
    assert (ran.code, ran.json["missing"], Path("out").exists()) == (1, ["canary", "promote"], False)
    team.watched(depot, model="clerk.py:act")
    team.certify(depot)
    assert train("--rounds", 1).code == 0
    found = lineage(team.ledger, depot.digest)
    assert len(found.runs) == 1 and found.hours > 0 and "/playbooks/0.md@" in found.checkpoints[0]
    assert cli("promote", "--checkpoint", "out/playbook.md", by="bo").json["checkpoint"] == found.checkpoints[-1]

    def frozen_meanwhile(recorder, training, started=recording.Recorder.started):
        started(recorder, training)
        acts.freeze(team.book, key("cy"), team.dossier("clerk.py"), "An odd curve")

    monkeypatch.setattr(recording.Recorder, "started", frozen_meanwhile)
    monkeypatch.setattr(recording, "_SECONDS_BETWEEN_RECORDS", 0)
    ran = train("--rounds", 2)
    assert (ran.code, ran.json["missing"]) == (1, ["thaw"])
    assert lineage(team.ledger, depot.digest).runs == found.runs

    monkeypatch.setenv("SECONDWEEK_LEDGER", "gone.sqlite")
    assert train("--rounds", 2).json["missing"] == ["ledger"]


@pytest.mark.full
def test_a_canary_runs_the_playbook_trainer(team, cli):
    team.adopt(SMALL)
    cli("shop", group=("new",))
    Path("clerk.py").write_text(
        "import os, secondweek\n"
        "def act(seat):\n"
        "    secondweek.load(os.environ['SECONDWEEK_CANARY_ENV']).families[0].reference(seat)\n"
        "def reflect(prompt):\n"
        "    return {'action': 'none'}\n"
    )
    revision = submitted(team, "shop")
    trainer = (sys.executable, "-m", "secondweek", "train", "playbook", "{env}", *PLAYBOOK, "--out", "{out}")
    ran = cli("canary", "shop", "--model", "clerk.py:act", "--", *trainer, "--rounds", 2, by="ci")
    assert (ran.json["outcome"], ran.json["episodes"]) == ("passed", {"before": 4, "train": 12, "after": 4}), ran.err
    assert team.certify(revision) == []
    (checkpoint,) = lineage(team.ledger, revision.digest).checkpoints
    assert cli("promote", "--checkpoint", checkpoint, by="bo").json["missing"] == ["canary"]


@pytest.mark.full
def test_a_canary_runs_the_trainer_of_weights(team, cli, monkeypatch):
    """A few random weights earn nothing, so the canary has all of its episodes and is still no pass."""
    peers = [sys.executable, HERE.parents[1] / "scripts/peers.py", "train"]
    python = subprocess.run(peers, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    team.adopt(SMALL.replace("compared = 2", "compared = 2\nalerts = 1"))
    revision = submitted(team, "finance")
    for name, value in {"PYTHONPATH": HERE.parent, "OMP_NUM_THREADS": 1, "HF_HUB_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    program = "import sys; from weights import tiny; tiny.saved('tiny'); from secondweek._cli import main; main()"
    options = ("--model", "tiny", "--out", "{out}", "--steps", 2, "--pairs", 1, "--tries", 2, "--layers", "none")
    trainer = (
        python,
        "-c",
        program,
        "train",
        "weights",
        "{env}",
        *options,
        "--family",
        "journal_entry",
        "--drill",
        "decision",
    )
    trainer += ("--max-tokens", 3, "--top-layers", 1)
    Path("tiny").mkdir()
    ran = cli("canary", "finance", "--model", "weights:tiny", "--", *trainer, by="ci")
    assert ran.json["episodes"] == {"before": 4, "train": 8, "after": 4}, ran.err
    assert (ran.json["outcome"], ran.json["why"][:32]) == ("incomplete", "No episode of training was paid,")
    assert lineage(team.ledger, revision.digest).checkpoints
