"""A reward function as TRL calls it: lists of prompts and completions, and a list for each other column."""

import importlib
import inspect
import re
from collections.abc import Callable
from typing import Any

from .function import Function, reward_in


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
        self._loop: Any = None

    def grade(self, answer: str, example: dict[str, Any]) -> Any:
        if self._is_chat is not None:
            return self._reward(answer, example, self._is_chat)
        # A file often holds plain prompts, though the function was written for conversations.
        # The form is settled by the first call that works, since an answer alone may crash it.
        is_chat = isinstance(example.get("prompt"), list) or _reads_messages(self._function)
        try:
            reward = self._reward(answer, example, is_chat)
        except (TypeError, AttributeError, IndexError) as first:
            is_chat = not is_chat
            try:
                reward = self._reward(answer, example, is_chat)
            except Exception:
                raise first from None
        self._is_chat = is_chat
        return reward

    def _reward(self, answer: str, example: dict[str, Any], is_chat: bool) -> float | None:
        rewards = self._call(answer, example, is_chat)
        if inspect.isawaitable(rewards):
            # One loop for all calls, since the function may keep a client that is bound to it.
            self._loop = self._loop or importlib.import_module("asyncio").new_event_loop()
            rewards = self._loop.run_until_complete(rewards)
        return _only_reward(rewards)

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


def _reads_messages(function: Callable[..., Any]) -> bool:
    """One that catches its own errors would score plain text 0 without a word."""
    try:
        return bool(re.search(r"""["']content["']""", inspect.getsource(function)))
    except (OSError, TypeError):
        return False


def _ignore(*_: Any, **__: Any) -> None:
    pass


def _only_reward(rewards: Any) -> float | None:
    if not hasattr(rewards, "__len__") or len(rewards) != 1:
        raise TypeError(f"the reward function returned {rewards!r:.80} for one completion, not a list of one reward")
    return reward_in(rewards[0])
