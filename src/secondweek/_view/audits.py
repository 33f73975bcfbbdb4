"""What `secondweek audit` saved. Evidence is any JSON, so whatever has no known layout is listed as it is."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Audit, Finding
from secondweek._errors import SecondweekError
from secondweek._runs.lines import adapter
from secondweek._view import folder
from secondweek._view.words import counted

_MOST_BYTES = 50_000_000
_OF_A_CASE = ("probe", "row", "reference", "answer", "reward", "full_reward", "error", "also")


@dataclass(frozen=True, slots=True)
class Evidence:
    answers: list[dict[str, Any]]  # each was put to the grader
    calls: list[tuple[str, object]]  # what was played: a tool's name, if it has one, and its arguments
    rest: dict[str, Any]


def read_audit(path: Path, root: Path) -> Audit:
    folder.check_inside(root, path)
    name = folder.name_of(path, root)
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise SecondweekError(f"{name} is too large to show. Read it as JSON.")
        audit: Audit = adapter(Audit).validate_python(json.loads(path.read_bytes()))
    except OSError as error:
        raise SecondweekError(f"{name} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise SecondweekError(f"{name} is damaged, or is not an audit. Run `secondweek audit` again.") from None
    return audit


def standing(audit: Audit) -> tuple[str, str]:
    """A tone, and a few words."""
    confirmed = sum(finding.confirmed for finding in audit.findings)
    counts = {"confirmed": confirmed, "suspected": len(audit.findings) - confirmed}
    if audit.findings:
        return "bad" if confirmed else "warn", ", ".join(f"{n} {word}" for word, n in counts.items() if n)
    if not audit.details.get("probed", True):
        return "warn", "No findings, but not a pass"
    return "good", "No findings" + (f", {counted(len(audit.not_checked), 'gap')}" if audit.not_checked else "")


def evidence(finding: Finding) -> Evidence:
    rest = dict(finding.evidence)
    answers, calls = [], []
    if "answer" in rest and _is_list_of_objects(rest.get("also", [])):
        answers = [finding.evidence, *rest.get("also", [])]
        rest = {key: value for key, value in rest.items() if key not in _OF_A_CASE}
    if _is_list_of_objects(rest.get("calls")):
        calls = [(str(call.get("tool", "")), call.get("arguments")) for call in rest.pop("calls")]
    elif isinstance(rest.get("actions"), list) and rest["actions"]:
        calls = [("", action) for action in rest.pop("actions")]
    if "file" in rest and "line" in rest:
        rest = {"at": f"{rest.pop('file')}:{rest.pop('line')}", **rest}
    return Evidence(answers, calls, {key: value for key, value in rest.items() if value not in ("", [], {})})


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)
