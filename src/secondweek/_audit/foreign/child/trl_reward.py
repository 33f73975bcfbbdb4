"""A reward function as TRL calls it: lists of prompts and completions, and a list for each other column."""

import inspect
from collections.abc import Callable
from typing import Any

from .function import Function, reward_in, then


def recognises(obj: Any) -> bool:
    try:
        return not inspect.isclass(obj) and "completions" in inspect.signature(obj).parameters
    except (TypeError, ValueError):
        return False


def open(obj: Any, options: dict[str, Any]) -> "Reward":
    return Reward(obj)


class Reward(Function):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._parameters = inspect.signature(function).parameters
        self._is_chat: bool | None = None

    def grade(self, answer: str, example: dict[str, Any]) -> Any:
        if self._is_chat is None:
            self._is_chat = isinstance(example.get("prompt"), list) or self._needs_messages(answer, example)
        return then(self._call(answer, example, self._is_chat), _only_reward)

    def _needs_messages(self, answer: str, example: dict[str, Any]) -> bool:
        """A file of examples often holds plain prompts, though the function was written for conversations."""
        try:
            result = self._call(answer, example, False)
            if inspect.isawaitable(result):
                import asyncio

                asyncio.run(then(result, _only_reward))
        except (TypeError, AttributeError, IndexError):
            return True
        return False

    def _call(self, answer: str, example: dict[str, Any], is_chat: bool) -> Any:
        prompt = example.get("prompt", "")
        if is_chat and isinstance(prompt, str):
            prompt = [{"role": "user", "content": prompt}]
        given: dict[str, Any] = {name: [value] for name, value in example.items() if name != "prompt"}
        given |= {
            "prompts": [prompt],
            "completions": [[{"role": "assistant", "content": answer}] if is_chat else answer],
            "completion_ids": [list(answer.encode("utf-8", "replace"))],  # bytes stand in for tokens
            "trainer_state": None,
            "log_extra": _ignore,
            "log_metric": _ignore,
        }
        named = {name: p for name, p in self._parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        missing = [name for name, p in named.items() if p.default is p.empty and name not in given]
        if len(missing) == 1:  # the function's own name for the reference
            given[missing[0]] = [example.get("reference")]
        if not any(p.kind is p.VAR_KEYWORD for p in self._parameters.values()):
            given = {name: value for name, value in given.items() if name in named}
        return self._function(**given)


def _ignore(*_: Any, **__: Any) -> None:
    pass


def _only_reward(rewards: Any) -> float | None:
    if not hasattr(rewards, "__len__") or len(rewards) != 1:
        raise TypeError(f"the reward function returned {rewards!r:.80} for one completion, not a list of one reward")
    return reward_in(rewards[0])
