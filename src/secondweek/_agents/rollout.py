"""Plays one task with one agent."""

import asyncio
import inspect
import traceback
from collections.abc import Coroutine
from functools import partial
from pathlib import Path

from secondweek._agents import chat, kinds
from secondweek._agents.baselines import BASELINES
from secondweek._agents.playbook import with_playbook
from secondweek._environment import Environment
from secondweek._errors import ContextFull, Halt, SecondweekError, Unavailable
from secondweek._loading import import_path, split_spec
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.seat import Agent, Seat, Usage
from secondweek._workplace.task import Task


def rollout(env: Environment, task: Task, agent: str | Agent) -> Record:
    """Play one task. The agent is a name, as on the command line, or a function that takes a `Seat`."""
    return play(env, task, agent)[0]


def play(env: Environment, task: Task, agent: str | Agent) -> tuple[Record, Usage]:
    function = resolve(agent) if isinstance(agent, str) else agent
    if isinstance(function, str):
        function = partial(env._baselines.get(function) or BASELINES[function], env, task)
    with env.start(task) as episode:
        seat = Seat(episode)
        try:
            if isinstance(returned := function(seat), Coroutine):
                asyncio.run(returned)
        except Halt:
            raise
        except Unavailable as failure:
            episode.void(str(failure))
        except ContextFull as overflow:
            episode._end(Stop.CONTEXT_FULL, str(overflow))
        except (Exception, SystemExit) as crash:
            frame = traceback.extract_tb(crash.__traceback__)[-1]
            episode._end(Stop.AGENT_ERROR, f"{crash!r} in {frame.name}, line {frame.lineno}")
    return episode.record, seat.usage


def resolve(
    spec: str, options: chat.ModelOptions | None = None, spent: Usage | None = None, playbook: str | None = None
) -> str | Agent:
    """The agent that a name stands for. A baseline stays a name, as it is made anew for each task."""
    if spec in BASELINES:
        if playbook:
            raise SecondweekError(f"{spec} is a script, and reads no playbook. Leave --playbook out.")
        return spec
    agent = _agent(spec, options or chat.ModelOptions(), spent or Usage())
    return with_playbook(agent, Path(playbook)) if playbook else agent


def _agent(spec: str, options: chat.ModelOptions, spent: Usage) -> Agent:
    if chat.is_model(spec):
        return chat.chat_agent(spec, options, spent)
    if kinds.is_weights(spec):
        from secondweek._agents.local import open_weights

        return open_weights(spec.removeprefix(kinds.WEIGHTS), options, spent)
    if kinds.is_outside(spec):
        from secondweek._agents.outside import open_outside

        return open_outside(spec, options.timeout, options.last_message_ends)
    path, name = split_spec(spec)
    if name is None or path.suffix != ".py":
        raise SecondweekError(
            f"Unknown agent {spec!r}. Use {', '.join(BASELINES)}, openai:MODEL, anthropic:MODEL, manual, "
            "swarm:openai:MODEL, weights:DIR, command:COMMAND, a URL, or file.py:function."
        )
    function: Agent | None = getattr(import_path(path), name, None)
    if not callable(function):
        raise SecondweekError(f"{path} has no function called {name!r}. Define `def {name}(seat):` in it.")
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise SecondweekError(f"{spec} must take one argument, the seat: `def {name}(seat):`.") from None
    return function
