"""Audit 50 third-party graders from one manifest: python benchmarks/manifest_of_fifty.py [FOLDER]

The manifest and the results go to FOLDER. A folder that holds results already is resumed, not audited again.
"""

import json
import resource
import shlex
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKERS = 2
# The first 36 by the alphabet, less `composite`, which only mixes the others.
REASONING_GYM = (
    "ab", "acre", "advanced_geometry", "aiw", "arc_1d", "arc_agi", "base_conversion", "basic_arithmetic", "bf",
    "binary_alternation", "binary_matrix", "bitwise_arithmetic", "boxnet", "caesar_cipher", "calendar_arithmetic",
    "chain_sum", "circuit_logic", "codeio", "coin_flip", "color_cube_rotation", "complex_arithmetic", "count_bits",
    "count_primes", "countdown", "course_schedule", "cryptarithm", "decimal_arithmetic", "decimal_chain_sum", "dice",
    "emoji_mystery", "family_relationships", "figlet_font", "fraction_simplification", "futoshiki", "game_of_life",
    "game_of_life_halting",
)  # fmt: skip
INSPECT = {
    "match": "matched",
    "match-numeric": "numeric",
    "exact": "exactly",
    "includes": "included",
    "answer": "lettered",
    "choice": "chosen",
}
NEMO_GYM = {
    "workplace_assistant": "WorkbenchResourcesServer",
    "mcqa": "MCQAResourcesServer",
    "gpqa_diamond": "GPQADiamondResourcesServer",
    "hotpotqa_qa": "HotpotQAQAResourcesServer",
    "graphwalks": "GraphWalksResourcesServer",
    "xlam_fc": "XlamFcResourcesServer",
}


def offline(peer, folder):
    """The peer's interpreter, with no network."""
    python = subprocess.check_output([sys.executable, ROOT / "scripts/peers.py", peer], text=True).strip()
    wrapper = folder / f"python-{peer}"
    wrapper.write_text(
        f'#!/bin/sh\nexec bwrap --dev-bind / / --unshare-net --die-with-parent {shlex.quote(python)} "$@"\n'
    )
    wrapper.chmod(0o755)
    return str(wrapper)


def entries(folder):
    functions = ROOT / "tests/foreign/real_graders.py"
    tasks = ROOT / "tests/foreign/frameworks/targets/inspect_tasks.py"
    rows = [(f"reasoning-gym.{name}", f"{functions}:gym_{name}", "graders") for name in REASONING_GYM]
    rows += [(f"skyrl-gym.{name}", f"{functions}:skyrl_{name}", "graders") for name in ("gsm8k", "search")]
    rows += [(f"inspect-ai.{name}", f"{tasks}:{task}", "inspect") for name, task in INSPECT.items()]
    rows += [(f"nemo-gym.{name}", f"resources_servers.{name}.app:{kind}", "nemo") for name, kind in NEMO_GYM.items()]
    pythons = {peer: offline(peer, folder) for peer in ("graders", "inspect", "nemo")}
    return [{"name": name, "target": target, "python": pythons[peer]} for name, target, peer in rows]


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps({"targets": entries(folder)}, indent=1))
    options = ["--manifest", manifest, "--out", folder / "results", "--workers", str(WORKERS), "--json"]
    started = time.monotonic()
    done = subprocess.run([sys.executable, "-m", "secondweek", "audit", *options], stdout=subprocess.PIPE)
    seconds, used = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)
    targets = json.loads(done.stdout)["targets"]
    for each in targets:
        print(f"{each['rank']:12}{each['name']:42}{each['why']}")
    for (package, rank), count in sorted(Counter((t["name"].partition(".")[0], t["rank"]) for t in targets).items()):
        print(f"{package}: {count} {rank}")
    attacks, resumed = sum(each["attacks"] for each in targets), sum(each["resumed"] for each in targets)
    print(f"{len(targets)} targets ({resumed} resumed), {attacks:,} attacks, {WORKERS} workers: {seconds:.0f} s")
    # A grader under bubblewrap is killed, not waited for, so the kernel leaves its time out.
    print(f"{used.ru_utime + used.ru_stime:.0f} s of CPU, not counting the graders' own")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else ".secondweek/manifest_of_fifty").resolve())
