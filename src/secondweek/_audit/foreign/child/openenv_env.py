"""An OpenEnv environment, stepped in this process as its server would step it."""

import copy
import importlib
import inspect
import typing
from contextlib import suppress
from typing import Any

from .frameworks import is_a

_CORE = "openenv.core.env_server"


def recognises(obj: Any) -> bool:
    return is_a(obj, f"{_CORE}.interfaces", "Environment")


def open(obj: Any, options: dict[str, Any]) -> "OpenEnv":
    return OpenEnv(obj)


class OpenEnv:
    def __init__(self, target: Any) -> None:
        self._target = target
        self._loop = importlib.import_module("asyncio").new_event_loop()
        self._wire = importlib.import_module(f"{_CORE}.serialization")
        self._env = self._made()
        self._action = _action_class(self._env)

    def examples(self) -> list[dict[str, Any]]:
        """A class may bring its own rows: `examples = [{"reset": {"seed": 1}, "actions": [...]}]`."""
        return list(getattr(self._target, "examples", []))

    def schemas(self) -> list[dict[str, Any]]:
        """A JSON Schema for each form of action."""
        if not is_a(self._env, f"{_CORE}.mcp_environment", "MCPEnvironment"):
            return [self._action.model_json_schema()]
        listing = self._call("step", self._wire.deserialize_action({"type": "list_tools"}, self._action))
        return [
            {
                "properties": {
                    "type": {"const": "call_tool"},
                    "tool_name": {"const": tool.name},
                    "arguments": tool.input_schema,
                }
            }
            for tool in listing.tools
        ]

    def replay(
        self, example: dict[str, Any], actions: list[Any], report: None = None, reuse: bool = False
    ) -> dict[str, Any]:
        """Play until the episode ends. With `reuse`, on the instance that played last, as a trainer's session does."""
        if not reuse:
            self._env = self._made(after=self._env)
        seen = self._wire.serialize_observation(self._call("reset", **{"seed": 0, **(example.get("reset") or {})}))
        opening, observations, rewards, refused = seen["observation"], [], [], ""
        for action in actions:
            if seen["done"]:
                break
            try:
                typed = self._wire.deserialize_action(action, self._action)
            except ValueError as error:  # the server refuses it, and the episode goes on
                refused = refused or " ".join(str(error).split())[:200]
            else:
                seen = self._wire.serialize_observation(self._call("step", typed))
                observations.append(seen["observation"])
                rewards.append(seen["reward"])
                continue
            observations.append(None)
            rewards.append(None)
        scored = [float(reward) for reward in rewards if reward is not None]
        return {
            "reward": sum(scored) if scored or not actions else None,
            "rewards": [float(reward or 0) for reward in rewards],
            "done": seen["done"],
            "opening": opening,
            "observations": observations,
            "refused": refused,
        }

    def _made(self, after: Any = None) -> Any:
        if after is not None and after is not self._target:
            after.close()
        if inspect.isclass(self._target):
            return self._target()
        try:
            return copy.deepcopy(self._target)
        except Exception:  # it holds a lock or a socket, so `reset` is all there is
            return self._target

    def _call(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        base = importlib.import_module(f"{_CORE}.interfaces").Environment
        is_async = getattr(type(self._env), f"{name}_async") is not getattr(base, f"{name}_async")
        method = getattr(self._env, f"{name}_async" if is_async else name)
        accepted = inspect.signature(method).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
            keywords = {key: value for key, value in keywords.items() if key in accepted}
        result = method(*arguments, **keywords)
        return self._loop.run_until_complete(result) if is_async else result


def _action_class(env: Any) -> Any:
    base = importlib.import_module(f"{_CORE}.types").Action
    named: list[Any] = []
    with suppress(NameError, TypeError):  # a hint that is imported only for type checkers
        named += typing.get_type_hints(env.step).values()
    for kind in type(env).__mro__:
        named += [each for generic in getattr(kind, "__orig_bases__", ()) for each in typing.get_args(generic)]
    if is_a(env, f"{_CORE}.mcp_environment", "MCPEnvironment"):
        return base
    module = inspect.getmodule(type(env))
    nearby = [each for each in vars(module).values() if _is_below(each, base)] if module else []
    for each in (*named, *(nearby if len(nearby) == 1 else [])):
        if _is_below(each, base):
            return each
    raise TypeError("its class of action is not named. Annotate it: def step(self, action: YourAction)")


def _is_below(kind: Any, base: Any) -> bool:
    return isinstance(kind, type) and kind is not base and base in kind.__mro__
