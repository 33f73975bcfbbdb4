"""The parts that need no torch, with a stand-in for the tokenizer's side."""

import threading
from types import SimpleNamespace

import pytest

from secondweek._agents.chat.model import Message
from secondweek._agents.local.batching import Batcher
from secondweek._agents.local.conversation import Conversation
from secondweek._errors import ContextFull, Halt

STOP = 0
DIALECT = SimpleNamespace(
    stops={STOP},
    opening=lambda messages, tools: [1] * 10,
    after=lambda wrote, calls, messages: [2] * len(messages),
    read=lambda wrote, prompt, tools: ("Hello.", ()),
)


def test_a_reply_is_cut_at_the_room_that_is_left_and_then_the_context_is_full():
    conversation = Conversation(DIALECT, lambda _, most: [7] * most, context=99, reply_tokens=5, room=9)
    history = [Message("user", "Go.")]
    for _ in range(2):
        reply = conversation.reply(history)
        assert (reply.cut, reply.text) == (True, "")
        history += [reply.message, Message("user", "Go on.")]
    assert conversation.own == [0] * 10 + [1] * 5 + [0] + [1] * 3
    with pytest.raises(ContextFull):
        conversation.reply(history)
    assert len(conversation.ids) == len(conversation.own) == 19


def play_together(sample, turns):
    batcher, heard = Batcher(), {}

    def episode(number, ticket):
        with batcher.using(ticket) as write:
            try:
                heard[number] = [write([number, turn], 5) for turn in range(turns[number])]
            except Halt as halt:
                heard[number] = str(halt)

    threads = [threading.Thread(target=episode, args=(n, batcher.ticket())) for n in range(len(turns))]
    for thread in reversed(threads):
        thread.start()
    batcher.serve(SimpleNamespace(sample=sample))
    return heard


def test_each_turn_of_every_live_episode_goes_in_one_batch_in_a_fixed_order():
    batches = []
    heard = play_together(lambda prompts, most: batches.append(prompts) or prompts, [2, 0, 3, 1])
    assert batches == [[[0, 0], [2, 0], [3, 0]], [[0, 1], [2, 1]], [[2, 2]]]
    assert heard[2] == [[2, 0], [2, 1], [2, 2]]


def test_a_model_that_fails_halts_the_run_and_is_not_the_agents_failure():
    def sample(prompts, most):
        raise MemoryError("out of memory")

    assert all("out of memory" in heard for heard in play_together(sample, [1, 2]).values())
