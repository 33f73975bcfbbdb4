"""For an author's own test suite."""

import json
import os
from collections.abc import Iterable

from secondweek._audit.findings import Audit, Finding
from secondweek._audit.native.auditor import audit
from secondweek._environment import Environment

__all__ = ["assert_sound"]

_CALLS_SHOWN = 12


def assert_sound(
    environment: Environment | str | os.PathLike[str],
    *,
    seeds: int | None = None,
    attacks: int | None = None,
    families: Iterable[str] | None = None,
    seed: int = 0,
    workers: int = 1,
) -> Audit:
    """Audit an environment, given itself, its name or its path, and fail the test if there is a finding.

    The options are those of `secondweek.audit`.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    result = audit(environment, seeds=seeds, attacks=attacks, families=families, seed=seed, workers=workers)
    if not result.passed:
        count = len(result.findings)
        heading = f"The audit of {result.target} has {count} finding{'s' * (count > 1)}."
        raise AssertionError("\n\n".join([heading, *map(_described, result.findings)]))
    return result


def _described(finding: Finding) -> str:
    lines = [f"{finding.id} ({finding.severity}, {'confirmed' if finding.confirmed else 'suspected'})", finding.summary]
    if (task := finding.evidence.get("task")) and (calls := finding.evidence.get("calls")):
        lines.append(
            f"On the {task['case']} twin of seed {task['seed']} (layers: {','.join(task['layers']) or 'none'}):"
        )
        lines += [f"  ({len(calls) - _CALLS_SHOWN} earlier calls)"] * (len(calls) > _CALLS_SHOWN)
        lines += [f"  {call['tool']} {json.dumps(call['arguments'])}"[:200] for call in calls[-_CALLS_SHOWN:]]
    lines.append(f"Mend: {finding.mend}")
    if not finding.confirmed:
        lines.append(f'If it is no fault, say why: Invariant(..., harmless={{{json.dumps(finding.id)}: "why"}}).')
    return "\n  ".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
