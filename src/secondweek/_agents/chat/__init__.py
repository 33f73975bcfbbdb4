"""Chat models, and the loop that seats one at an episode. The SDKs are imported on use."""

from secondweek._agents.chat.options import ModelOptions
from secondweek._errors import SecondweekError
from secondweek._workplace.seat import Agent, Usage

__all__ = ["ModelOptions", "chat_agent", "is_model"]


def is_model(spec: str) -> bool:
    return spec == "manual" or spec.startswith(("openai:", "anthropic:", "manual:"))


def chat_agent(spec: str, options: ModelOptions, spent: Usage = Usage()) -> Agent:  # noqa: B008
    raise SecondweekError("Chat models are not written yet.")
