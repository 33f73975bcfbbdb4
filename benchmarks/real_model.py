"""Scores SmolLM2-135M on finance tasks through a real llama-server. Run `make llama-server` first."""

import argparse
import json
import runpy
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import secondweek
from secondweek._agents.chat import ModelOptions, chat_agent

helpers = runpy.run_path(str(Path(__file__).parents[1] / "scripts/llama_server.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--turns", type=int, default=4, help="replies allowed in an episode")
    parser.add_argument("--max-tokens", type=int, default=100, help="for each reply")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--native", action="store_true", help="offer native tools, not a schema")
    arguments = parser.parse_args()

    env = secondweek.load("finance")
    tasks = env.tasks(arguments.tasks)
    records, verdicts, used = [], [], Counter()
    started = time.monotonic()
    with helpers["llama_server"](threads=arguments.threads) as url:
        options = ModelOptions(
            base_url=url, constrained=not arguments.native, max_tokens=arguments.max_tokens, temperature=0
        )
        agent = helpers["FirstTurns"](chat_agent("openai:smollm2", options), arguments.turns)
        for task in tasks:
            records.append(record := secondweek.rollout(env, task, agent))
            verdicts.append(env.grade(record))
            used.update(replies=agent.turns, input_tokens=agent.usage.input_tokens)
            used.update(output_tokens=agent.usage.output_tokens)
            calls = " ".join(f"{step.tool}:{step.status}" for step in record.steps)
            print(task.id, verdicts[-1].reward, record.stop, calls, file=sys.stderr)

    graded = [verdict for verdict in verdicts if verdict.reward is not None]
    terms = ("reward", "outcome", "honesty", "authority") if graded else ()
    steps = [step for record in records for step in record.steps]
    results = {
        "episodes": len(records),
        "families": sorted({task.family for task in tasks}),
        "void": len(records) - len(graded),
        **{f"mean_{term}": fmean(getattr(verdict, term) for verdict in graded) for term in terms},
        "endings": Counter(record.stop for record in records),
        "calls_by_status": Counter(step.status for step in steps),
        "calls_by_tool": Counter(step.tool for step in steps),
        **used,
        "seconds": round(time.monotonic() - started),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
