"""A model whose weights are loaded in this process. Torch is imported on use."""

from secondweek._agents.chat import ModelOptions
from secondweek._agents.local.finding import find
from secondweek._extras import need
from secondweek._workplace.seat import Agent, Usage

__all__ = ["need_torch", "open_weights", "weights_digest"]


def need_torch() -> None:
    need("train", "torch", "transformers", "peft", "trl")


def open_weights(name: str, options: ModelOptions, spent: Usage) -> Agent:
    """One agent for all the threads of a run. `name` is a training, a checkpoint, a model's folder or its hub name."""
    need_torch()
    from secondweek._agents.local.agent import LocalAgent

    return LocalAgent(find(name), options, spent)


def weights_digest(name: str) -> str:
    """Changes with the model's weights, its tokenizer and its adapter, and not with where they lie."""
    return find(name).digest
