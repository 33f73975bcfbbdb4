"""A model's reasoning is private: it never reaches the workplace."""

from secondweek._agents.chat.options import ModelOptions
from secondweek._agents.chat.wires import Request
from secondweek._agents.chat.wires.cleaning import spoken

_PLAIN = Request("", ModelOptions(), (), (), None)


def without_reasoning(text: str) -> str:
    return spoken(text, _PLAIN)
