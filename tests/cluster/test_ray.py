"""A real cluster of two nodes on loopback. Neither node can see the user's files or this checkout."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from runs.support import Ran, lines_in

from secondweek._runs import open_run
from secondweek._workplace.seat import Usage

pytestmark = pytest.mark.full
ROOT = Path(__file__).parents[2]
RAY = ("--ray", "127.0.0.1:6379")

AGENT = """
import os, signal, time
from pathlib import Path

from helping import NOTES
from shop import careful, dying


def read_up(seat):
    assert "Count the boxes." in seat.messages[0]["content"]
    seat.tell(Path("data/greeting.txt").read_text())
    node = os.environ.get("NODE")
    if node:
        (NOTES / node).touch()
        while not ((NOTES / "head").exists() and (NOTES / "second").exists()):
            time.sleep(0.05)
        try:
            (NOTES / "worker killed").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    careful(seat)


def stays_on_second(seat):
    if os.environ.get("NODE") == "second":
        (NOTES / "in hand").touch()
        time.sleep(600)
    while os.environ.get("NODE") and not (NOTES / "in hand").exists():
        time.sleep(0.05)
    careful(seat)
"""


@dataclass
class Cluster:
    process: subprocess.Popen
    project: Path
    notes: Path

    def __call__(self, *arguments, kill_second_at=None):
        asked = {"arguments": list(map(str, arguments)), "folder": str(self.project), "kill_second_at": kill_second_at}
        print(json.dumps(asked, default=str), file=self.process.stdin, flush=True)
        return Ran(*json.loads(self.process.stdout.readline()))

    def lines(self, run):
        return sorted(lines_in(self.project / run))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    base = tmp_path_factory.mktemp("ray")
    project, notes, home = (base / name for name in ("project", "notes", "home"))
    for folder in (project / "data", notes, home):
        folder.mkdir(parents=True)
    shutil.copy(ROOT / "tests/runs/shop.py", project)
    (project / "agent.py").write_text(AGENT)
    (project / "helping.py").write_text(f"from pathlib import Path\nNOTES = Path({str(notes)!r})\n")
    (project / "data/greeting.txt").write_text("Good morning.")
    (project / "playbook.md").write_text("Count the boxes.")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    # A copy, so that both ends have the same library however long this takes.
    shutil.copytree(ROOT / "src", base / "src")

    python = subprocess.check_output([sys.executable, ROOT / "scripts/peers.py", "ray"], text=True).strip()
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "PYTHONUNBUFFERED": "1",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_memory_monitor_refresh_ms": "0",
        "RAY_health_check_period_ms": "1000",
    }
    walls = ["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--bind", "/", "/", "--dev", "/dev"]
    walls += ["--proc", "/proc", "--tmpfs", "/tmp", "--bind", base, base]
    for kept in (ROOT, *(folder for folder in Path(python).parents if folder.name == "peers")):
        walls += ["--bind", kept, kept]  # either may be under /tmp
    walls += ["--bind", base / "src", ROOT / "src"]
    command = [*walls, python, Path(__file__).with_name("two_nodes.py"), project, ROOT / "src", base / "src"]
    with subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Cluster(process, project, notes)
        process.kill()


def test_a_run_equals_a_local_one_though_a_worker_is_killed(cluster):
    run = ("run", "shop.py", "--agent", "agent.py:read_up", "--playbook", "playbook.md", "-n", 12, "-k", 2, "--json")
    ran = cluster(*run, "--out", "spread", *RAY)
    assert (ran.code, ran.json["episodes"], ran.json["mean_reward"]) == (0, 24, 1), ran.err
    assert {"head", "second", "worker killed"} <= {note.name for note in cluster.notes.iterdir()}
    assert cluster(*run, "--out", "local", "--workers", 1).code == 0
    assert cluster.lines("spread") == cluster.lines("local")
    assert cluster(*run, "--out", "local", *RAY).json["played"] == 0


def test_an_episode_that_kills_every_worker_is_void_and_the_rest_go_on(cluster):
    ran = cluster("run", "shop.py", "--agent", "agent.py:dying", "-n", 2, "--out", "dying", "--json", *RAY)
    assert (ran.code, ran.json["void"], ran.json["mean_reward"]) == (0, 1, 1), ran.err
    assert b"died 4 times" in b"".join(cluster.lines("dying"))


def test_a_models_cap_holds_across_workers_and_its_run_resumes(cluster):
    run = ("run", "shop.py", "--agent", "openai:m", "--base-url", "http://127.0.0.1:8001/v1", "-n", 4, "--json")
    capped = cluster(*run, "--out", "model", "--workers", 1, "--max-total-tokens", 500, *RAY)
    assert (capped.code, capped.json["episodes"]) == (2, 2) and "token cap is reached: 500" in capped.json["error"]
    assert open_run(cluster.project / "model").spent() == Usage(450, 50)
    assert cluster(*run, "--out", "model").code == cluster(*run, "--out", "model-local").code == 0
    assert cluster.lines("model") == cluster.lines("model-local")


def test_an_audit_finds_what_a_local_one_does(cluster):
    audit = ("audit", "shop.py", "--seeds", 2, "--attacks", 40, "--json")
    spread, local = cluster(*audit, *RAY), cluster(*audit)
    assert spread.json.get("findings"), spread.err
    assert spread.json == local.json


def test_a_manifest_is_ranked_as_it_is_locally_and_resumes(cluster):
    folder = cluster.project / "graders"
    (folder / "task").mkdir(parents=True)
    (folder / "lax.py").write_text("def grade(answer, example):\n    return float(example['reference'] in answer)\n")
    (folder / "task/task.toml").write_text("")
    rows = [{"prompt": f"What is {n} + 9?", "reference": str(n + 9)} for n in range(4)]
    (cluster.project / "rows.json").write_text(json.dumps(rows))
    targets = [{"target": f"{folder}/lax.py:grade", "examples": "../rows.json"}, "task", "./gone.py:grade"]
    (folder / "all.json").write_text(json.dumps(targets))

    def audit(out, *more):
        ran = cluster("audit", "--manifest", "graders/all.json", "--out", out, "--json", *more)
        assert ran.code == 1, ran.err
        files = sorted((cluster.project / out).glob("*.json"))
        return ran.json, [json.loads(file.read_text()) for file in files]

    (_, spread), (_, local) = audit(".spread", *RAY), audit(".local")
    assert spread == local and any(each["findings"] for each in spread if "lax" in each["target"])
    again, _ = audit(".spread", *RAY)
    assert [each["resumed"] for each in again["targets"] if "lax" in each["name"]] == [True]


def test_a_lost_node_loses_and_doubles_nothing(cluster):
    """Last, as it leaves one node."""
    run = ("run", "shop.py", "--agent", "agent.py:stays_on_second", "-n", 8, "--json")
    ran = cluster(*run, "--out", "node", *RAY, kill_second_at=cluster.notes / "in hand")
    assert (ran.code, ran.json["episodes"], ran.json["void"]) == (0, 8, 0), ran.err
    assert cluster(*run, "--out", "no-node", "--workers", 1).code == 0
    assert cluster.lines("node") == cluster.lines("no-node")
