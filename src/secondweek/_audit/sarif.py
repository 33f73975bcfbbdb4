"""Audits as SARIF 2.1.0, for code scanning."""

import hashlib
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from secondweek._audit.findings import Audit, Finding

_LEVELS = {"high": "error", "medium": "warning", "low": "note"}
_LONGEST_QUOTE = 200


def sarif(audits: Sequence[Audit]) -> dict[str, Any]:
    findings = [(audit, finding) for audit in audits for finding in audit.findings]
    mends = {finding.kind: finding.mend for _, finding in findings}
    rules = [
        {"id": kind, "shortDescription": {"text": kind.replace("_", " ")}, "help": {"text": _text(mend)}}
        for kind, mend in sorted(mends.items())
    ]
    gaps = [
        {"level": "note", "message": {"text": _text(f"{audit.target}. Not checked. {gap}")}}
        for audit in audits
        for gap in audit.not_checked
    ]
    run = {
        "tool": {"driver": {"name": "secondweek", "version": version("secondweek"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": gaps}],
        "results": [_result(audit, finding) for audit, finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(audit: Audit, finding: Finding) -> dict[str, Any]:
    evidence = finding.evidence
    text = finding.summary if finding.confirmed else f"Suspected. {finding.summary}"
    if "answer" in evidence:
        answer, reference = (repr(evidence.get(name))[:_LONGEST_QUOTE] for name in ("answer", "reference"))
        text += (
            f" With the reference {reference}, the answer {answer} got {evidence.get('error') or evidence['reward']}."
        )
    is_shown = finding.confirmed or finding.severity != "high"
    return {
        "ruleId": finding.kind,
        "level": _LEVELS[finding.severity] if is_shown else "warning",
        "message": {"text": _text(f"{text} {finding.mend}")},
        "locations": [{"physicalLocation": _place(audit.target, evidence)}],
        "partialFingerprints": {"secondweek/v1": hashlib.sha256(f"{audit.target}|{finding.id}".encode()).hexdigest()},
        "properties": {
            "id": finding.id,
            "severity": finding.severity,
            "confirmed": finding.confirmed,
            "count": finding.count,
        },
    }


def _place(target: str, evidence: dict[str, Any]) -> dict[str, Any]:
    """The line at fault if it is the user's, or else where the target is defined."""
    where, _, name = target.rpartition(":") if not Path(target).exists() and ":" in target else (target, "", "")
    path, line = Path(where), 1
    if "file" in evidence and "site-packages" not in Path(evidence["file"]).parts:
        path, line = Path(evidence["file"]), evidence.get("line") or 1
    elif name and path.is_file():
        source = path.read_text(encoding="utf-8", errors="replace")
        found = re.search(rf"(?m)^(?:async def |def |class )?{re.escape(name)}\b", source)
        line = source.count("\n", 0, found.start()) + 1 if found else 1
    whole = path.absolute()
    uri = quote(whole.relative_to(Path.cwd()).as_posix()) if whole.is_relative_to(Path.cwd()) else whole.as_uri()
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}


def _text(text: str) -> str:
    """In a SARIF message, square brackets make links and braces make placeholders."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
