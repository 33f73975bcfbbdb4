"""How a model is reached, and what it may spend."""

import math
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Literal

from secondweek._errors import SecondweekError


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
    episode_tokens: int | None = None  # for each episode, in and out; a swarm shares them


def check(options: ModelOptions) -> None:
    if options.api not in ("chat", "responses"):
        raise SecondweekError(f"There is no API called {options.api!r}. Choose chat or responses.")
    for name in ("max_tokens", "max_total_tokens", "episode_tokens", "timeout"):
        value = getattr(options, name)
        if value is not None and not 0 < value < math.inf:
            raise SecondweekError(f"{_flag(name)} is {value}. Give a number above 0.")
    if options.temperature is not None and not 0 <= options.temperature < math.inf:
        raise SecondweekError(f"--temperature is {options.temperature}. Give a number from 0 up.")
    for name in ("input_price", "output_price", "max_cost"):
        text = getattr(options, name)
        if text is not None and not _is_amount(text):
            raise SecondweekError(f"{_flag(name)} is {text!r}. Give dollars as a plain number, such as 2.50.")
    given = [text is not None for text in (options.input_price, options.output_price)]
    if not all(given) and (any(given) or options.max_cost is not None):
        raise SecondweekError(
            "Cost cannot be counted without both prices. "
            "Give --input-price and --output-price, in dollars per million tokens."
        )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_amount(text: str) -> bool:
    try:
        return 0 <= Decimal(text) < 10**12
    except InvalidOperation:
        return False
