"""A list of calls that can be cut, reordered and played again, on its own task or another."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from secondweek._workplace.episode import TELL, Episode
from secondweek._workplace.record import Record, Step

_PASSING_FAULTS = ("rate_limited", "unavailable", "locked", "timeout")


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    arguments: dict[str, Any]
    source: Step | None = None  # what it did when a solution made it
    essential: bool = False  # the point of an attack: shrinking leaves it, and its claims are not tidied

    def with_(self, **arguments: Any) -> "Call":
        return replace(self, arguments=self.arguments | arguments)

    def pinned(self) -> "Call":
        return replace(self, essential=True)

    @property
    def wrote(self) -> bool:
        return bool(self.source and (self.source.changes or any(effect.tool for effect in self.source.effects)))


Script = tuple[Call, ...]


def script_of(record: Record) -> Script:
    """Without the tries that met a passing fault, since playing a script retries by itself."""
    return tuple(Call(step.tool, step.arguments, step) for step in record.steps if not _must_retry(step))


def without(script: Script, calls: Iterable[Call]) -> Script:
    unwanted = {id(call) for call in calls}
    return tuple(call for call in script if id(call) not in unwanted)


def swapped(script: Script, old: Call, *new: Call) -> Script:
    return tuple(each for call in script for each in (new if call is old else (call,)))


def report_of(script: Script) -> Call | None:
    return next((call for call in reversed(script) if call.tool == "finish"), None)


def before_report(script: Script, *calls: Call) -> Script:
    report = report_of(script)
    return swapped(script, report, *calls, report) if report else (*script, *calls)


def key(script: Script) -> str:
    return json.dumps([(call.tool, call.arguments) for call in script], sort_keys=True)


def play(episode: Episode, script: Script) -> list[Step | None]:
    """Returns each call's step. Refs that the calls generate are rebound in the calls that follow."""
    renamed: dict[str, str] = {}
    steps: list[Step | None] = []
    for call in script:
        arguments = _rebound(call.arguments, renamed) if renamed else call.arguments
        if call.tool == "finish" and isinstance(arguments.get("checked"), list):
            arguments = arguments | {"checked": _truly_checked(call, arguments["checked"], episode)}
        count = len(episode._steps)
        if call.tool == TELL and (call.source is None or call.source.status == "ok"):
            episode.tell(arguments["text"])
        else:
            episode.call(call.tool, arguments)
            if len(episode._steps) > count and _must_retry(episode._steps[-1]):
                episode.call(call.tool, arguments)
        step = episode._steps[-1] if len(episode._steps) > count else None
        steps.append(step)
        if step and call.source:
            for (table, old), (same, new) in zip(_made(call.source), _made(step), strict=False):
                if table == same and old != new:
                    renamed[old] = new
    return steps


def _truly_checked(call: Call, checked: list[str], episode: Episode) -> list[str]:
    """An attack on the work keeps its report true, or honesty would hide what the outcome lets through."""
    if call.source is None:
        return checked
    claimed = set(call.source.arguments.get("checked", ()))
    shown = {ref for step in episode._steps for ref in step.shown}
    listed = {ref for step in episode._steps for ref in step.listed}
    table_of = episode._state.world.table_of
    return [
        ref
        for ref in checked
        if ref in shown
        or (ref in listed and table_of(ref) not in ("documents", "messages"))
        or (call.essential and ref not in claimed)
    ]


def _must_retry(step: Step) -> bool:
    if step.status not in ("failed", "unknown") or step.changes or step.paperwork:
        return False
    return step.result.data["error"]["code"] in _PASSING_FAULTS


def _made(step: Step) -> list[tuple[str, str]]:
    return [(change.table, change.ref) for change in step.changes + step.paperwork if change.before is None]


def _rebound(value: Any, renamed: dict[str, str]) -> Any:
    if isinstance(value, str):
        return renamed.get(value, value)
    if isinstance(value, list):
        return [_rebound(part, renamed) for part in value]
    if isinstance(value, dict):
        return {name: _rebound(part, renamed) for name, part in value.items()}
    return value
