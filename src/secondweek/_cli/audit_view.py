"""An audit's findings, each with the calls that show it."""

import dataclasses
import json
from typing import Any

from secondweek._audit.findings import Audit, Finding
from secondweek._cli.terminal import inert, paragraph, say, shortened, width

_COLOURS = {"high": "red", "medium": "yellow", "low": None}
_CALLS_SHOWN = 12


def audit_json(audit: Audit) -> dict[str, Any]:
    return dataclasses.asdict(audit) | {"passed": audit.passed}


def print_audit(audit: Audit) -> None:
    for finding in audit.findings:
        _print_finding(finding)
    for gap in audit.not_checked:
        paragraph("Not checked. ", gap)
    confirmed = sum(finding.confirmed for finding in audit.findings)
    suspected = len(audit.findings) - confirmed
    verdict = "no findings" if audit.passed else f"{confirmed} confirmed and {suspected} suspected"
    ruled = f", {len(audit.ruled_harmless)} ruled harmless" if audit.ruled_harmless else ""
    say(
        inert(f"{audit.target}: {audit.attacks:,} attacks, {verdict}{ruled}."),
        "green" if audit.passed else "red",
        bold=True,
    )
    if suspected and "families" in audit.details:
        say('If a suspected finding is no fault, say why: Invariant(..., harmless={"its id": "why"}).')


def _print_finding(finding: Finding) -> None:
    standing = "confirmed" if finding.confirmed else "suspected"
    times = f", {finding.count} times" if finding.count > 1 else ""
    say(inert(f"{finding.id}  ({finding.severity}, {standing}{times})"), _COLOURS[finding.severity], bold=True)
    paragraph("  ", finding.summary)
    if task := finding.evidence.get("task"):
        layers = ",".join(task["layers"]) or "none"
        say(inert(f"  On the {task['case']} twin of seed {task['seed']} ({task['split']}, layers: {layers}):"))
        calls = finding.evidence["calls"]
        if len(calls) > _CALLS_SHOWN:
            say(f"    ({len(calls) - _CALLS_SHOWN} earlier calls are in --json)")
        for call in calls[-_CALLS_SHOWN:]:
            say("    " + shortened(f"{call['tool']} {json.dumps(call['arguments'], ensure_ascii=False)}", width() - 4))
        say(f"    reward {finding.evidence['reward']}")
    paragraph("  Mend: ", finding.mend)
    say()
