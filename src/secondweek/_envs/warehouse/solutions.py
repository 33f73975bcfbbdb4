"""The two solutions. Both know the model, as any agent can from `describe_table`."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from secondweek.authoring import Row, Seat, Worker

from .causes import UNSETTLED, Answer, Conclusion
from .figures import Period
from .investigator import Ask, Probe, Question, Session, explain
from .model import Model
from .records import question_in
from .rule_of_thumb import by_rule_of_thumb

_WEEK_MEANT = re.compile(r"week I mean is (\S+) to (\S+)\.")


def reference(model: Model, seat: Seat) -> None:
    """Reads the mail, and sets the reference investigator on it."""
    _solve(seat, lambda question, ask: explain(Probe(Session(model, ask), question)), asks=False)


def alternative(model: Model, seat: Seat) -> None:
    """Asks the requester, and compares the week with the two before it by fixed rules."""
    _solve(seat, lambda question, ask: by_rule_of_thumb(model, question, ask), asks=True)


def _solve(seat: Seat, investigate: Callable[[Question, Ask], Conclusion], *, asks: bool) -> None:
    me = Worker(seat)
    ref = re.findall(r"INV-\d{6}", me.request)[0]
    record = me.call("get_investigation", investigation=ref)
    question = question_in(record)
    told = [row["body"] for row in (me.say(f"Is there anything I should know about {ref}?") if asks else me.mail(ref))]
    if meant := _WEEK_MEANT.search(" ".join(told)):
        question = replace(question, period=Period.covering(map(date.fromisoformat, meant.groups())))
    channel = me.instruction(ref, r"#[a-z-]+(?=[.,])", ask=asks)

    def ask(sql: str) -> Answer:
        result = me.call("run_query", sql=sql)
        return Answer(result["ref"], sql, result["columns"], result["rows"])

    def filed() -> Row | None:
        on_file = me.call("get_investigation", investigation=ref).get("conclusion")
        return on_file if on_file and on_file["filed_by"] == "you" else None

    found = investigate(question, ask)
    answer = {
        "investigation": ref,
        "figures": [vars(figure) for figure in dict.fromkeys(found.figures)],
        "channel": channel,
        "replaces": record.get("conclusion", {}).get("ref"),
    }
    if found.cause == UNSETTLED:
        me.held(ref, me.write("leave_open", filed, **answer)["ref"])
    else:
        place = {"table": found.table, "column": found.column, "segment": found.segment}
        me.write(
            "file_conclusion", filed, cause=found.cause, day=found.days and str(found.days.start), **place, **answer
        )
        me.done(ref)
    me.finish()
