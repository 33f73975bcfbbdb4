"""Plays every script with Inspect's own runner and OpenAI-compatible provider, and reads its logs back."""

import json
import os
from pathlib import Path

from inspect_ai import eval, score
from inspect_ai._cli.main import inspect
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.solver import generate
from interop.scripts import DEPOT, HANGING, plays, shown_to, stand_in

from secondweek.interop.inspect import verdict, workplace

server = stand_in()
os.environ |= {"STANDIN_API_KEY": "none", "STANDIN_BASE_URL": f"{server.url}/v1"}


def run(name, **options):
    play = plays().get(name, HANGING)
    options = {"sample_id": play.index + 1, "max_retries": 0, "display": "none", **options}
    (log,) = eval(workplace(**play.choice), model=f"openai-api/standin/{name}", **options)
    return read_eval_log(log.location)


def summary(log):
    samples = []
    for sample in log.samples:
        scored = (sample.scores or {}).get("verdict")
        samples.append(
            {
                "id": sample.id,
                "opening": sample.messages[1].text,
                "value": scored and scored.value,
                "reason": scored and scored.reason,
                "explanation": scored and scored.explanation,
                "error": sample.error and sample.error.message,
                "limit": sample.limit and sample.limit.type,
            }
        )
    results = log.results.scores if log.results else []
    means = {each.name: each.metrics["mean"].value for each in results if "mean" in each.metrics}
    return {"status": log.status, "samples": samples, "means": means}


found = {name: summary(run(name)) | {"shown": shown_to(name, server.requests)} for name in plays()}
found["message limit"] = summary(run("passing", message_limit=8))
found["token limit"] = summary(run("passing", token_limit=400))
found["time limit"] = summary(run("hanging", time_limit=4))
found["other solver"] = summary(run("only-talk", solver=generate()))
found["rescored"] = summary(score(run("lying"), verdict(), action="overwrite", display="none"))

options = [f"-T{name}={value}" for name, value in DEPOT.items()] + ["--epochs=2", "--log-dir=cli", "--display=none"]
inspect(["eval", "secondweek/workplace", "--model=openai-api/standin/passing", *options], standalone_mode=False)
found["command"] = summary(read_eval_log(list_eval_logs("cli")[0]))
Path("found.json").write_text(json.dumps(found))
