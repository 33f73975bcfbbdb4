"""Playbooks, their control and a swarm, with SmolLM2-135M on finance drills. Run `make llama-server` first."""

import argparse
import json
import runpy
import shlex
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

helpers = runpy.run_path(str(Path(__file__).parents[1] / "scripts/llama_server.py"))
ARMS = ("playbook", "control", "swarm", "manual")
AGENT = "openai:smollm2"
TASKS = ["finance", "--family", "journal_entry", "--layers", "none"]


def secondweek(*words):
    words = [str(word) for word in words]
    print("secondweek", shlex.join(words), file=sys.stderr)
    ran = subprocess.run([sys.executable, "-m", "secondweek", *words, "--json"], stdout=subprocess.PIPE, check=False)
    if ran.returncode > 1:
        sys.exit(ran.returncode)
    return json.loads(ran.stdout)


class Bench:
    def __init__(self, url, arguments):
        self.out, self.sizes = arguments.out, arguments
        self.model = ["--base-url", url, "--constrained", "--max-tokens", 150, "--temperature", 0.7, "--workers", 1]
        self.model += ["--timeout", 1800]
        self.reports = [*TASKS, "--drill", "report", *self.model, "--episode-tokens", 500]  # one reply

    def heldout(self, name, *words):
        secondweek("run", *words, "--split", "heldout", "--out", self.out / "runs" / name)
        return self.out / "runs" / name

    def certify(self, name, *words):
        return secondweek("certify", *words, "--out", self.out / "certificates" / name)

    def learned(self, name, *how):
        folder, sizes = self.out / name, self.sizes
        size = [
            "--rounds",
            sizes.rounds + (name == "manual"),
            "-n",
            2,
            "-k",
            2,
            "--set-aside",
            sizes.set_aside,
            "--edits",
            1,
        ]
        size += ["--budget", 200_000, "--transcript-chars", 8000 if name == "manual" else 2400]
        learned = secondweek("train", "playbook", *self.reports, "--agent", AGENT, *size, *how, "--out", folder)
        agent = [*self.reports, "--agent", AGENT, "-n", sizes.tasks]
        before, after = self.heldout("untrained", *agent), self.heldout(name, *agent, "--playbook", folder)
        control = self.out / "runs" / "control"
        against = ["--control", control] if name == "playbook" and control.exists() else []
        return {"training": learned, "certificate": self.certify(name, before, after, *against)}

    def playbook(self):
        return self.learned("playbook", "--reflector-max-tokens", 250)

    def control(self):
        return self.learned("control", "--reflector-max-tokens", 250, "--control")

    def manual(self):
        return self.learned("manual", "--reflector", f"manual:{self.out / 'exchange'}")

    def swarm(self):
        shared = [*TASKS, "--drill", "decision", *self.model, "--episode-tokens", 5000, "-n", self.sizes.tasks // 2]
        one = self.heldout("one", *shared, "--agent", AGENT)
        return {"certificate": self.certify("swarm", one, self.heldout("swarm", *shared, "--agent", f"swarm2:{AGENT}"))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "arms", nargs="*", help=f"of {', '.join(ARMS)}; the last waits for your answers in OUT/exchange"
    )
    parser.add_argument("--out", type=Path, default=Path(".secondweek/playbook-benchmark"))
    parser.add_argument("--tasks", type=int, default=12, help="held out; the swarm plays half as many")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--set-aside", type=int, default=6)
    parser.add_argument("--base-url", help="of a server that is already running, which a resume needs")
    arguments = parser.parse_args()
    if unknown := set(arguments.arms).difference(ARMS):
        parser.error(f"there is no arm called {unknown.pop()}")
    own = helpers["llama_server"]("--seed", -1)  # under a fixed seed, every attempt in a group is the same
    with nullcontext(arguments.base_url) if arguments.base_url else own as url:
        bench = Bench(url, arguments)
        results = {arm: getattr(bench, arm)() for arm in arguments.arms or ("control", "playbook", "swarm")}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
