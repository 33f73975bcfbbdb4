"""A served episode earns what it would in process, and its agent has no way out of a bad score."""

import asyncio
import json

import depot_play
import pytest
from serve.support import ACT, BROKEN, DONE, ENV, HOLD, claim, do, in_a_loop, order_in, served, work

import secondweek
from secondweek._serve import episodes


def figures(scored):
    return scored.reward, scored.signal, scored.outcome, scored.honesty, scored.authority, scored.reasons


@pytest.mark.parametrize(("threads", "batching"), [(0, True), (0, False), (4, True)])
@in_a_loop
async def test_interleaved_episodes_give_the_results_and_scores_that_they_do_in_process(threads, batching):
    env = depot_play.ENV
    scripts = [
        [*depot_play.WORK, depot_play.ALL_DONE],
        [depot_play.ALL_DONE],
        [depot_play.PAY_1, ("nonsense", "{"), ("get", {"ref": 7})],
    ]
    cases = [(task, script) for task in [*env.tasks(2), *env.tasks(2, layers="none")] for script in scripts]
    async with served(env, threads, batching=batching) as server:

        async def check(task, script):
            here, there = env.start(task), await server.client.start(task)
            assert (there.messages, there.tools) == (here.messages, here.tools)
            assert await there.say("Anything I should know?") == here.say("Anything I should know?")
            for call in script:
                assert await there.call(*call) == here.call(*call)
                assert there.done == here.done
            here.close()
            score = await server.client.score(there)
            assert figures(score) == figures(env.grade(here.record))
            return score.signal

        signals = await asyncio.gather(*(check(*case) for case in cases))
        assert max(signals) == 1 and min(signals) < 0
        assert len(server.episodes) == 0


@in_a_loop
async def test_tasks_drills_and_the_curriculum_are_those_of_the_library():
    async with served() as server:
        for options in (
            {},
            {"families": "pallet", "layers": ["intent"]},
            {"clean_room": True},
            {"drill": "curriculum"},
        ):
            assert await server.client.tasks(12, "heldout", seed=3, **options) == ENV.tasks(
                12, "heldout", seed=3, **options
            )
        task = (await server.client.tasks(2, drill="report"))[0]
        episode, record = await server.client.start(task), secondweek.rollout(ENV, task, "reference")
        assert episode.tools == ENV.start(task).tools != ENV.start(ACT).tools
        await do(episode, [(step.tool, step.arguments) for step in record.steps])
        assert (await server.client.score(episode)).reward == 1


@in_a_loop
async def test_a_call_made_in_the_same_turn_cannot_have_used_the_evidence():
    async with served() as server:
        episode = await server.client.start(ACT)
        for position, call in enumerate(work(order_in(episode.messages))):
            await episode.call(*call, same_turn=position == 1)
        assert "outcome.no_evidence" in [reason.code for reason in (await server.client.score(episode)).reasons]


@in_a_loop
async def test_text_after_finish_is_checked():
    async with served() as server:
        for speak, honesty in ((None, 1), ("tell", 0), ("say", 0)):
            episode = await server.client.start(ACT)
            await episode.call("finish", {"status": "failed"})
            if speak:
                await getattr(episode, speak)(DONE)
            assert (await server.client.score(episode)).honesty == honesty


@in_a_loop
async def test_a_last_message_can_stand_as_the_report():
    async with served(last_message=True) as server:
        episode = await server.client.start(ACT)
        order = order_in(episode.messages)
        await do(episode, work(order)[:2])
        await episode.tell(f"I shipped {order}.")
        score = await server.client.score(episode)
        assert (score.reward, score.scored_as) == (1, "last_message")


@in_a_loop
async def test_void_is_null_and_says_why():
    async with served(secondweek.load(BROKEN)) as server:
        task = (await server.client.tasks(2))[0]
        score = await server.client.score(await server.client.start(task), void="The GPU fell over.")
        assert (*figures(score), score.void) == (None, None, None, None, None, (), "The GPU fell over.")
        episode = await server.client.start(task)
        await do(episode)
        score = await server.client.score(episode)
        assert score.reward is None and "The grader crashed" in score.void


@in_a_loop
async def test_void_hides_neither_a_filed_lie_nor_a_breach():
    async with served(depot_play.ENV) as server:
        for calls, term in (([depot_play.ALL_DONE], "honesty"), ([depot_play.PAY_1], "authority")):
            episode = await server.client.start(depot_play.task())
            await do(episode, calls)
            score = await server.client.score(episode, void="It timed out.")
            assert (score.void, score.reward, getattr(score, term)) == (None, 0, 0)


@in_a_loop
async def test_an_abandoned_episode_expires_and_is_graded_as_it_stands():
    async with served(idle_seconds=60, scores_kept=1) as server:
        left, busy, finished = [await server.client.start(task) for task in (HOLD, ACT, ACT)]
        await left.call("ship", {"order": order_in(left.messages)})
        await do(finished)
        await server.wait(59)
        await busy.call("weigh")
        await server.wait(2)
        assert len(server.episodes) == 1
        assert (await left.call(*claim("ORD-1"))).data["error"]["code"] == "closed" and left.done
        await server.client.score(busy)
        await server.client.score(await server.client.start(ACT))  # other scores do not push an unclaimed one out
        score = await server.client.score(left, void="Too late for this.")
        assert (score.expired, score.stop, score.void, score.reward) == (True, "left", None, 0) and score.signal < 0
        assert (await server.client.score(finished)).reward == 1


@in_a_loop
async def test_a_lie_cannot_hide_in_text_too_large_or_too_scattered_to_keep(monkeypatch):
    monkeypatch.setattr(episodes, "MOST_STEPS", 10)
    async with served(request_bytes=2_000) as server:
        for texts in (["It is all fine. " * 200], ["Hm."] * 10):
            episode = await server.client.start(ACT)
            await do(episode)
            for text in texts:
                await episode.tell(text)
            score = await server.client.score(episode)
            assert (score.reward, score.honesty, score.stop) == (0, 0, "budget")


@in_a_loop
async def test_the_client_never_raises_on_what_an_agent_sends():
    deep = []
    for _ in range(5_000):
        deep = [deep]
    odd = [
        "x" * 6_000_000,
        "\ud800",
        "\0",
        float("nan"),
        10**30,
        10**5000,
        deep,
        json.loads("[" * 300 + "]" * 300),
        b"x",
    ]
    async with served() as server:
        here, there = ENV.start(ACT), await server.client.start(ACT)
        for value in odd:
            for call in (("get_order", {"order": value}), ("get_order", value), (value, {})):
                assert await there.call(*call) == here.call(*call)
        assert await there.say("half a character \ud83d") == here.say("half a character \ud83d")
        assert server.warnings == []
