"""A Harbor task folder, or a folder of them. No container is started, so the checks are static."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from secondweek._audit.findings import Audit, merged
from secondweek._audit.foreign import static
from secondweek._errors import SecondweekError

_NOT_RUN = "The tests themselves, which need a container. Run Harbor's oracle agent for a 1, and its nop agent for a 0."


def recognises(path: str | Path) -> bool:
    return bool(_tasks(Path(path)))


def audit_harbor(path: str | Path) -> Audit:
    """A finding's `count` is the number of tasks with that cause, and `evidence["tasks"]` names them."""
    tasks = _tasks(Path(path))
    if not tasks:
        raise SecondweekError(f"{path} holds no task.toml. Name a Harbor task's folder, or a folder of them.")
    found, gaps, touched = [], [_NOT_RUN], defaultdict(list)
    for task in tasks:
        findings, not_checked = static.findings(task)
        gaps += not_checked
        for finding in findings:
            found.append(replace(finding, count=1))
            touched[finding.id].append(str(task))
    grouped = [replace(each, evidence=each.evidence | {"tasks": touched[each.id]}) for each in merged(found)]
    details = {"probed": False, "adapter": "harbor", "tasks": len(tasks)}
    return Audit(str(path), tuple(grouped), not_checked=tuple(dict.fromkeys(gaps)), details=details)


def _tasks(path: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(path):
        is_task = "task.toml" in names
        found += [Path(parent)] * is_task
        folders[:] = [] if is_task else sorted(name for name in folders if not name.startswith("."))
    return found
