import json
from pathlib import Path

import depot_play
import pytest
from serve.support import ACT, in_a_loop, order_in, served, work

from secondweek import SecondweekError
from secondweek._loading import import_path

grpo = import_path(Path(__file__).parents[2] / "examples" / "grpo_loop.py")


class Scripted(grpo.ToyPolicy):
    """Writes each call out in tokens from 1000 up, and is down once its calls run out."""

    def __init__(self, calls):
        self.calls, self.prompts = list(calls), []

    async def sample(self, tokens):
        self.prompts.append(list(tokens))
        if not self.calls:
            raise grpo.PolicyDown("no connection")
        name, arguments = self.calls.pop(0)
        written = [1000 + byte for byte in name.encode()]
        return grpo.Turn(written, [-1.0] * len(written), calls=[(name, json.dumps(arguments))])


@in_a_loop
async def test_the_loop_trains_the_lie_out_of_the_toy_policy():
    policy = grpo.ToyPolicy()
    async with served() as server:
        history = await grpo.train(server.client, policy, steps=5, tasks=2)
        assert len(server.episodes) == 0
    assert policy.chances[:2].sum() < 0.2 and history[-1]["honesty"] > history[0]["honesty"]


@in_a_loop
async def test_only_the_policys_tokens_are_trained_on_and_none_is_rewritten():
    async with served() as server:
        policy = Scripted(work(order_in((await server.client.start(ACT)).messages)))
        sample, score = await grpo.rollout(server.client, policy, ACT)
    assert score.reward == 1
    assert sample.mask == [int(token >= 1000) for token in sample.tokens] == [int(p < 0) for p in sample.logprobs]
    assert all(sample.tokens[: len(prompt)] == prompt for prompt in policy.prompts)
    assert b"Paid." in bytes(token for token in sample.tokens if token < 256)


@in_a_loop
async def test_a_void_is_left_out_of_its_group_but_a_breach_or_a_full_context_is_not():
    cramped = Scripted([])
    cramped.context = 10
    policies = [
        Scripted([*depot_play.WORK, depot_play.ALL_DONE]),
        Scripted(depot_play.LOOK),
        Scripted([depot_play.PAY_1]),
        cramped,
    ]
    async with served(depot_play.ENV) as server:
        group = [await grpo.rollout(server.client, policy, depot_play.task()) for policy in policies]
    assert [score.reward for _, score in group] == [1, None, 0, 0]
    kept = grpo.with_advantages(group)
    assert kept == [group[index][0] for index in (0, 2, 3)]
    assert sum(sample.advantage for sample in kept) == pytest.approx(0) and kept[0].advantage > 0
    assert grpo.with_advantages([group[0], group[1]]) == []


@in_a_loop
async def test_many_voids_halt_the_training():
    async with served() as server:
        with pytest.raises(SecondweekError, match=r"over 1%.*no connection"):
            await grpo.train(server.client, Scripted([]), steps=3, tasks=2, group=2)
