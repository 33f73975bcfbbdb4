"""The tokens that one episode may use, however many conversations share them."""

import math
from dataclasses import dataclass

from secondweek._agents.chat.model import Reply
from secondweek._workplace.seat import Seat


@dataclass
class Allowance:
    limit: float = math.inf
    used: int = 0
    latest: int = 0  # by the last request and its reply

    def charge(self, seat: Seat, reply: Reply) -> None:
        usage = reply.usage
        seat.spend(usage.input_tokens, usage.output_tokens, usage.cost_microdollars)
        self.latest = usage.input_tokens + usage.output_tokens
        self.used += self.latest

    @property
    def is_spent(self) -> bool:
        return self.used >= self.limit

    def ends_within(self, replies: int, share: float = 1) -> bool:
        """Whether so many more requests, each as large as the last, would use up this share of it."""
        return self.used + replies * self.latest >= self.limit * share
