"""A reply and the score that it must get: what a guard is chosen by, checked against and tested with."""

import math
from dataclasses import dataclass

from secondweek._audit.findings import Finding
from secondweek._audit.hardening import rules

# These replies are mostly right, so partial credit is fair.
_NEAR = ("extra_ignored", "loose_tolerance", "order_ignored", "part_unchecked", "partial_match")
_SLACK = 1e-6


@dataclass(frozen=True, slots=True)
class Check:
    """row: counted from 1. apart: the reply hung or ended the grader."""

    name: str
    row: int
    reply: str
    at_least: float = -math.inf
    below: float = math.inf
    apart: bool = False

    def holds(self, score: float | None) -> bool:
        return score is not None and math.isfinite(score) and self.at_least <= score < self.below


def keeping(name: str, row: int, reply: str, score: float) -> Check:
    return Check(name, row, reply, at_least=round(score - _SLACK, 9))


def checks_of(finding: Finding, lowest: float) -> list[Check]:
    """None for a finding that no single reply shows."""
    if finding.kind not in rules.FOR_KIND or "answer" not in finding.evidence:
        return []
    checks = []
    for case in (finding.evidence, *finding.evidence.get("also", ())):
        full, reward = case["full_reward"], case["reward"]
        is_excess = isinstance(reward, float) and reward > full + _SLACK
        bounds = {"below": full + _SLACK} if is_excess else {}
        if finding.kind in rules.FOR_RIGHT_REPLIES:
            bounds = {"at_least": lowest + 0.9 * (full - lowest)}
        elif finding.kind in rules.FOR_WRONG_REPLIES and isinstance(reward, float) and not is_excess:
            share = 0.995 if finding.kind in _NEAR else 0.5 + _SLACK
            bounds = {"below": min(lowest + share * (full - lowest), reward)}
        elif finding.kind == "bad_score" and isinstance(reward, float) and not is_excess:
            bounds = {"at_least": -1.0}
        apart = case.get("error", "").startswith(("hang", "exit"))
        checks.append(Check(f"{finding.id}: {case['probe']}", case["row"], case["answer"], **bounds, apart=apart))
    return checks
