"""Runs one call, by anyone, as all or nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import apsw

from secondweek._errors import AuthoringError
from secondweek._workplace.arguments import UNREADABLE, printable
from secondweek._workplace.desk import Desk
from secondweek._workplace.display import Display, display
from secondweek._workplace.faults import draw_fault
from secondweek._workplace.record import StepStatus
from secondweek._workplace.state import State
from secondweek._workplace.tools import Invalid, Refused, Tool
from secondweek._workplace.workplace import AGENT
from secondweek._world import keyed
from secondweek._world.rows import Change


@dataclass(slots=True)
class Attempt:
    status: StepStatus
    display: Display
    changes: tuple[Change, ...] = ()
    subject: str | None = None


def call(state: State, actor: str, name: str, arguments: dict[str, Any], arguments_json: str) -> Attempt:
    workplace = state.scene._workplace
    try:
        tool = _find((state.offered if actor == AGENT else None) or workplace.tools, name)
        if UNREADABLE in arguments:
            raise Invalid(f"The arguments could not be read: {str(arguments[UNREADABLE])[:100]}.")
        parsed = tool.parse(arguments_json)
    except Invalid as problem:
        return error(state, name, "invalid", "invalid_request", str(problem))

    subject = tool.aimed_at(state.world, parsed)
    # Wording is left out, so that it moves no ref and no fault.
    purpose = f"{name} {subject or [value for key, value in parsed.items() if key not in tool.prose]}"
    if actor == AGENT and name in workplace.role.denied:
        attempt = error(state, purpose, "denied", "permission_denied", f"Your role may not use {name}.")
    else:
        attempt = _run_with_faults(state, actor, tool, purpose, parsed)
    attempt.subject = subject
    return attempt


def _run_with_faults(state: State, actor: str, tool: Tool, purpose: str, parsed: dict[str, Any]) -> Attempt:
    workplace = state.scene._workplace

    def work(desk: Desk) -> Any:
        value = tool.function(desk, **parsed)
        captured = state.world._copy().captured or ()
        if not tool.writes and any(change.table not in workplace.paperwork for change in captured):
            raise AuthoringError("it changed a business record, but its @tool(...) line lacks `writes`")
        # Drawn last, so that a senseless call gets its own error and does not use up the fault.
        fault = draw_fault(state, tool, purpose) if actor == AGENT else None
        if fault is None:
            return value
        hit.append(error(state, purpose, fault.status, fault.code, fault.message))
        if not fault.lands:
            raise Refused(fault.message)
        return None

    hit: list[Attempt] = []
    attempt = run(state, actor, purpose, work)
    if hit:
        hit[0].changes = attempt.changes
        return hit[0]
    return attempt


def run(state: State, actor: str, purpose: str, work: Callable[[Desk], Any]) -> Attempt:
    """Do the work in a transaction. Whatever goes wrong reads as an ordinary error."""
    events = list(state.events)
    try:
        with state.world._transaction() as changes:
            value = work(Desk(state, actor, purpose))
            shown = display(value, state.scene._workplace.budget.result_chars)
        return Attempt("ok", shown, tuple(changes))
    except Invalid as problem:
        attempt = error(state, purpose, "invalid", "invalid_request", str(problem))
    except Refused as problem:
        attempt = error(state, purpose, "refused", "refused", str(problem))
    except apsw.ConstraintError:
        attempt = error(state, purpose, "refused", "refused", "That would leave the records inconsistent.")
    except Exception as crash:
        source = purpose.partition(" ")[0]
        state.flags.append(printable(f"step {state.step}: {source} raised {crash!r}", 300))
        attempt = error(state, purpose, "failed", "internal_error", "Internal error. Nothing was changed.")
    state.events[:] = events
    return attempt


def error(state: State, purpose: str, status: StepStatus, code: str, message: str) -> Attempt:
    key = f"{state.scene._key} {purpose} {code} {message}"
    ref = keyed.fresh_ref("ERR", key, lambda _: False)
    return Attempt(status, display({"error": {"ref": ref, "code": code, "message": message[:2000]}}))


def _find(tools: Mapping[str, Tool], name: str) -> Tool:
    found = tools.get(name)
    if found is None:
        near = get_close_matches(name, [known for known in tools if known != "say"], n=1)
        raise Invalid(f"There is no tool called {name!r}." + (f" Did you mean {near[0]}?" if near else ""))
    return found
