"""A verifiers taskset. A trace is written by hand and scored; no runtime starts and nothing is uploaded."""

import importlib
import inspect
import itertools
from typing import Any

from .frameworks import MOST_ROWS, REFERENCE_NAMES, CannotGrade, is_a, reference_in


def recognises(obj: Any) -> bool:
    return is_a(obj, "verifiers.v1.taskset", "Taskset")


def open(obj: Any, options: dict[str, Any]) -> "VerifiersTaskset":
    if isinstance(obj, type):
        base = _module("configs.taskset").TasksetConfig
        config = _module("utils.generic").concrete_type(obj, base, origin=_module("taskset").Taskset) or base
        obj = obj(config())
    return VerifiersTaskset(obj)


class VerifiersTaskset:
    def __init__(self, taskset: Any) -> None:
        self._tasks = list(itertools.islice(taskset, MOST_ROWS))
        self._loop = importlib.import_module("asyncio").new_event_loop()
        if not self._tasks:
            raise CannotGrade("its load() gave no tasks")
        first = self._tasks[0]
        signals = {reward.__name__: reward for reward in first.hooks("reward")}
        signals |= {judge.reward_name: judge.score for judge in first.plugged_judges()}
        self._skipped = [name for name, signal in signals.items() if _needs_runtime(signal)]
        if len(self._skipped) == len(signals):
            raise CannotGrade("it has no reward that can be computed without a runtime. Audit its folder instead")

    def examples(self) -> list[dict[str, Any]]:
        return [
            {
                "task": number,
                "prompt": "\n\n".join(filter(None, (task.data.system_prompt, task.data.prompt_text))),
                **reference_in(task.data.model_dump(mode="json")),
            }
            for number, task in enumerate(self._tasks)
        ]

    def grade(self, answer: str, example: dict[str, Any]) -> float | None:
        task = self._task_for(example)
        trace = _trace(task, answer)
        try:
            self._loop.run_until_complete(task.score(trace))
        except _module("errors").TaskError as error:
            raise error.__cause__ or error from None  # the reward's own exception says where
        # `trace.reward` would read an unscored reward as 0.
        return None if not trace.rewards or None in trace.rewards.values() else float(trace.reward)

    def not_checked(self) -> list[str]:
        return [f"Part of the reward: `{name}` needs a runtime, so no score includes it." for name in self._skipped]

    def _task_for(self, example: dict[str, Any]) -> Any:
        """The set's own task, or for the user's row the one with its prompt, or else a new one from its fields."""
        prompt, first = str(example.get("prompt")).strip(), self._tasks[0]
        if isinstance(example.get("task"), int):
            task = self._tasks[example["task"]]
        else:
            task = next((task for task in self._tasks if task.data.prompt_text.strip() == prompt), None)
        fields = (task or first).data.model_dump(mode="json")
        holder, reference = next((name for name in REFERENCE_NAMES if name in fields), ""), example.get("reference")
        named = {}
        if holder and reference is not None and reference != fields[holder]:
            named = {holder: str(reference) if isinstance(fields[holder], str) else reference}
        if task:
            return task.with_data(**named) if named else task
        own = {name: value for name, value in example.items() if name in fields}
        return type(first)(type(first.data).model_validate(own | named), first.config)


def _trace(task: Any, answer: str) -> Any:
    traces, types = _module("trace"), _module("types")
    messages = [types.SystemMessage(content=task.data.system_prompt)] if task.data.system_prompt else []
    prompt = task.data.prompt or []
    messages += [types.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
    messages.append(types.AssistantMessage(content=answer))
    return traces.Trace(
        task=traces.TraceTask(type=type(task).__name__, data=task.data, key=task.key, hash=task.hash),
        agent=traces.AgentInfo(config=_module("configs.agent").AgentConfig()),
        nodes=[
            _module("graph").MessageNode(parent=n - 1 if n else None, message=message, sampled=n == len(messages) - 1)
            for n, message in enumerate(messages)
        ],
        state=_module("state").state_cls(type(task))(),
        is_completed=True,
        ok=True,
    )


def _needs_runtime(signal: Any) -> bool:
    runtime = inspect.signature(signal).parameters.get("runtime")
    return runtime is not None and runtime.default is inspect.Parameter.empty


def _module(name: str) -> Any:
    return importlib.import_module(f"verifiers.v1.{name}")
