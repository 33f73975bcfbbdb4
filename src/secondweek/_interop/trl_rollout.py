"""One rollout in TRL's loop, and its record.

TRL tells an environment of each call, but not what the model wrote beside it or which calls it made together.
Both bear on the reward, so the record is made by playing the finished transcript again.
"""

import json
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from secondweek._agents.chat.wires.cleaning import text_of
from secondweek._agents.local.reasoning import without_reasoning
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._interop.trial import task_of
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Record, Stop

_TRLS_OWN = ("reset", "get_reward")


class Rollout:
    """TRL offers every other public method as a tool, so there is none. Instances are used again and again."""

    _env: Environment
    _tools: Sequence[dict[str, Any]]
    _episode: Episode

    def __init__(self) -> None:
        self._calls: list[tuple[str, Any]] = []
        for tool in self._tools:
            setattr(self, tool["name"], _Tool(self, tool))

    def reset(self, task: str, **_: object) -> None:
        self._episode = self._env.start(task_of(json.loads(task)))
        self._calls = []


class _Tool(dict[str, Any]):
    """Both a function and its schema. From a plain function TRL would derive a schema with no nested objects."""

    def __init__(self, rollout: Rollout, tool: dict[str, Any]) -> None:
        super().__init__(type="function", function=tool)
        self.__name__: str = tool["name"]
        self._rollout = rollout

    def __call__(self, /, **arguments: object) -> str:
        self._rollout._calls.append((self.__name__, arguments))
        return self._rollout._episode.call(self.__name__, arguments).text


def factory_for(env: Environment, tools: Sequence[dict[str, Any]]) -> type[Rollout]:
    names = [tool["name"] for tool in tools]
    for name in (name for name in names if name in _TRLS_OWN or name.startswith("_")):
        raise SecondweekError(f"TRL cannot offer a tool called {name!r}. Rename it in {env.name}.")
    # TRL lists the functions of the class, and then takes each from the instance.
    listed = dict.fromkeys(names, lambda self: None)
    return type(env.name, (Rollout,), {**listed, "_env": env, "_tools": tools})


def transcript_record(rollout: Rollout, completion: Sequence[Mapping[str, Any]]) -> Record:
    live = rollout._episode.record
    made = deque(rollout._calls)
    with rollout._env.start(live.task, journal=live.journal) as episode:
        for message in (message for message in completion if message.get("role") == "assistant"):
            episode.tell(without_reasoning(text_of(message.get("content"))))
            same_turn = False
            for call in message.get("tool_calls") or ():
                function = call.get("function", {})
                # TRL answers some calls itself, and leaves others unmade when it reaches a limit.
                if made and _same(made[0], (function.get("name"), function.get("arguments"))):
                    episode.call(*made.popleft(), same_turn=same_turn)
                    same_turn = True
        if made:
            raise SecondweekError(
                f"The model called {made[0][0]}, and the transcript does not show it. "
                "Pass the reward function TRL's own `completions` and `environments`."
            )
        if live.stop == Stop.VOID:
            episode.void(live.stop_detail)
    return episode.record


def _same(one: object, other: object) -> bool:
    return repr(one) == repr(other)  # a model can write NaN, which is not equal to itself
