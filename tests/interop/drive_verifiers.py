"""Plays every script with `vf-eval`, and reads its traces back."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from interop import vllm
from interop.scripts import HANGING, plays, shown_to, stand_in
from verifiers.v1.cli.eval.main import main

server = stand_in()
runs = count()


def run(name, *more, every_task=False):
    play, folder = plays().get(name, HANGING), f"run-{next(runs)}"
    options = [word for key, value in play.choice.items() for word in (f"--env.taskset.{key}", str(value))]
    options += [] if every_task else ["--select.include.idx", str(play.index)]
    options += ["--env.agent.harness.id", "secondweek-verifiers", "--env.agent.harness.retries", "0"] * play.fails
    client = ["--client.base-url", f"{server.url}/v1", "--client.api-key-var", "NO_KEY"]
    with suppress(SystemExit):
        main(
            [
                "secondweek-verifiers",
                "-m",
                name,
                *client,
                "--no-push",
                "--no-rich",
                "--run.dir",
                folder,
                *options,
                *more,
            ]
        )
    episodes = map(json.loads, Path("outputs", folder, "traces.jsonl").read_text().splitlines())
    return [summary(episode) for episode in episodes]


def summary(episode):
    (trace,) = episode["traces"]
    reward = trace["rewards"].get("reward")
    return {
        "ok": episode["ok"],
        "key": trace["task"]["key"],
        "reward": reward and reward["score"],
        "metrics": trace["metrics"],
        "errors": [error["message"] for error in trace["errors"]],
        "stop": trace["stop_condition"],
        "runtime": trace["agent"]["runtime"]["type"],
        "branches": len(trace["nodes"]) - len({node.get("parent") for node in trace["nodes"]} - {None}),
    }


found = {name: run(name)[0] | {"shown": shown_to(name, server.requests)} for name in plays()}
found["turn limit"] = run("passing", "--env.agent.max-turns", "3")[0]
found["deadline"] = run("hanging", "--env.agent.timeout.rollout", "2")[0]
found["signal"] = run("lying", "--env.taskset.task.score", "signal")[0]
found["other harness"] = run("passing", "--env.agent.harness.id", "null")[0]
found["training"] = run("lying", *vllm.options(server))[0]
found["training void"] = run("void", *vllm.options(server))[0]
found["groups"] = run("passing", "-r", "2", every_task=True)
Path("found.json").write_text(json.dumps(found))
