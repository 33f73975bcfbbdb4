"""A Harbor task folder, or a folder of them."""

from pathlib import Path

from secondweek._audit.findings import Audit
from secondweek._audit.foreign import static


def recognises(path: str | Path) -> bool:
    return any(Path(path).rglob("task.toml"))


def audit_harbor(path: str | Path) -> Audit:
    found, not_checked = static.findings(path)
    return Audit(str(path), tuple(found), not_checked=tuple(not_checked), details={"probed": False})
