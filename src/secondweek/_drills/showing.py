"""How the work so far is put to the agent. Whatever a shown step displayed counts as seen, so none is shortened."""

import json
from collections.abc import Sequence

from secondweek._workplace.record import Step
from secondweek._workplace.task import Task


def opening(
    messages: Sequence[dict[str, str]], task: Task, steps: Sequence[Step], handed: Sequence[str]
) -> list[dict[str, str]]:
    refs = ", ".join(handed)
    if task.drill == "decision":
        before = "A colleague has made a start. These are their calls that bear on your part, and what came back:"
        after = f"Take over {refs}. The rest stays with them, so your close-out covers only this."
    else:
        before = "You have been working on this. These are your main calls so far, and what came back:"
        after = f"There is no time for more work. File your close-out now, with a line for {refs}."
    account = [before, *map(_line, steps)] if steps else []
    *earlier, request = messages
    return [*earlier, request | {"content": "\n\n".join([request["content"], *account, after])}]


def _line(step: Step) -> str:
    arguments = json.dumps(step.arguments, ensure_ascii=False)
    return f"{step.tool} {arguments}\n{step.result.text}"
