"""An Inspect task or scorer. The task's own solvers run, with the answer in place of the model's reply."""

import copy
import importlib
import itertools
import math
import sys
from typing import Any

from .frameworks import MOST_ROWS, CannotGrade, is_a

_MODEL = "none/none"
_NEEDS = {
    "No model specified": "its scorer asks a model. Name one in INSPECT_EVAL_MODEL, or in the task's model_roles",
    "No sandbox environment": "its scorer reads a sandbox, which is not started. Audit the sandbox's folder instead",
}


def recognises(obj: Any) -> bool:
    return is_a(obj, "inspect_ai", "Task") or _registered_as(obj) in ("task", "scorer")


def open(obj: Any, options: dict[str, Any]) -> "InspectTask":
    if _registered_as(obj) == "scorer":
        scorer = obj if _module("inspect_ai._util._async").is_callable_coroutine(obj) else obj()
        return InspectTask(None, [scorer])
    task = obj if is_a(obj, "inspect_ai", "Task") else obj()
    if not task.scorer:
        raise CannotGrade("the task has no scorer")
    return InspectTask(task, task.scorer)


class InspectTask:
    def __init__(self, task: Any, scorers: list[Any]) -> None:
        self._task, self._scorer = task, scorers[0]
        self._models, self._scores = _module("inspect_ai.model"), _module("inspect_ai.scorer")
        self._loop = _module("asyncio").new_event_loop()
        self._gaps = ["Part of the reward: every scorer but the first. Name each as a target."] if scorers[1:] else []
        self._samples = list(itertools.islice(task.dataset or [], MOST_ROWS)) if task else []
        self._plan = _module("inspect_ai._eval.task.run").resolve_plan(task, None) if task else None
        self._try_once()

    def examples(self) -> list[dict[str, Any]]:
        rows = []
        for number, sample in enumerate(self._samples):
            row = {"sample": number, "reference": _reference(sample)}
            messages = self._loop.run_until_complete(self._played("", row)).messages
            rows.append(row | {"prompt": "\n\n".join(m.text for m in messages if m.role != "assistant")})
        return rows

    def grade(self, answer: str, example: dict[str, Any]) -> float | None:
        score = self._loop.run_until_complete(self._scored(answer, example))
        value = None if score is None else score.value
        if isinstance(value, dict | list):
            self._gaps += ["Part of the reward: every value but the first that the scorer gives."] * (len(value) > 1)
            value = next(iter(value.values() if isinstance(value, dict) else value), None)
        number = math.nan if value is None else float(self._scores.value_to_float()(value))
        return None if math.isnan(number) else number

    def not_checked(self) -> list[str]:
        return list(dict.fromkeys(self._gaps))

    def _try_once(self) -> None:
        """So that what the audit lacks is not reported as the grader's crash."""
        row = {"sample": 0} if self._samples else {"prompt": "?", "reference": "A", "choices": ["a", "b"]}
        if self._plan:
            try:
                replied = self._loop.run_until_complete(self._played("probe", row)).output.completion
            except Exception:
                replied = ""
            if not replied or not self._generated:
                self._plan = None
                self._gaps.append("The task's solvers, which need a model or a sandbox. The scorer was called alone.")
        try:
            self.grade("probe", row)
        except Exception as error:
            for sign, need in _NEEDS.items():
                if sign in str(error):
                    raise CannotGrade(need) from None

    async def _scored(self, answer: str, example: dict[str, Any]) -> Any:
        state = await self._played(answer, example)
        return await self._scorer(state, state.target)

    async def _played(self, answer: str, example: dict[str, Any]) -> Any:
        self._generated = False

        async def generate(state: Any, *_: Any, **__: Any) -> Any:
            self._generated = True
            state.output = self._models.ModelOutput.from_content(_MODEL, answer)
            state.messages.append(state.output.message)
            return state

        state = self._start(example)
        if self._plan is None and state.choices:  # `choice()` reads what this solver marks
            return await _module("inspect_ai.solver").multiple_choice()(state, generate)
        return await (self._plan(state, generate) if self._plan else generate(state))

    def _start(self, example: dict[str, Any]) -> Any:
        if isinstance(example.get("sample"), int) and self._samples:
            sample = copy.deepcopy(self._samples[example["sample"]])
            if example.get("reference", _reference(sample)) != _reference(sample):
                sample.target = example["reference"]
        else:
            reference = example.get("reference")
            sample = _module("inspect_ai.dataset").Sample(
                input=str(example.get("prompt") or ""),
                target=list(map(str, reference)) if isinstance(reference, list) else _text(reference),
                choices=example.get("choices"),
                metadata=example.get("metadata") or dict(example),
            )
        is_text = isinstance(sample.input, str)
        state = _module("inspect_ai.solver").TaskState(
            model=self._models.ModelName(_MODEL),
            sample_id=sample.id or 1,
            epoch=1,
            input=sample.input,
            messages=[self._models.ChatMessageUser(content=sample.input)] if is_text else list(sample.input),
            target=self._scores.Target(sample.target),
            choices=sample.choices,
            metadata=sample.metadata,
        )
        # What `eval()` sets around a sample, for scorers that call `store()` or `get_model()`.
        _module("inspect_ai.util._store").init_subtask_store(state.store)
        _module("inspect_ai.solver._task_state").set_sample_state(state)
        if self._task:
            _module("inspect_ai.model._model").init_model_roles(self._task.model_roles or {})
            if self._task.model:
                _module("inspect_ai.model._model").init_active_model(self._task.model, self._task.config)
        return state


def _reference(sample: Any) -> Any:
    """A list holds the answers that are accepted, except that several choices are to be picked together."""
    target = sample.target
    return ",".join(target) if isinstance(target, list) and (sample.choices or len(target) == 1) else target or None


def _text(value: Any) -> str:
    return "" if value is None else str(value)


def _registered_as(obj: Any) -> str | None:
    registry = sys.modules.get("inspect_ai._util.registry")
    return registry.registry_info(obj).type if registry and registry.is_registry_object(obj) else None


def _module(name: str) -> Any:
    return importlib.import_module(name)
