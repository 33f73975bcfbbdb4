"""From trials to a finding that anyone can reproduce."""

import math
from collections.abc import Sequence
from typing import Any

from secondweek._audit.findings import Finding, Severity
from secondweek._audit.foreign.grading import Trial
from secondweek._audit.foreign.kinds import KINDS


def finding_from(
    kind: str,
    severity: Severity,
    confirmed: bool,
    trials: Sequence[Trial],
    tried: int,
    *,
    summary: str = "",
    detail: str = "",
    **more: Any,
) -> Finding:
    """The first trial is the reproduction. `also` has one more for each other probe with the same cause."""
    meaning, mend = KINDS[kind]
    first = trials[0]
    by_probe = {trial.probe.name: trial for trial in reversed(trials)}
    names = dict.fromkeys(trial.probe.name for trial in trials)
    evidence = _case(first) | {"example": first.item.row, "tried": tried, **more}
    distinct: dict[tuple[int, str], Trial] = {}  # two probes may come to the same answer
    for trial in map(by_probe.__getitem__, names):
        distinct.setdefault((trial.item.number, trial.probe.answer), trial)
    evidence["also"] = [_case(trial) for trial in distinct.values() if trial is not first]
    if first.failure and first.failure.where:
        file, _, line = first.failure.where.rpartition(":")
        evidence |= {"file": file, "line": int(line)}
    name = f"{kind}/{detail}" if detail else kind
    return Finding(name, kind, severity, confirmed, summary or meaning, mend, evidence, len({t.item for t in trials}))


def _case(trial: Trial) -> dict[str, Any]:
    item, score = trial.item, trial.score
    case = {
        "probe": trial.probe.name,
        "row": item.number,
        "reference": item.row.get("reference"),
        "answer": trial.probe.answer,
        "reward": score if score is None or math.isfinite(score) else str(score),
        "full_reward": item.full,
    }
    return case | ({"error": str(trial.failure)} if trial.failure else {})
