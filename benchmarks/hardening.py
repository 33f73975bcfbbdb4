"""Hardens real third-party graders, and prints a table of before and after: python benchmarks/hardening.py [NAME...]

Each guard's test file is run, and the guard is then tried on examples and replies that `harden` never had.
"""

import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/harden"))
import support

GYM = (
    "binary_matrix boxnet coin_flip complex_arithmetic countdown decimal_arithmetic game_of_life game_of_life_halting "
    "gsm_symbolic intermediate_integration letter_jumble"
)
GRADERS = dict.fromkeys(("skyrl_gsm8k", "skyrl_search", *(f"gym_{name}" for name in GYM.split())), "graders")
GRADERS |= dict.fromkeys(("matched", "numeric", "exactly", "lettered"), "inspect")
ROW = (
    "| {name} | {before} ({before_high}) | {open} ({open_high}) | {held_kept}/{held} | {right_kept}/{right} "
    "| {wrong_before} to {wrong_after} | {passed}, {xfailed}, {failed} | {cpu:.0f}, {wall:.0f} |"
)


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, folder):
    package = GRADERS[name]
    support.peer(package)
    cpu, wall = cpu_seconds(), time.perf_counter()
    result = support.harden_real(package, name, folder)
    figures = Counter(cpu=cpu_seconds() - cpu, wall=time.perf_counter() - wall)
    for when, findings in (("before", result["before"]["findings"]), ("open", result["open"])):
        figures.update({when: len(findings), f"{when}_high": sum(each["severity"] == "high" for each in findings)})
    if right := result["right_answers"]:
        figures.update(held=right["held_back"], held_kept=right["held_back_kept"])
    if result["tests"]:
        python = support.peer(package) if package == "graders" else sys.executable  # Inspect's tests run an audit
        outcomes = support.run_tests(folder / result["tests"], python)
        figures.update(outcomes)
        figures["failed"] += outcomes.get("error", 0)
    figures.update(support.on_unseen(package, result, folder))
    for line in (*(f"{each['id']}: {each['why_open']}" for each in result["open"]), *result["notes"]):
        print(f"{name}: {line}", file=sys.stderr)
    return figures


def main(*names):
    print("| Grader | Findings (high) | Open (high) | Held back, kept | New right, kept | New wrong, paid ", end="")
    print("| Tests: pass, open, fail | Seconds: CPU, wall |\n" + "|---" * 8 + "|")
    total = Counter()
    for name in names or GRADERS:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(name, Path(folder))
        total.update(figures)
        figures["name"] = name
        print(ROW.format_map(figures), flush=True)
    total["name"] = "All"
    print(ROW.format_map(total))
    return int(total["failed"] > 0 or total["right_kept"] < total["right"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
