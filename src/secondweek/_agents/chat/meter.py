"""Counts tokens and money for a whole run, and holds its spending cap."""

import json
import math
import threading
from dataclasses import replace
from decimal import Decimal

from secondweek._agents.chat.model import Json, Reply
from secondweek._agents.chat.options import ModelOptions
from secondweek._errors import Halt
from secondweek._workplace.seat import Usage

_CHARS_PER_TOKEN = 3  # low for English, so that a guess errs towards stopping early


class Meter:
    def __init__(self, options: ModelOptions, spent: Usage) -> None:
        self._options = options
        self._tokens = spent.input_tokens + spent.output_tokens
        self._microdollars = spent.cost_microdollars
        self._lock = threading.Lock()

    def check(self) -> None:
        """Call before each request."""
        max_cost, max_tokens = self._options.max_cost, self._options.max_total_tokens
        dollars = Decimal(self._microdollars) / 1_000_000
        if max_cost is not None and dollars >= Decimal(max_cost):
            raise Halt(f"The spending cap is reached: ${dollars} of ${max_cost}. Raise --max-cost to go on.")
        if max_tokens is not None and self._tokens >= max_tokens:
            raise Halt(f"The token cap is reached: {self._tokens} of {max_tokens}. Raise --max-total-tokens to go on.")

    def charge(self, request: Json, reply: Reply) -> Reply:
        """The reply with its cost. Counts that the server left out are guessed, so the cap still binds."""
        tokens_in, tokens_out = reply.usage.input_tokens, reply.usage.output_tokens
        if not tokens_in and not tokens_out:
            tokens_in, tokens_out = _guess(request), _guess(reply.echo)
        # Dollars per million tokens are microdollars per token.
        cost = math.ceil(
            tokens_in * Decimal(self._options.input_price or 0) + tokens_out * Decimal(self._options.output_price or 0)
        )
        with self._lock:
            self._tokens += tokens_in + tokens_out
            self._microdollars += cost
        return replace(reply, usage=Usage(tokens_in, tokens_out, cost))


def _guess(value: object) -> int:
    return math.ceil(len(json.dumps(value, ensure_ascii=False)) / _CHARS_PER_TOKEN)
