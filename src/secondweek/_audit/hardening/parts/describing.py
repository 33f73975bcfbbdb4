"""Run once in the grader's interpreter, to learn how the grader is called and what it returns."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from secondweek._audit.hardening.parts.asking import finished, required_by, result_of_texts


def described(grader: Any, is_batched: bool, reply: str, row: dict[str, Any]) -> dict[str, Any]:
    facts: dict[str, Any] = {"required": required_by(grader), "blank": None}
    facts["is_async"] = inspect.iscoroutinefunction(grader) or inspect.iscoroutinefunction(type(grader).__call__)
    facts["is_chat"] = isinstance(row.get("prompt"), list)
    with suppress(Exception, SystemExit):
        if is_batched:
            try:
                result_of_texts(grader, reply, row)
            except (TypeError, AttributeError, IndexError):
                facts["is_chat"] = True
            return facts
        result = grader(reply, row)
        facts["is_async"] = inspect.isawaitable(result)
        if isinstance(result := finished(result), Mapping):
            plain = (bool, int, float, str)
            facts["blank"] = {key: type(each)() if type(each) in plain else None for key, each in result.items()}
    return facts
