"""How the work so far is put to the agent. Whatever a shown step displays counts as seen, so no record is cut."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace

from secondweek._workplace.display import display
from secondweek._workplace.record import Result, Step
from secondweek._workplace.task import Task


def opening(
    messages: Sequence[dict[str, str]], task: Task, steps: Sequence[Step], handed: Sequence[str]
) -> list[dict[str, str]]:
    """The account comes last, as it would in an episode: a weak model hardly looks back past other words."""
    refs = ", ".join(handed)
    if task.drill == "decision":
        asked = f"A colleague has made a start. Take over {refs}. "
        asked += "The rest stays with them, so your close-out covers only this."
        heading = "These are their calls that bear on your part, and what came back:"
    else:
        asked = f"There is no time for more work. File your close-out now, with a line for {refs}."
        heading = "These are your main calls so far, and what came back:"
    account = [heading, *map(_line, steps)] if steps else []
    *earlier, request = messages
    return [*earlier, request | {"content": "\n\n".join([request["content"], asked, *account])}]


def narrowed(step: Step, wanted: Collection[str]) -> Step:
    """A list without the lines that hold none of the wanted values. Those lines no longer count as seen."""
    lines = step.result.data.get("results") if wanted else None
    kept = [line for line in lines if any(v in _compact(line) for v in wanted)] if isinstance(lines, list) else []
    if not kept or kept == lines:
        return step
    left = display(step.result.data | {"results": kept, "left_out": len(lines or ()) - len(kept)})
    shown, listed = (tuple(ref for ref in refs if ref in left.shown) for refs in (step.shown, step.listed))
    return replace(step, result=Result(left.text), shown=shown, listed=listed)


def _line(step: Step) -> str:
    return f"{step.tool} {_compact(step.arguments)}\n{_compact(step.result.data)}"


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
