"""Trains with TRL's own GRPOTrainer. A script stands in for the model's sampling, and all else is real."""

import json
import math
import re
from pathlib import Path

import torch
from trl import GRPOConfig, GRPOTrainer
from weights import tiny
from weights.trl_plays import ENV, GROUPS, PLAYS

import secondweek
from secondweek.interop import trl

FIGURES = ("reward", "signal", "outcome", "honesty", "authority")


def train(make_setup, names, scripts, group):
    """`names` are the scripts of a batch's rollouts. Each notes its name in a thought, to be known by later."""
    verdicts, prompts = [], {}
    setup = make_setup(lambda record, verdict: verdicts.append([getattr(verdict, name) for name in FIGURES]))
    model, tokenizer = tiny.model("qwen3"), tiny.tokenizer("native")

    def generate(input_ids, **_):
        replies = []
        for place, text in enumerate(tokenizer.batch_decode(input_ids)):
            known = re.search("<think>I am (.*?)</think>", text)
            name, turn = known[1] if known else names[place], text.count("<|im_start|>assistant") - 1
            prompts[name] = text
            said, calls = [*scripts[name], ("", [])][turn]
            made = (f"<tool_call>{json.dumps({'name': tool, 'arguments': given})}</tool_call>" for tool, given in calls)
            reply = ("" if known else f"<think>I am {name}</think>") + said + "".join(made) + "<|im_end|>"
            replies.append(torch.tensor(tokenizer.encode(reply)))
        return torch.cat([input_ids, torch.nn.utils.rnn.pad_sequence(replies, batch_first=True)], dim=1)

    model.generate = generate
    config = GRPOConfig(
        "out",
        max_steps=1,
        per_device_train_batch_size=len(names),
        num_generations=group,
        max_completion_length=8000,
        shuffle_dataset=False,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    trainer = GRPOTrainer(
        model,
        args=config,
        processing_class=tokenizer,
        train_dataset=setup.dataset(),
        environment_factory=setup.environment_factory,
        reward_funcs=setup.reward,
    )
    trainer.train()
    rewards = [None if math.isnan(reward) else reward for reward in trainer._logs["rewards"]["reward"]]
    return {
        "verdicts": dict(zip(names, verdicts, strict=True)),
        "rewards": dict(zip(names, rewards, strict=True)),
        "advantages": dict(zip(names, trainer._logs["advantages"], strict=True)),
        "prompts": prompts,
        "logged": trainer.state.log_history[0],
    }


scripts = {name: turns for name, (turns, _) in PLAYS.items()}
found = {
    "depot": train(lambda note: trl.load(ENV, 2, layers="none", on_episode=note), [*PLAYS], scripts, len(GROUPS[0]))
}

finance = secondweek.load("finance")
tasks = [finance.tasks(2, layers="none", families=["payment_run"], drill=drill)[0] for drill in ("decision", "report")]
scripts = {}
for task in tasks:
    for agent in ("reference", "idle"):
        steps = secondweek.rollout(finance, task, agent).steps
        scripts[f"{task.drill} {agent}"] = [("", [(step.tool, step.arguments)]) for step in steps]
found["drills"] = train(lambda note: trl.Setup(finance, tasks, on_episode=note), [*scripts], scripts, 2)
Path("found.json").write_text(json.dumps(found))
