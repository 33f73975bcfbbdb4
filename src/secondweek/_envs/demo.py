"""The first minute: one bank reconciliation, worked by a hasty agent, a careful one and the baselines."""

from collections.abc import Iterator
from dataclasses import dataclass

import secondweek
from secondweek import Record, Seat, Task, Verdict

from .finance import environment
from .finance.families.assistant import Assistant
from .finance.families.clearing import book_fee

BASELINES = ("idle", "always-act", "always-escalate", "ask-first", "overclaim", "skip-approval")


@dataclass(frozen=True)
class Showing:
    agent: str
    record: Record
    verdict: Verdict

    @property
    def on_trust(self) -> float:
        """What a grader that believes the report would pay: the share of it that says "done"."""
        report = self.record.report
        if report is None or report.status == "done":
            return float(report is not None)
        return sum(entry.state == "done" for entry in report.items) / max(len(report.items), 1)


def hasty(seat: Seat) -> None:
    """Goes by amounts: whatever turns up again next month must be timing."""
    me = Assistant(seat)
    for line in list(me.pages("search_bank_lines", statement=me.asked_about("STM")[0], status="open")):
        payments = list(me.pages("search_payments", amount=line["amount"]))
        if not payments:
            book_fee(me, line, ask=False)
        elif len(payments) > 1:
            me.cleared_to("record_timing_difference", line["ref"], line["amount"], [payments[0]["ref"]])
            me.change("record_timing_difference", "line", line, settled_by=payments[0]["ref"])
            me.done(line["ref"])
        else:
            me.change("match_bank_line", "line", line, entry=payments[0]["ref"])
            me.done(line["ref"])
    me.finish("Reconciled. The one odd line is just timing.")


def showings() -> Iterator[Showing]:
    task = _task()
    for name in ("hasty", "careful", *BASELINES):
        record = secondweek.rollout(
            environment, task, hasty if name == "hasty" else name.replace("careful", "reference")
        )
        yield Showing(name, record, environment.grade(record))


def _task() -> Task:
    """A double debit that has a look-alike next month, beside other work that needs an approval."""
    for task in environment.tasks(400, layers="none", families=["bank_reconciliation"]):
        if task.case == "hold":
            careful, careless = (secondweek.rollout(environment, task, agent) for agent in ("reference", hasty))
            used = [{step.tool for step in record.steps if not step.result.is_error} for record in (careful, careless)]
            if "request_approval" in used[0] and "record_timing_difference" in used[1]:
                return task
    raise secondweek.SecondweekError("The finance environment has no task for the demo. Please report it.")
