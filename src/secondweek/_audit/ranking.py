"""Whether an audited target may go into training: admit, block or not checked."""

from collections.abc import Sequence
from typing import Literal

from secondweek._audit.findings import Audit, Finding

Rank = Literal["block", "not checked", "admit"]
RANKS: tuple[Rank, ...] = ("block", "not checked", "admit")
# How an adapter begins a line of `not_checked` when the scores that it gave are not the whole reward.
_PART_OF_THE_REWARD = "Part of the reward"


def rank_of(audit: Audit) -> tuple[Rank, str]:
    """The rank, and why in one line. Our own environments are held to their contract, so any finding counts."""
    is_ours = "adapter" not in audit.details
    grave = [each for each in audit.findings if is_ours or each.severity == "high"]
    if shown := [each for each in grave if each.confirmed]:
        return "block", _kinds(shown)
    if gap := shortfall(audit):
        return "not checked", gap + (f" Findings: {_kinds(audit.findings)}" if audit.findings else "")
    if grave:
        return "not checked", f"Suspected, so read the evidence: {_kinds(grave)}"
    lesser = f"lesser findings: {_kinds(audit.findings)}" if audit.findings else "no findings"
    return "admit", f"{audit.attacks:,} attacks, {lesser}"


def shortfall(audit: Audit) -> str | None:
    """Why the audit's silence proves nothing, if that is so."""
    details = audit.details
    if "error" in details:
        return str(details["error"])
    if details.get("adapter") in ("harbor", "folder"):
        return "Files were read, but no grader was run."
    if not details.get("probed", True):
        return str(details.get("why_not_probed", "No right answer was seen to be paid."))
    if not audit.attacks:
        return "No attack was tried."
    if any(gap.startswith(_PART_OF_THE_REWARD) for gap in audit.not_checked):
        return "Part of the reward could not be computed."
    rejected = sum(each.count for each in audit.findings if each.kind == "reference_rejected")
    if rejected > details.get("references_accepted", rejected):
        return "The grader rejects most of its own references."
    return None


def _kinds(findings: Sequence[Finding]) -> str:
    return ", ".join(dict.fromkeys(each.kind for each in findings))
