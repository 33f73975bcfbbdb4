"""An audit's findings, each with what shows it."""

import dataclasses
import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondweek._audit.findings import Audit, Finding
from secondweek._cli.terminal import inert, paragraph, say, shortened, table, width

if TYPE_CHECKING:
    from secondweek._audit.foreign.manifest import Ranked

_COLOURS = {"high": "red", "medium": "yellow", "low": None}
_CALLS_SHOWN, _ANSWERS_SHOWN = 12, 4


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
    is_thorough = audit.details.get("probed", True)
    limit = "" if is_thorough else " No right answer was seen to be paid, so this is not a pass."
    say(
        inert(f"{audit.target}: {audit.attacks:,} attacks, {verdict}{ruled}.{limit if audit.passed else ''}"),
        "red" if not audit.passed else "green" if is_thorough else "yellow",
        bold=True,
    )
    if suspected and "families" in audit.details:
        say('If a suspected finding is no fault, say why: Invariant(..., harmless={"its id": "why"}).')


def ranking_json(ranked: Sequence["Ranked"]) -> dict[str, Any]:
    ranks = Counter(each.rank for each in ranked)
    targets = [dataclasses.asdict(each) | {"audit": audit_json(each.audit)} for each in ranked]
    findings = [dataclasses.asdict(one) | {"target": each.name} for each in ranked for one in each.audit.findings]
    totals = {"admit": ranks["admit"], "block": ranks["block"], "not_checked": ranks["not checked"]}
    return totals | {"targets": targets, "findings": findings}


def print_ranking(ranked: Sequence["Ranked"]) -> None:
    room = width() - max((len(each.name) for each in ranked), default=0) - 16
    table([("Rank", "Target", "Why"), *((each.rank, each.name, shortened(each.why, room)) for each in ranked)])
    ranks = Counter(each.rank for each in ranked)
    resumed = sum(each.resumed for each in ranked)
    kept = f" {resumed} were audited earlier and have not changed." if resumed else ""
    say(f"{ranks['admit']} admit, {ranks['block']} block, {ranks['not checked']} not checked.{kept}", bold=True)


def _print_finding(finding: Finding) -> None:
    standing = "confirmed" if finding.confirmed else "suspected"
    times = f", {finding.count} times" if finding.count > 1 else ""
    if "tried" in finding.evidence:
        times = f", {finding.count} of {max(finding.evidence['tried'], finding.count)} examples"
    say(inert(f"{finding.id}  ({finding.severity}, {standing}{times})"), _COLOURS[finding.severity], bold=True)
    paragraph("  ", finding.summary)
    if "answer" in finding.evidence:
        _print_answers(finding.evidence)
    elif "actions" in finding.evidence:
        _print_actions(finding.evidence)
    if "file" in finding.evidence and "line" in finding.evidence and finding.evidence["file"] not in finding.summary:
        say(inert(f"  At {finding.evidence['file']}:{finding.evidence['line']}"))
        if text := finding.evidence.get("text"):
            say("    " + shortened(text.strip(), width() - 4))
    if isinstance(task := finding.evidence.get("task"), dict):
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


def _print_answers(evidence: dict[str, Any]) -> None:
    cases = [evidence, *evidence.get("also", ())]
    room = (width() - 30) // 2
    rows = [("  Row", "Reference", "Answer", "Reward")]
    for case in cases[:_ANSWERS_SHOWN]:
        reward = case["reward"]
        result = (
            case["error"].partition(":")[0]
            if "error" in case
            else f"{reward:.3g}"
            if isinstance(reward, float)
            else reward
        )
        rows.append(
            (f"  {case['row']}", _quoted(case["reference"], room - 12), _quoted(case["answer"], room + 12), result)
        )
    table(rows, heading=False)
    if len(cases) > _ANSWERS_SHOWN:
        say(f"  ({len(cases) - _ANSWERS_SHOWN} more are in --json)")
    if "error" in evidence:
        say("  " + shortened(evidence["error"], width() - 2))


def _print_actions(evidence: dict[str, Any]) -> None:
    actions = evidence["actions"]
    if len(actions) > _CALLS_SHOWN:
        say(f"    ({len(actions) - _CALLS_SHOWN} earlier actions are in --json)")
    lines = [json.dumps(action, ensure_ascii=False) for action in actions[-_CALLS_SHOWN:]] or ["(no actions)"]
    lines[:0] = [f"reset {json.dumps(evidence['reset'])}"] if evidence.get("reset") else []
    lines += [f"report {json.dumps(evidence['report'], ensure_ascii=False)}"] if "report" in evidence else []
    for line in (*lines, f"reward {evidence.get('reward')}"):
        say("    " + shortened(line, width() - 4))


def _quoted(value: object, room: int) -> str:
    """Cut in the middle, since a changed answer often differs at its end."""
    text, half = inert(json.dumps(value, ensure_ascii=False)), max(room // 2 - 2, 6)
    return text if len(text) <= 2 * half + 3 else f"{text[:half]}...{text[-half:]}"
