"""Many targets from one file: in parallel, resumable, and ranked."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from secondweek._audit.findings import Audit

Rank = Literal["admit", "block", "not checked"]


@dataclass(frozen=True, slots=True)
class Ranked:
    """`why` is one line. `resumed` is true if an earlier run's result was still good."""

    name: str
    rank: Rank
    why: str
    audit: Audit
    seconds: float
    resumed: bool = False


def audit_manifest(
    file: str | Path,
    *,
    out: str | Path | None = None,
    workers: int = 2,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> list[Ranked]:
    """Worst first. Results are kept in `out`; the same call again audits only what is new or has changed."""
    raise NotImplementedError
