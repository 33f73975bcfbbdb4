"""How a model is reached, and what it may spend."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """Safe to store: a key is only ever read from the environment."""

    base_url: str | None = None
    api: Literal["chat", "responses"] = "chat"
    constrained: bool = False  # calls are written as JSON under a schema, not as native tool calls
    max_tokens: int | None = None  # for each reply
    temperature: float | None = None
    input_price: str | None = None  # dollars per million tokens, as decimal text
    output_price: str | None = None
    max_cost: str | None = None  # dollars, for the whole run
    max_total_tokens: int | None = None  # for the whole run
    manual_dir: str | None = None
    timeout: float = 600.0  # seconds, for each request
    last_message_ends: bool = False  # a reply with no call ends the episode
