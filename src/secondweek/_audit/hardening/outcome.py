"""What hardening reports."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Audit, Finding
from secondweek._audit.hardening.assembling import part
from secondweek._audit.hardening.checks import Check
from secondweek._audit.saved import audit_json

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Fate:
    """is_new: the first audit did not show it. why_open: empty once it is closed.

    failing: those of its `checks` that do not hold.
    """

    finding: Finding
    is_new: bool
    why_open: str
    checks: tuple[Check, ...] = ()
    failing: tuple[Check, ...] = ()


@dataclass(frozen=True, slots=True)
class RightAnswers:
    """Counts of right answers that the grader pays, and of those that the guard pays as well."""

    seen: int
    seen_kept: int
    held_back: int
    held_back_kept: int
    held_back_examples: int


@dataclass(slots=True)
class Hardening:
    """after: the guard's audit, on probes that no rule was chosen from. guard: as FILE.py:NAME.

    left_alone: files with the usual names, which were edited or are not ours.
    """

    before: Audit
    fates: list[Fate] = field(default_factory=list)
    after: Audit | None = None
    guard: str | None = None
    tests: Path | None = None
    rules: list[str] = field(default_factory=list)
    right_answers: RightAnswers | None = None
    notes: list[str] = field(default_factory=list)
    left_alone: list[Path] = field(default_factory=list)

    @property
    def still_open(self) -> list[Fate]:
        return [fate for fate in self.fates if fate.why_open]


def hardening_json(result: Hardening) -> dict[str, Any]:
    def brief(fate: Fate) -> dict[str, Any]:
        fields = {
            name: getattr(fate.finding, name) for name in ("id", "kind", "severity", "confirmed", "summary", "mend")
        }
        return fields | {"new": fate.is_new} | ({"why_open": fate.why_open} if fate.why_open else {})

    return {
        "format": FORMAT,
        "target": result.before.target,
        "guard": result.guard,
        "tests": result.tests and str(result.tests),
        "rules": [{"name": rule, "meaning": part(rule).doc} for rule in result.rules],
        "closed": [brief(fate) for fate in result.fates if not fate.why_open],
        "open": [brief(fate) for fate in result.still_open],
        "right_answers": result.right_answers and asdict(result.right_answers),
        "notes": result.notes,
        "left_alone": [str(path) for path in result.left_alone],
        "before": audit_json(result.before),
        "after": result.after and audit_json(result.after),
    }
