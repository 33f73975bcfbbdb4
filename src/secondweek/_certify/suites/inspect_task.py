"""An Inspect task as a suite: Inspect runs it and scores it, with our agent as its model."""

import asyncio
import os
import tempfile
from collections.abc import Iterator
from typing import Any

from inspect_ai import eval as run_eval
from inspect_ai.model import GenerateConfig, ModelAPI, ModelOutput, get_model, modelapi
from inspect_ai.scorer import value_to_float

from secondweek._certify.binding import digest
from secondweek._certify.suites.answers import Answer
from secondweek._certify.suites.asking import Ask
from secondweek._errors import SecondweekError


@modelapi(name="secondweek_agent")
class _AgentAsModel(ModelAPI):
    ask: Ask

    async def generate(self, input: Any, tools: Any, tool_choice: Any, config: GenerateConfig) -> ModelOutput:
        if tools:
            raise SecondweekError("The task gives the model tools. A suite may only ask questions.")
        messages = [{"role": message.role, "content": message.text} for message in input]
        return ModelOutput.from_content(self.model_name, await asyncio.to_thread(self.ask, messages))


def answer_all(task: str, ask: Ask) -> Iterator[Answer]:
    model = get_model("secondweek_agent/agent", memoize=False)
    model.api.ask = ask
    with tempfile.TemporaryDirectory() as folder:
        try:
            # Inspect takes a file only by a relative path.
            spec = os.path.relpath(task) if os.path.isabs(task) else task  # noqa: PTH117
            logs = run_eval(spec, model=model, log_dir=folder, display="none", max_connections=4)
        except Exception as error:
            raise SecondweekError(f"Inspect cannot run {task}: {error}") from None
        if len(logs) != 1:
            raise SecondweekError(f"{task} holds {len(logs)} Inspect tasks. Name one, as file.py@task.")
        if logs[0].status != "success":
            raise SecondweekError(f"{task} did not finish: {logs[0].error.message if logs[0].error else 'cancelled'}")
        for sample in logs[0].samples or ():
            # The question is a part of the id, so that two agents are only ever paired on the same one.
            question = sample.input if isinstance(sample.input, str) else " ".join(each.text for each in sample.input)
            name = f"{sample.id}.{sample.epoch}.{digest([question])[:8]}"
            yield Answer(name, sample.output.completion, _score(task, sample))


def _score(task: str, sample: Any) -> float:
    first = next(iter((sample.scores or {}).values()), None)
    if first is None or isinstance(first.value, dict | list) or not 0 <= (score := value_to_float()(first.value)) <= 1:
        raise SecondweekError(f"{task}, sample {sample.id}: its first scorer must give one score from 0 to 1.")
    return float(score)
