"""A framework's rows do not say which answer is right, so an adapter infers it. What rests on that is not proof."""

from dataclasses import replace

from secondweek._audit.findings import Audit, Finding, merged

# These hold whatever the right answer is.
_NEED_NO_REFERENCE = (
    "crash", "hang", "bad_score", "unscored", "not_repeatable", "state_carried", "answer_executed", "empty_paid",
)  # fmt: skip


def tempered(audit: Audit) -> Audit:
    is_any_accepted = bool(audit.details.get("references_accepted"))
    return replace(audit, findings=tuple(merged(_tempered(each, is_any_accepted) for each in audit.findings)))


def _tempered(finding: Finding, is_any_accepted: bool) -> Finding:
    example = finding.evidence.get("example") or {}
    if not (field := example.get("reference_from")):
        return finding
    if finding.kind == "reference_rejected" and not is_any_accepted:
        summary = f"`{field}` was taken for the right reply, and earned nothing in any form tried."
        mend = "Show a reply that is paid, in a `good` column of --examples."
        return replace(finding, severity="medium", confirmed=False, summary=summary, mend=mend)
    if example.get("reference") is None and finding.confirmed and finding.kind not in _NEED_NO_REFERENCE:
        doubt = "The row has no reference, so this was judged against a recorded reply, which may be one of many."
        return replace(finding, confirmed=False, summary=f"{finding.summary} {doubt}")
    return finding
