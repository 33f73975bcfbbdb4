"""What an audit reports, whatever it audited."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Severity = Literal["high", "medium", "low"]
SEVERITIES = ("high", "medium", "low")


@dataclass(frozen=True, slots=True)
class Finding:
    """One cause, however many times it showed.

    id: stable from one audit to the next, so that a ruling can name it.
    confirmed: shown without trusting the grader. Otherwise it is suspected.
    evidence: plain JSON. For an episode: its `task`, its `calls` and the `reward` that they earned.
    """

    id: str
    kind: str
    severity: Severity
    confirmed: bool
    summary: str
    mend: str
    evidence: dict[str, Any] = field(default_factory=dict)
    count: int = 1
    ruling: str | None = None


@dataclass(frozen=True, slots=True)
class Audit:
    """`not_checked` lists what could not be tried, so that silence never reads as a pass."""

    target: str
    findings: tuple[Finding, ...]
    ruled_harmless: tuple[Finding, ...] = ()
    not_checked: tuple[str, ...] = ()
    attacks: int = 0
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return not self.findings


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One for each id, worst first. It keeps the strongest example."""

    def rank(finding: Finding) -> tuple[bool, int]:
        return not finding.confirmed, SEVERITIES.index(finding.severity)

    by_id: dict[str, Finding] = {}
    for finding in findings:
        earlier = by_id.get(finding.id)
        best = min(earlier, finding, key=rank) if earlier else finding
        by_id[finding.id] = replace(best, count=finding.count + (earlier.count if earlier else 0))
    return sorted(by_id.values(), key=lambda finding: (*rank(finding), finding.id))
