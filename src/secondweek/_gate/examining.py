"""In the worker: the audit of a restored revision, with the static checks."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Any

from secondweek._audit import dispatch
from secondweek._audit.findings import Audit, Finding, merged
from secondweek._audit.foreign import static, targets
from secondweek._audit.ranking import shortfall
from secondweek._errors import SecondweekError
from secondweek._gate.isolation import Copy
from secondweek._loading import load

_BASE_IMAGE = re.compile(r"(?i)\s*FROM\s+(?:--\S+\s+)*(\S+)(?:\s+AS\s+(\S+))?")
_NAMED_IMAGE = re.compile(r"""\s*(?:docker_)?image\s*[:=]\s*["']?([^\s"']+)()""")


def examine(copy: Copy, seed: int, seeds: int | None, attacks: int | None) -> dict[str, Any]:
    audit = audited(copy, seed, seeds, attacks)
    findings = [*merged([*audit.findings, *_apart_from(audit, read_statically(copy))]), *audit.ruled_harmless]
    if gap := shortfall(audit):
        mend = "Give it examples that are paid, or attach other evidence to an override."
        findings.append(Finding("not_attacked", "not_attacked", "high", False, gap, mend))
    return {
        "findings": [dataclasses.asdict(each) for each in findings],
        "not_checked": audit.not_checked,
        "attacks": audit.attacks,
        "details": audit.details,
    }


def audited(copy: Copy, seed: int, seeds: int | None, attacks: int | None, families: Sequence[str] = ()) -> Audit:
    """`attacks` is for each family."""
    if copy.contents.kind == "folder":
        return targets.audit_foreign(copy.target)
    if copy.contents.kind == "grader":
        limits: dict[str, Any] = {"timeout": copy.timeout, "memory_mb": copy.memory}
        return targets.audit_foreign(copy.target, examples=copy.examples, python=copy.python, seed=seed, **limits)
    try:
        names = [family.name for family in load(copy.target).families]
    except SecondweekError:  # the audit says why, and may have more to say
        names = []
    chosen = [name for name in names if name in families]
    attacks = attacks and attacks * len(chosen or names)
    # The second process shows whether it builds the same tasks.
    return dispatch.audit(copy.target, seed=seed, seeds=seeds, attacks=attacks, families=chosen or None, workers=2)


def read_statically(copy: Copy) -> list[Finding]:
    """The audit's own static checks, on every file of the revision, and the gate's."""
    found = [] if copy.contents.kind == "folder" else static.findings(copy.folder)[0]
    for name in copy.contents.secrets:
        summary = f"{name} looks like a secret. It counts in the digest, but was neither stored nor checked."
        found.append(Finding(f"secret/{name}", "secret", "medium", True, summary, "Move it out.", {"file": name}))
    for image, place in dict(_images(copy)).items():
        if "sha256:" not in image and image != "scratch":
            summary = f"The image {image} can change while the revision stays the same."
            mend = "Pin it, as NAME@sha256:DIGEST."
            found.append(Finding(f"unpinned_image/{image}", "unpinned_image", "medium", True, summary, mend, place))
    return found


def _apart_from(audit: Audit, findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if all(each.id != other.id for other in audit.findings)]


def _images(copy: Copy) -> Iterator[tuple[str, dict[str, Any]]]:
    if copy.contents.image:
        yield copy.contents.image, {"file": "its table of contents"}
    for name in copy.contents.files.keys() - copy.contents.secrets:
        plain = name.rpartition("/")[2].lower()
        is_settings = plain == "task.toml" or ("compose" in plain and plain.endswith((".yml", ".yaml")))
        pattern, stages = _NAMED_IMAGE if is_settings else _BASE_IMAGE, set()
        if is_settings or "dockerfile" in plain or "containerfile" in plain:
            for number, line in enumerate((copy.folder / name).read_text(errors="replace").splitlines(), 1):
                if found := pattern.match(line):
                    if found[1] not in stages:
                        yield found[1], {"file": name, "line": number}
                    stages.add(found[2])
