"""A list of calls that can be cut, reordered and played again, on its own task or another."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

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
    return tuple(Call(step.tool, step.arguments, step) for step in record.steps if not must_retry(step))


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


def must_retry(step: Step) -> bool:
    if step.status not in ("failed", "unknown") or step.changes or step.paperwork:
        return False
    return step.result.data["error"]["code"] in _PASSING_FAULTS
