"""An environment that is graded on actions: OpenEnv, or a NeMo Gym server whose rows expect tool calls."""

from typing import Any

from secondweek._audit.findings import Audit


def recognises(child: Any, examples: list[dict[str, Any]]) -> bool:
    """Dispatch must ask this of every child, since one NeMo Gym server grades text and another grades calls."""
    return "replay" in child.methods and ("grade" not in child.methods or any("actions" in row for row in examples))


def audit_openenv(child: Any, examples: list[dict[str, Any]], *, target: str, seed: int = 0) -> Audit:
    """`child` has opened the environment. Each example has `actions`, a sequence that solves it; there may be none."""
    return Audit(target, (), not_checked=("OpenEnv is not written yet.",), details={"probed": False})
