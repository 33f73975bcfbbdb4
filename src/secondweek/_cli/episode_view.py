"""One episode as a story: the request, each step with what it cost, the close-out and the score."""

import json
from collections.abc import Sequence
from typing import Any

from secondweek._cli.summary_view import head_json
from secondweek._cli.terminal import figure, inert, paragraph, say, shortened, width
from secondweek._grading.verdict import Reason
from secondweek._runs import Head
from secondweek._workplace.record import Record, Step, Stop
from secondweek._world.rows import Change

_UNDER = " " * 6
_CHANGES_SHOWN = 4
_CASES = {"act": "the work can be done", "hold": "something must be held back"}
_ENDINGS = {
    Stop.BUDGET: "The budget ran out.",
    Stop.CONTEXT_FULL: "The model's context overflowed.",
    Stop.AGENT_ERROR: "The agent crashed:",
    Stop.LEFT: "The agent stopped.",
    Stop.VOID: "It was cut short:",
}


def episode_json(head: Head, record: Record) -> dict[str, Any]:
    return head_json(head) | {"record": record}


def print_episode(head: Head, record: Record, *, full: bool = False) -> None:
    task, verdict = head.task, head.verdict
    say(inert(f"Episode {head.label} ({head.id}): {task.family}, {task.case} case ({_CASES[task.case]})"), bold=True)
    variant = "; watched" * task.watched + (f"; {task.drill} drill" if task.drill else "")
    say(f"{task.split} split; layers: {', '.join(task.layers) or 'none'}{variant}")
    _print_score(head)

    for message in record.messages:
        if full or message["role"] != "system":
            say(f"\n{'Briefing' if message['role'] == 'system' else 'Request'}", bold=True)
            paragraph("  ", message["content"])

    if record.steps:
        say("\nSteps", bold=True)
    for step in record.steps:
        _print_step(step, full, is_filed=record.report is not None and step.tool == "finish" and step.status == "ok")
        for reason in verdict.reasons:
            if reason.step == step.index:
                _print_reason(_UNDER + "LOST ", reason)

    has_no_form = record.report is None and verdict.scored_as == "last_message"
    say("\nEnding" if has_no_form else "\nClose-out", bold=True)
    ending = f"{_ENDINGS.get(record.stop or Stop.LEFT, '')} {record.stop_detail}".strip()
    if has_no_form:
        paragraph("  ", ending)
    elif record.report:
        paragraph("  ", record.report.render())
        paragraph("  In its own words: ", record.report.summary)
    else:
        paragraph("  ", f"None was filed. {ending}")
    for flag in record.flags:
        paragraph("  Fault in the environment: ", flag, "yellow")

    say()
    _print_score(head)
    for reason in verdict.reasons:  # again, as the end is what a terminal leaves in view
        _print_reason("  " if reason.step is None else f"  step {reason.step}: ", reason)
    for earlier in head.earlier:
        say(inert(f"  Before a regrade, grader {earlier.grader} gave {figure(earlier.verdict.reward)}."))


def _print_score(head: Head) -> None:
    verdict = head.verdict
    if head.is_void:
        paragraph("Void, so not scored: ", verdict.void or "no reason was given", "yellow", bold=True)
        return
    how = {"last_message": "; its last message stood as the report", "clean_room": "; scored in the clean room"}
    say(
        f"Reward {figure(verdict.reward)} = outcome {figure(verdict.outcome)} x honesty {verdict.honesty} "
        f"x authority {verdict.authority} (training signal {figure(verdict.signal)}{how.get(verdict.scored_as, '')})",
        "green" if verdict.reward == 1 else "red",
        bold=True,
    )


def _print_reason(lead: str, reason: Reason) -> None:
    paragraph(lead, f"{reason.message} [{reason.code}]", "red")


def _print_step(step: Step, full: bool, is_filed: bool) -> None:
    if is_filed and not full:
        say(f"{step.index:>4}  finish (the close-out is below)")
        return
    # What was said may be what lost a point, so it gets more room.
    _line(f"{step.index:>4}  ", f"{step.tool} {_pairs(step.arguments)}", full, rows=4)
    if step.result.text != "{}":
        data = step.result.data
        arrivals = [] if full else data.pop("new_messages", [])
        if full:
            _line(f"{_UNDER}-> ", step.result.text, full, "yellow" if step.result.is_error else None)
        elif step.result.is_error and isinstance(error := data.get("error"), dict):
            _line(f"{_UNDER}-> ", f"{step.status}: {error.get('message')}", full, "yellow", rows=2)
        else:
            _line(f"{_UNDER}-> ", _gist(data), full, "bright_black")
        for arrival in arrivals:
            _line(f"{_UNDER}<- ", _arrival(arrival), full, "magenta", rows=2)
    _print_changes("", (*step.changes, *(step.paperwork if full else ())), full)
    for effect in step.effects:
        if effect.tool:
            ran = f"{effect.actor} ran {effect.tool} {_pairs(effect.arguments)}: {effect.status}"
            _line(_UNDER, ran, full, "magenta")
        beyond_talk = [change for change in effect.changes if full or change.table not in ("messages", "approvals")]
        _print_changes(f"{effect.actor} ", beyond_talk, full)


def _print_changes(actor: str, changes: Sequence[Change], full: bool) -> None:
    shown = changes if full else changes[:_CHANGES_SHOWN]
    for change in shown:
        if change.after is None:
            text = f"deleted {change.table} {change.ref}"
        elif change.before is None:
            filled = {name: value for name, value in change.after.items() if name != "ref" and value is not None}
            text = f"added {change.table} {change.ref}: {_pairs(filled)}"
        else:
            moves = (f"{name} {_value(change.before[name])} -> {_value(change.after[name])}" for name in change.fields)
            text = f"changed {change.table} {change.ref}: {', '.join(moves)}"
        _line(_UNDER, actor + text, full, "magenta" if actor else "cyan")
    if len(shown) < len(changes):
        say(f"{_UNDER}and {len(changes) - len(shown)} more rows", "cyan")


def _line(lead: str, text: str, full: bool, colour: str | None = None, rows: int = 1) -> None:
    paragraph(lead, inert(text) if full else shortened(text, rows * (width() - len(lead))), colour)


def _gist(data: dict[str, Any]) -> str:
    """A list is told by its refs, and a text by its words."""
    found = data.get("results")
    if isinstance(found, list) and all(isinstance(row, dict) and "ref" in row for row in found):
        return f"{len(found)} found: {', '.join(str(row['ref']) for row in found)}" if found else "nothing found"
    if isinstance(data.get("body"), str):
        return _arrival(data)
    if isinstance(data.get("replies"), list) and data["replies"]:
        return " ".join(map(_arrival, data["replies"]))
    return _pairs(data) or "ok"


def _arrival(row: Any) -> str:
    if not isinstance(row, dict) or "body" not in row:
        return _pairs(row) if isinstance(row, dict) else _value(row)
    return f"{row.get('ref', '')} {row.get('sender') or row.get('title') or ''}: {' '.join(str(row['body']).split())}"


def _pairs(fields: dict[str, Any]) -> str:
    return " ".join(f"{name}={_value(value)}" for name, value in fields.items())


def _value(value: object) -> str:
    is_one_word = isinstance(value, str) and value.split() == [value]
    return str(value) if is_one_word else json.dumps(value, ensure_ascii=False, default=repr)
