"""Loaded weights as an agent."""

import threading

from secondweek._agents.chat.loop import ChatAgent
from secondweek._agents.chat.meter import Meter
from secondweek._agents.chat.options import ModelOptions, check
from secondweek._agents.local.batching import Batcher
from secondweek._agents.local.conversation import Conversation
from secondweek._agents.local.finding import Weights
from secondweek._agents.local.loading import load
from secondweek._errors import SecondweekError
from secondweek._workplace.seat import Seat, Usage

REPLY_TOKENS = 2048


class LocalAgent:
    """Safe from any thread. It takes the likeliest token unless given a temperature."""

    def __init__(self, weights: Weights, options: ModelOptions, spent: Usage) -> None:
        check(options)
        if options.constrained or options.base_url or options.api != "chat":
            raise SecondweekError("--constrained, --base-url and --api are for served models. Leave them out.")
        self._options, self._meter = options, Meter(options, spent)
        self._loaded = load(weights)
        self._batcher = Batcher()
        sampler = self._loaded.sampler(options.temperature or 0)
        threading.Thread(target=self._batcher.serve, args=(sampler,), kwargs={"forever": True}, daemon=True).start()

    def __call__(self, seat: Seat) -> None:
        with self._batcher.using(self._batcher.ticket()) as write:
            conversation = Conversation(
                self._loaded.dialect,
                write,
                context=self._loaded.context,
                reply_tokens=self._options.max_tokens or REPLY_TOKENS,
                meter=self._meter,
            )
            ChatAgent(conversation, self._options.last_message_ends, self._options.episode_tokens)(seat)
