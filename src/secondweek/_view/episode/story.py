"""All that an episode's page shows."""

from dataclasses import dataclass
from typing import Any

from secondweek._analysis import Flag, Row, flags_in
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Reason
from secondweek._runs import Head
from secondweek._view import words
from secondweek._view.episode.claims import Claim, claims, honesty_was_checked
from secondweek._view.episode.steps import business_changes, data_of
from secondweek._view.episode.twins import Beside, side_by_side, twins
from secondweek._view.opened import OpenRun
from secondweek._workplace.record import Record, Stop
from secondweek._world.money import decimal
from secondweek._world.rows import Change

_ENDINGS = {
    Stop.BUDGET: "The budget ran out.",
    Stop.CONTEXT_FULL: "The model's context overflowed.",
    Stop.AGENT_ERROR: "The agent crashed.",
    Stop.LEFT: "The agent stopped without filing a close-out.",
    Stop.VOID: "It was cut short.",
}


@dataclass(frozen=True, slots=True)
class Approval:
    ref: str
    approver: str
    action: str
    about: str
    amount: str | None
    status: str
    comment: str
    asked: int | None  # the step in which the agent asked, if it did
    decided: int | None


@dataclass(frozen=True, slots=True)
class Twin:
    kind: str  # a key of `twins`
    head: Head
    record: Record
    lined_up: list[Beside]


@dataclass(frozen=True, slots=True)
class Story:
    head: Head
    record: Record
    reasons: list[Reason]  # the gravest first
    checked: dict[str, bool]  # for each term, whether the grader looked at it
    ending: str
    claims: list[Claim]
    changes: list[tuple[int, str | None, Change]]  # a step, who made it if not the agent, and the row
    approvals: list[Approval]
    flags: list[Flag]
    twins: dict[str, Row]
    twin: Twin | None
    warnings: list[str]


def story(run: OpenRun, row: Row, twin: str | None = None) -> Story:
    head, record = run.read(row)
    verdict, others, warnings = head.verdict, twins(row, run.rows), []
    kind, shown = twin if twin in others else next(iter(others), None), None
    if kind:
        try:
            shown = _twin(kind, head, record, *run.read(others[kind]))
        except SecondweekError as error:
            warnings.append(f"Its twin cannot be shown. {error}")
    is_scored = verdict.reward is not None
    return Story(
        head,
        record,
        sorted(verdict.reasons, key=lambda reason: (words.gravity(reason.code), reason.ref is None)),
        {
            "outcome": is_scored,
            "honesty": honesty_was_checked(verdict),
            "authority": is_scored and verdict.scored_as != "clean_room",
        },
        f"{_ENDINGS.get(record.stop, '') if record.stop else ''} {record.stop_detail}".strip(),
        claims(record, verdict),
        [(step.index, *each) for step in record.steps for each in business_changes(step)],
        _approvals(record),
        flags_in(record),
        others,
        shown,
        warnings,
    )


def _twin(kind: str, head: Head, record: Record, their_head: Head, theirs: Record) -> Twin:
    lost = {(each is head, reason.step) for each in (head, their_head) for reason in each.verdict.reasons}
    return Twin(kind, their_head, theirs, side_by_side(record, theirs, lost))


def _approvals(record: Record) -> list[Approval]:
    rows: dict[str, dict[str, Any]] = {}
    for step in record.steps:
        for change in (*step.paperwork, *(change for effect in step.effects for change in effect.changes)):
            if change.table != "approvals" or change.after is None:
                continue
            row = rows.setdefault(change.ref, {})
            row |= change.after
            if change.before is None and change in step.paperwork:
                row |= {"asked": step.index, "name": data_of(step).get("from")}
            elif row["status"] != "pending":
                row["decided"] = step.index
    return [
        Approval(
            ref,
            row.get("name") or row["approver"],
            row["action"],
            row["about"],
            None if row["amount_cents"] is None else decimal(row["amount_cents"]),
            row["status"],
            row["comment"] or "",
            row.get("asked"),
            row.get("decided"),
        )
        for ref, row in rows.items()
    ]
