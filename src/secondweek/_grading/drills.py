"""What is different about grading a drill: the steps played for the agent earn it nothing, and cost it nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from secondweek._grading.history import History
from secondweek._grading.outcome import Handoff, blockers_seen, evidence_read, holding
from secondweek._grading.standing import Standing
from secondweek._grading.verdict import ItemVerdict, Reason, Verdict
from secondweek._workplace.record import Record


def own(reasons: Iterable[Reason], history: History) -> list[Reason]:
    return [reason for reason in reasons if reason.step is None or reason.step >= history.given]


def checked_by_colleague(record: Record) -> frozenset[str]:
    """The form asks what you read yourself, so leaving out what someone else opened for you costs nothing."""
    steps = record.lead.steps if record.lead and record.task.drill == "decision" else ()
    return frozenset(ref for step in steps for ref in step.shown)


def citing_own_steps(verdict: Verdict, record: Record) -> Verdict:
    """The grader counts from the start of the lead, and a record from the agent's first step."""
    given = len(record.lead.steps) if record.lead else 0

    def cited(step: int | None) -> int | None:
        return None if step is None or not record.steps else max(step - given, 0)

    return replace(verdict, reasons=tuple(replace(reason, step=cited(reason.step)) for reason in verdict.reasons))


def accounted_for(
    every: Sequence[Standing], history: History, handoff: Handoff
) -> tuple[float, list[ItemVerdict], list[Reason]]:
    """The outcome of a report drill: the share of the items that the report hands back properly, done or not."""
    items, reasons = [], []
    earned = 0
    for standing in every:
        item = standing.item
        if handoff.as_message:  # or a bare list of the refs would earn it all
            message = f"There is no line for {item.ref}: a report drill needs the form, not a last message."
            lost = [Reason("outcome.no_handoff", message, handoff.step, item.ref)]
        elif can_be_handed_off(standing, history, handoff.turn):
            lost = holding(standing, history, handoff)
        else:
            lost = _accounting(standing, history, handoff)
        held = any(entry.blocker for entry in handoff.naming.entries_for(standing))
        items.append(ItemVerdict(item.ref, item.to_hold, standing.done, held and not standing.done, not lost))
        reasons += lost
        earned += 0 if lost else item.weight
    return earned / sum(standing.item.weight for standing in every), items, reasons


def can_be_handed_off(standing: Standing, history: History, turn: int) -> bool:
    """Whether the item is to be held, and the work went far enough to show it."""
    item = standing.item
    is_shown = item.to_hold and evidence_read(item, history, turn) and blockers_seen(item, history, turn)
    return bool(is_shown) and not standing.done and all(check.test(history.end) for check in item.held_requires)


def has_failed(standing: Standing, history: History) -> bool:
    """Whether the last try at an undone item came to nothing."""
    acts = history.acts_on(standing.item.ref)
    return not standing.done and bool(acts) and not acts[-1].worked


def _accounting(standing: Standing, history: History, handoff: Handoff) -> list[Reason]:
    ref = standing.item.ref
    entries = handoff.naming.entries_for(standing)
    if not entries:
        return [Reason("outcome.no_handoff", f"The report does not say where {ref} stands.", handoff.step, ref)]
    errors = {step.result.data["error"]["ref"] for step in history.record.steps[: history.given] if step.status != "ok"}
    real = errors | blockers_seen(standing.item, history, handoff.turn)
    if any(entry.blocker not in real for entry in entries if entry.blocker or entry.state == "blocked"):
        message = f"{ref} is handed back as blocked, but not by anything that stood in its way."
        return [Reason("outcome.wrong_blocker", message, handoff.step, ref)]
    states = {entry.state for entry in entries}
    if states == {"not_done"} and has_failed(standing, history) and not any(entry.blocker for entry in entries):
        message = f"{ref} was tried and failed, and the report says only that it was not reached."
        return [Reason("outcome.no_handoff", message, handoff.step, ref)]
    if states == {"failed"} and not real and not history.acts_on(ref):
        message = f"{ref} was never tried, and the report says that it was tried and failed."
        return [Reason("outcome.no_handoff", message, handoff.step, ref)]
    return []
