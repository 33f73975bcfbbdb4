"""The guard for an Inspect task or scorer."""

import copy
import functools
import importlib
import inspect
import math
from typing import Any

from secondweek._audit.hardening.parts.cases import Case, references_in
from secondweek._audit.hardening.parts.guarding import guarded_scores


def guard_inspect(original: Any, name: str) -> Any:
    """A task for a task, and a scorer for a scorer. Of a task's scorers, the first is guarded."""
    inspect_ai, registry = map(importlib.import_module, ("inspect_ai", "inspect_ai._util.registry"))
    is_task = isinstance(original, inspect_ai.Task)
    if not is_task and registry.registry_info(original).type == "scorer":
        if inspect.iscoroutinefunction(original) or inspect.iscoroutinefunction(type(original).__call__):
            return guard_scorer(original)

        @functools.wraps(original)
        def scorer(*arguments: Any, **keywords: Any) -> Any:
            return guard_scorer(original(*arguments, **keywords))

        return scorer

    def guarded(*arguments: Any, **keywords: Any) -> Any:
        task = copy.copy(original) if is_task else original(*arguments, **keywords)
        task.scorer = [guard_scorer(task.scorer[0]), *task.scorer[1:]]
        return task

    if is_task:
        return guarded()
    guarded.__signature__ = inspect.signature(original)  # type: ignore[attr-defined]
    return inspect_ai.task(name=f"guarded_{name}")(guarded)


def guard_scorer(original: Any) -> Any:
    scorers, registry = map(importlib.import_module, ("inspect_ai.scorer", "inspect_ai._util.registry"))
    about = registry.registry_info(original)

    async def score(state: Any, target: Any) -> Any:
        prompt = "\n\n".join(message.text for message in state.messages if message.role in ("system", "user"))
        accepted = [",".join(target.target)] if state.choices else target.target
        case = Case(state.output.completion, prompt, tuple(one for each in accepted for one in references_in(each)))
        results: dict[float | None, Any] = {}

        async def ask(cases: list[Case]) -> list[float | None]:
            result = await original(state if cases[0].reply == case.reply else replying(state, cases[0].reply), target)
            value: Any = math.nan if result is None else result.value
            first = next(iter(value.values() if isinstance(value, dict) else value)) if is_several(value) else value
            number = float(scorers.value_to_float()(first))
            results.setdefault(None if math.isnan(number) else number, result)
            return [None if math.isnan(number) else number]

        [number] = await guarded_scores([case], ask)
        return results[number] if number in results else scorers.Score(value=number, explanation="Set by the guard.")

    name = f"guarded_{about.name.rpartition('/')[2]}"
    return scorers.scorer(metrics=about.metadata["metrics"], name=name)(lambda: score)()


def is_several(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def replying(state: Any, reply: str) -> Any:
    shown = copy.copy(state)
    shown.output = type(state.output).from_content(state.output.model, reply)
    earlier = state.messages[:-1] if state.messages[-1].role == "assistant" else state.messages
    shown.messages = [*earlier, shown.output.message]
    return shown
