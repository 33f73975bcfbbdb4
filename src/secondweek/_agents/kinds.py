"""What kind of agent a name stands for."""

from secondweek._agents import chat
from secondweek._agents.baselines import BASELINES
from secondweek._loading import split_spec

WEIGHTS = "weights:"


def is_weights(spec: str) -> bool:
    return spec.startswith(WEIGHTS)


def is_outside(spec: str) -> bool:
    return spec.startswith(("command:", "http://", "https://"))


def takes_model_options(spec: str) -> bool:
    """These wait on something outside Python, so their episodes share one process, on threads."""
    return chat.is_model(spec) or is_weights(spec) or is_outside(spec)


def is_users_agent(spec: str) -> bool:
    return spec not in BASELINES and not takes_model_options(spec) and split_spec(spec)[0].suffix == ".py"
