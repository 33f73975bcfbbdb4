"""The CPU cost of a finance episode through the TRL adapter. No model is timed, and nor is TRL's own tokenising.

python benchmarks/trl_adapter.py [TASKS]

The reference's calls are made as TRL makes them: on a reused instance, a group at a time, and then the reward function.
"""

import json
import subprocess
import sys
import time

import secondweek
from secondweek.interop import trl

GROUP, WARM_UP = 8, 4


def natively(env, task, calls):
    with env.start(task) as episode:
        for call in calls:
            episode.call(*call)
    return env.grade(episode.record).reward


def through_the_adapter(setup, rollout, row, calls):
    rollout.reset(**row)
    messages = []
    for name, arguments in calls:
        call = {"type": "function", "function": {"name": name, "arguments": arguments}}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "name": name, "content": getattr(rollout, name)(**arguments)})
    return setup.reward([messages], [rollout])[0]


def milliseconds(side, scripts):
    """In a process of its own, so that each side builds its own worlds."""
    env = secondweek.load("finance")
    tasks, spent = env.tasks(len(scripts)), []
    for task, calls in zip(tasks, scripts, strict=True):
        started = time.process_time()
        if side == "native":
            rewards = [natively(env, task, calls) for _ in range(GROUP)]
        else:
            setup = trl.Setup(env, [task])
            rollout = setup.environment_factory[setup.rows[0]["environment"]]()
            rewards = [through_the_adapter(setup, rollout, setup.rows[0], calls) for _ in range(GROUP)]
        assert rewards == [1] * GROUP
        spent.append(time.process_time() - started)
    return 1000 * sum(spent[WARM_UP:]) / len(spent[WARM_UP:]) / GROUP


if __name__ == "__main__" and sys.argv[1:2] == ["--side"]:
    print(f"{milliseconds(sys.argv[2], json.load(sys.stdin)):.1f}")
elif __name__ == "__main__":
    finance, n = secondweek.load("finance"), int(sys.argv[1]) if sys.argv[1:] else 36
    records = [secondweek.rollout(finance, task, "reference") for task in finance.tasks(n + WARM_UP)]
    scripts = json.dumps([[(step.tool, step.arguments) for step in record.steps] for record in records])
    print(f"{n} tasks in groups of {GROUP}, {sum(len(r.steps) for r in records[WARM_UP:]) / n:.1f} calls an episode")
    for side in ("native", "adapter"):
        cost = subprocess.check_output([sys.executable, __file__, "--side", side], input=scripts, text=True)
        print(f"{side:8} {cost.strip()} CPU ms an episode")
