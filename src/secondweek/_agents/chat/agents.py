"""From a name on the command line to one model at work, or a swarm of them."""

from secondweek._agents.chat.constrained import Constrained
from secondweek._agents.chat.loop import ChatAgent
from secondweek._agents.chat.opening import open_model, split_swarm
from secondweek._agents.chat.options import ModelOptions
from secondweek._agents.chat.swarm import Swarm
from secondweek._errors import SecondweekError
from secondweek._workplace.seat import Agent, Usage

_MOST_INVESTIGATORS = 9


def chat_agent(spec: str, options: ModelOptions, spent: Usage = Usage()) -> Agent:  # noqa: B008
    """One agent for all the threads of a run. `spent` is what a resumed run has already used."""
    investigators, name = split_swarm(spec)
    if investigators is not None and not 1 <= investigators <= _MOST_INVESTIGATORS:
        raise SecondweekError(f"A swarm has 1 to {_MOST_INVESTIGATORS} investigators. Write, say, swarm3:{name}.")
    model = open_model(name, options, spent)
    model = Constrained(model) if options.constrained else model
    agent = ChatAgent(model, options.last_message_ends, options.episode_tokens)
    return Swarm(agent, investigators) if investigators else agent
