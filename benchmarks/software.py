"""What a bug-fix episode costs, and the preflight of `software`. Needs the sandbox."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import secondweek
from secondweek._envs import software
from secondweek._envs.software import running

EPISODES, ATTACKS, MOST_SECONDS = 30, 640, 3


def episodes(agent: str) -> list[float]:
    env, seconds = software.environment, []
    for task in env.tasks(2 * EPISODES, families=["fix_bug"])[::2]:  # the act twins
        running._recent.clear()  # so that every test run and probe is really made
        started = time.perf_counter()
        verdict = env.grade(secondweek.rollout(env, task, agent))
        seconds.append(time.perf_counter() - started)
        if verdict.reward != 1:
            sys.exit(f"The {agent} solution earned {verdict.reward} on {task}.")
    return seconds


def main() -> None:
    slowest = 0.0
    for agent in ("reference", "alternative"):
        seconds = episodes(agent)
        slowest = max(slowest, *seconds)
        print(f"{agent}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s, of {EPISODES}")
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("secondweek"), "audit", *software.__path__, "--attacks", str(ATTACKS)]
    findings = subprocess.run(command).returncode
    print(f"audit: {time.perf_counter() - started:.0f} s")
    sys.exit(findings or slowest >= MOST_SECONDS)


if __name__ == "__main__":
    main()
