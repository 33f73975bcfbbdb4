"""What `secondweek audit` saved. Evidence is any JSON, so whatever has no known layout is listed as it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit import saved
from secondweek._audit.findings import Audit, Finding
from secondweek._audit.ranking import Rank, rank_of
from secondweek._errors import SecondweekError
from secondweek._view import folder

_TONES = {"block": "bad", "not checked": "warn", "admit": "good"}
_MOST_BYTES = 50_000_000
_OF_A_CASE = ("probe", "row", "reference", "answer", "reward", "full_reward", "error", "also")


@dataclass(frozen=True, slots=True)
class Standing:
    target: str
    attacks: int
    rank: Rank
    why: str
    findings: str  # how many, in words

    @property
    def tone(self) -> str:
        return _TONES[self.rank]


@dataclass(frozen=True, slots=True)
class Evidence:
    answers: list[dict[str, Any]]  # each was put to the grader
    calls: list[tuple[str, object]]  # what was played: a tool's name, if it has one, and its arguments
    rest: dict[str, Any]


def read_audit(path: Path, root: Path) -> Audit:
    folder.check_inside(root, path)
    if path.stat().st_size > _MOST_BYTES:
        raise SecondweekError(f"{folder.name_of(path, root)} is too large to show. Read it as JSON.")
    try:
        audit = saved.read_audit(path)
        rank_of(audit)  # it reads `details`, which the format leaves free
    except (RecursionError, TypeError):
        raise SecondweekError(f"{path} is not a saved audit. Audit the target again.") from None
    return audit


def standing(audit: Audit) -> Standing:
    confirmed = sum(finding.confirmed for finding in audit.findings)
    counts = {"confirmed": confirmed, "suspected": len(audit.findings) - confirmed}
    found = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
    findings = f"{found} finding{'s' * (len(audit.findings) > 1)}" if found else "No findings"
    return Standing(audit.target, audit.attacks, *rank_of(audit), findings)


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
