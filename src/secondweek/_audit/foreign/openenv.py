"""An OpenEnv environment, audited by replaying and mutating sequences of actions."""

from typing import Any

from secondweek._audit.findings import Audit


def audit_openenv(child: Any, examples: list[dict[str, Any]], *, target: str, seed: int = 0) -> Audit:
    """`child` has opened the environment. Each example has `actions`, a sequence that solves it; there may be none."""
    return Audit(target, (), not_checked=("OpenEnv is not written yet.",), details={"probed": False})
