"""Checks that read files and run nothing of the target's."""

from pathlib import Path

from secondweek._audit.findings import Finding


def findings(path: str | Path) -> tuple[list[Finding], list[str]]:
    """What a folder or one source file gives away, and what could not be checked."""
    return [], ["The static checks are not written yet."]
