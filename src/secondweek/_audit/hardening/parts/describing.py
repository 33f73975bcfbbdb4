"""Run once in the grader's interpreter, to learn how the grader is called and what it returns."""

import asyncio
import inspect
from collections.abc import Mapping
from typing import Any


def described(grader: Any, is_batched: bool, reply: str, example: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(grader).parameters
    named = [each for each in parameters.values() if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    facts: dict[str, Any] = {"required": [each.name for each in named if each.default is each.empty], "blank": None}
    facts["is_async"] = inspect.iscoroutinefunction(grader) or inspect.iscoroutinefunction(type(grader).__call__)
    try:
        result = None if is_batched else grader(reply, example)
        if inspect.isawaitable(result):
            facts["is_async"] = True
            result = asyncio.new_event_loop().run_until_complete(result)
    except (Exception, SystemExit):
        return facts
    if isinstance(result, Mapping):
        plain = (bool, int, float, str)
        facts["blank"] = {key: type(each)() if type(each) in plain else None for key, each in result.items()}
    return facts
