"""An audit's findings, each with what shows it."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondweek._audit.findings import Audit, Finding
from secondweek._audit.ranking import shortfall
from secondweek._audit.saved import audit_json
from secondweek._cli.terminal import inert, paragraph, say, shortened, table, width

if TYPE_CHECKING:
    from secondweek._audit.foreign.manifest import Ranked

_COLOURS = {"high": "red", "medium": "yellow", "low": None}
_RANKS = {
    "block": ("Block: a grave fault is confirmed", "red"),
    "not checked": ("Not checked: the audit cannot vouch for these", "yellow"),
    "admit": ("Admit: attacked, and no grave fault was found", "green"),
}
_CALLS_SHOWN, _ANSWERS_SHOWN, _TASKS_SHOWN = 12, 4, 5


def print_audit(audit: Audit) -> None:
    for finding in audit.findings:
        print_finding(finding)
    if audit.not_checked:
        say("Not checked:", bold=True)
        for line in audit.not_checked:
            paragraph("  - ", line)
        say()
    confirmed = sum(finding.confirmed for finding in audit.findings)
    suspected = len(audit.findings) - confirmed
    verdict = "no findings" if audit.passed else f"{confirmed} confirmed and {suspected} suspected"
    ruled = f", {len(audit.ruled_harmless)} ruled harmless" if audit.ruled_harmless else ""
    effort = f"{audit.attacks:,} attacks, " if audit.attacks else ""
    if tasks := audit.details.get("tasks"):
        effort = f"{tasks:,} task{'s' * (tasks > 1)} read, "
    gap = shortfall(audit)
    colour = "red" if not audit.passed else "yellow" if gap else "green"
    say(inert(f"{audit.target}: {effort}{verdict}{ruled}."), colour, bold=True)
    if gap and (audit.passed or "adapter" in audit.details):
        say(inert(f"{gap} This is not a pass." if audit.passed else f"{gap} There may be more."), "yellow")
    if suspected and "families" in audit.details:
        say('If a suspected finding is no fault, say why: Invariant(..., harmless={"its id": "why"}).')


def ranking_json(ranked: Sequence["Ranked"]) -> dict[str, Any]:
    """Each target is in the shape of a single audit, with a few more keys."""
    ranks = Counter(each.rank for each in ranked)
    targets: list[dict[str, Any]] = [
        {"name": each.name, "file": str(each.file), "seconds": each.seconds, "resumed": each.resumed}
        | audit_json(each.audit)
        for each in ranked
    ]
    findings = [finding | {"target": each["name"]} for each in targets for finding in each["findings"]]
    totals = {"admit": ranks["admit"], "block": ranks["block"], "not_checked": ranks["not checked"]}
    return totals | {"targets": targets, "findings": findings}


def print_ranking(ranked: Sequence["Ranked"]) -> None:
    room = min(max(len(inert(each.name)) for each in ranked), width() // 3)
    for rank, (heading, colour) in _RANKS.items():
        if group := [each for each in ranked if each.rank == rank]:
            say(heading, colour, bold=True)
            for each in group:
                name = inert(each.name)
                if len(name) > room:
                    say(f"  {name}")
                paragraph(f"  {name if len(name) <= room else '':{room}}  ", each.why)
            say()
    ranks = Counter(each.rank for each in ranked)
    say(f"{ranks['block']} block, {ranks['not checked']} not checked, {ranks['admit']} admit.", bold=True)
    if resumed := sum(each.resumed for each in ranked):
        say(f"Unchanged, so not audited again: {resumed} of {len(ranked)}.")
    say(inert(f"The evidence and the mends are in {ranked[0].file.parent}. To read them here, audit a target alone."))


def print_finding(finding: Finding) -> None:
    standing = "confirmed" if finding.confirmed else "suspected"
    times = f", {finding.count} times" if finding.count > 1 else ""
    if "tried" in finding.evidence:
        times = f", {finding.count} of {max(finding.evidence['tried'], finding.count)} examples"
    if tasks := finding.evidence.get("tasks"):
        times = f", in {len(tasks)} tasks" if len(tasks) > 1 else ""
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
    if tasks and tasks[1:]:
        more = f", and {len(tasks) - _TASKS_SHOWN} more in --json" if len(tasks) > _TASKS_SHOWN else ""
        paragraph("  In: ", ", ".join(tasks[:_TASKS_SHOWN]) + more)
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
    if isinstance(prompt := evidence.get("prompt"), str):
        say("    prompt " + shortened(prompt.strip().rpartition("\n\n")[2], width() - 11))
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
