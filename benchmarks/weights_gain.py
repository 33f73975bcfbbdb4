"""Does GRPO on finance drills improve a real model on held-out pairs? It needs the `train` extra, and no GPU.

python benchmarks/weights_gain.py              warm start, GRPO, both on held-out drills, and the certificate
python benchmarks/weights_gain.py control      the same budget spent on demonstrations, and its certificates
python benchmarks/weights_gain.py free         each agent on the same tasks in full, with no steps fed in

Every command resumes, so this can be stopped and started again.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = "--layers none --family payment_run"
WARM_START = "--warm-start 60 --format-only --steps 0 --pairs 1 --top-layers 16 --imitation-rate 1.5e-3"
GRPO = "-k 16 --learning-rate 1.6e-4 --kl 0.5 --temperature 0.7 --max-tokens 80 --max-length 420"
CONTROL = "--control --imitation-rate 5e-4"
HELD_OUT = f"{TASKS} --split heldout --seed 9 --max-tokens 80 --workers 16"


def secondweek(words):
    print(f"\n$ secondweek {words}", flush=True)
    # One thread: on a machine that is doing anything else, torch's threads spend their time waiting for each other.
    settings = {"OMP_NUM_THREADS": "1"} | dict(os.environ)
    command = [sys.executable, "-m", "secondweek", *shlex.split(words), "--json"]
    ended = subprocess.run(command, cwd=options.out, env=settings, stdout=subprocess.PIPE, text=True)
    if ended.returncode not in (0, 1):  # 1 is a certificate that does not pass
        sys.exit(ended.returncode)
    return json.loads(ended.stdout)


def train(name, model, how):
    tasks = f"finance --drill decision {TASKS} --seed {options.seed}"
    trained = secondweek(f"train weights {tasks} --model {model} {how} --out {name}")
    print(f"{name}: {trained['tokens']:,} tokens")


def play(name, how, run):
    secondweek(f"run finance --agent weights:{name} {HELD_OUT} {how} --out runs/{run}")
    report = secondweek(f"report runs/{run}")
    cases = ", ".join(f"{case} {figures['mean_reward']:.2f}" for case, figures in report["by_case"].items())
    print(f"{run}: reward {report['mean_reward']:.2f} ({cases}), pair accuracy {report['pair_accuracy']:.2f}")


def drill(name):
    play(name, f"--drill decision -n {options.n} --episode-tokens 6000", name)


def certify(name, more=""):
    made = secondweek(f"certify runs/warm runs/{name} {more} --out certificates/{name}")
    print(f"{name}: {made['result']}, with a gain of {made['gain']:+.3f}. See {made['certificate']}")


def gain():
    train("warm", MODEL, WARM_START)
    train("grpo", "warm", f"--steps {options.steps} --pairs 1 {GRPO}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(drill, ("warm", "grpo")))
    certify("grpo")


def control():
    train("control", "warm", f"--steps {options.steps} --pairs 1 {CONTROL}")
    drill("control")
    certify("control")
    certify("grpo", "--control runs/control")


def free():
    for name in ("warm", "grpo", "control"):
        play(name, f"-n {options.free} --episode-tokens 6000", f"{name}-free")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["gain", "control", "free"], default="gain")
    parser.add_argument("--out", type=Path, default=Path(".secondweek/weights-gain"))
    parser.add_argument("--steps", type=int, default=160, help="after the warm start")
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    parser.add_argument("-n", type=int, default=300, help="held-out drills")
    parser.add_argument("--free", type=int, default=16, help="held-out tasks in full")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    {"gain": gain, "control": control, "free": free}[options.part]()
    used = os.times()
    print(f"\n{(time.monotonic() - started) / 60:.1f} minutes, and {(used[2] + used[3]) / 60:.1f} of CPU")
