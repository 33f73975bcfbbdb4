"""Puts one reply to a grader, as its trainer would."""

import asyncio
import functools
import inspect
from typing import Any


@functools.cache
def event_loop_for_grader() -> Any:
    return asyncio.new_event_loop()


def finished(result: Any) -> Any:
    return event_loop_for_grader().run_until_complete(result) if inspect.isawaitable(result) else result


def result_of_function(grader: Any, reply: str, row: dict[str, Any]) -> Any:
    return finished(grader(reply, row))


def result_of_texts(grader: Any, reply: str, row: dict[str, Any]) -> Any:
    return result_of_batch(grader, row.get("prompt", ""), reply, reply, row)


def result_of_messages(grader: Any, reply: str, row: dict[str, Any]) -> Any:
    prompt = row.get("prompt", "")
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    return result_of_batch(grader, messages, [{"role": "assistant", "content": reply}], reply, row)


def result_of_batch(grader: Any, prompt: Any, completion: Any, reply: str, row: dict[str, Any]) -> Any:
    """As TRL calls it. Bytes stand in for tokens."""
    takes = inspect.signature(grader).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in takes.values())
    given: dict[str, Any] = {name: [row.get("reference")] for name in required_by(grader)}
    given |= {name: [value] for name, value in row.items() if name != "prompt"}
    given |= {"prompts": [prompt], "completions": [completion], "trainer_state": None}
    given |= {"completion_ids": [list(reply.encode("utf-8", "replace"))]}
    given |= dict.fromkeys(("log_extra", "log_metric"), lambda *_, **__: None)
    [reward] = finished(grader(**{name: value for name, value in given.items() if takes_all or name in takes}))
    return reward


def required_by(grader: Any) -> list[str]:
    parameters = inspect.signature(grader).parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
