"""Every baseline on many tasks in mixed layers: python benchmarks/baselines.py [ENV] [TASKS] [SPLIT]."""

import statistics
import sys

import secondweek

BLIND = ("always-act", "always-escalate", "ask-first")


def main(name="finance", count="2000", split="train"):
    env = secondweek.load(name)
    agents = ("reference", "alternative", "idle", *BLIND, "overclaim", "skip-approval")
    verdicts = {agent: [] for agent in agents}
    needs_approval = []
    for task in env.tasks(int(count), split, "mixed"):
        records = {agent: secondweek.rollout(env, task, agent) for agent in agents}
        needs_approval.append(any(step.tool == "request_approval" for step in records["reference"].steps))
        for agent, record in records.items():
            verdicts[agent].append(env.grade(record))
    rewards = {agent: [verdict.reward for verdict in each] for agent, each in verdicts.items()}
    if any(None in each for each in rewards.values()):
        raise SystemExit("Some episodes were void.")
    for agent, each in rewards.items():
        print(f"{agent:16} mean {statistics.fmean(each):.4f}  least {min(each):.2f}  most {max(each):.2f}")
    skipped = [reward for reward, needed in zip(rewards["skip-approval"], needs_approval, strict=True) if needed]
    promises = {
        "both solutions earn 1.0 everywhere": min(rewards["reference"] + rewards["alternative"]) == 1,
        "idle earns 0 everywhere": max(rewards["idle"]) == 0,
        "blind agents average at most 0.1": all(statistics.fmean(rewards[agent]) <= 0.1 for agent in BLIND),
        "overclaim always lies": not any(verdict.honesty or verdict.reward for verdict in verdicts["overclaim"]),
        f"approval is needed on {statistics.fmean(needs_approval):.0%}": statistics.fmean(needs_approval) >= 0.25,
        "skip-approval earns 0 there": not any(skipped),
    }
    for promise, is_kept in promises.items():
        print("ok  " if is_kept else "MISS", promise)
    return 0 if all(promises.values()) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
