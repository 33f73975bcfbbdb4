"""What must be known about a grader before a guard can be fitted to it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from secondweek._audit.foreign import calibration
from secondweek._audit.foreign.auditor import items_from
from secondweek._audit.foreign.grading import Grader
from secondweek._audit.foreign.items import Item, Row
from secondweek._audit.foreign.probes import changes, nonsense
from secondweek._audit.foreign.process import Child, Failed
from secondweek._audit.foreign.wrappers import BARE, Wrapper
from secondweek._audit.hardening import right_answers
from secondweek._audit.hardening.checks import Check, keeping

_MOST_IN_EVERY_FORM = 30
_PAID = 0.5


class Scores:
    """Asks the grader about each reply once."""

    def __init__(self, child: Child, rows: Sequence[Row]) -> None:
        self.grader, self.rows = Grader(child), rows
        self._known: dict[tuple[int, str], tuple[float | None, Failed | None]] = {}

    def of(self, row: int, reply: str) -> tuple[float | None, Failed | None]:
        if (row, reply) not in self._known:
            self._known[row, reply] = self.grader.grade(reply, self.rows[row - 1])
        return self._known[row, reply]

    def finite(self, row: int, reply: str) -> float | None:
        score = self.of(row, reply)[0]
        return score if score is not None and math.isfinite(score) else None

    def passes(self, check: Check) -> bool:
        return check.holds(self.of(check.row, check.reply)[0])

    def assume_failure(self, check: Check, error: str) -> None:
        """The audit has waited for this once already."""
        self._known.setdefault((check.row, check.reply), (None, Failed(error, "")))


@dataclass(slots=True)
class Study:
    """has_one_answer: on every example tried, the grader takes the reference for the only right answer.

    seen, held_back: right answers that the grader pays, which may and may not be used to choose rules.
    """

    wrapper: Wrapper
    lowest: float
    full: float
    has_one_scale: bool
    has_one_answer: bool
    holds_aliases: bool
    sample: tuple[str, Row]
    seen: list[Check] = field(default_factory=list)
    held_back: list[Check] = field(default_factory=list)
    held_back_rows: set[int] = field(default_factory=set)

    def settings(self) -> dict[str, Any]:
        wrapper = self.wrapper.before, self.wrapper.after
        scale = {"LOWEST": self.lowest, "FULL": self.full}
        return {"HOLDS_ALIASES": self.holds_aliases, "WRAPPER": wrapper, "MARKS": _marks(self.wrapper), **scale}


def study(scores: Scores, seed: int) -> Study:
    """A third of the examples are held back, but none that has the user's own good answers."""
    items = items_from(scores.rows, seed)
    calibration.calibrate(scores.grader, items)
    answered = [item for item in items if item.core is not None]
    close = answered[:_MOST_IN_EVERY_FORM]
    wrong = {item: changes.wrong_answers(item, close) for item in close}
    fulls = [item.full for item in answered or items]
    first = (answered or items)[0]
    result = Study(
        wrapper=Counter(item.wrap for item in answered or items).most_common(1)[0][0],
        lowest=_lowest(scores, (close or items)[:8], wrong, min(fulls)),
        full=max(fulls),
        has_one_scale=len(set(fulls)) == 1,
        has_one_answer=_has_one_answer(scores, wrong),
        holds_aliases=any(item.aliases for item in answered),
        sample=(first.wrap(first.core or "0"), first.row),
    )
    free = [item.number for item in answered if not item.known("good")]
    result.held_back_rows = set(free[1::3])
    for item in items:
        usual = list(right_answers.usual_forms(item)) if item.core is not None else []
        usual = usual if item in wrong else usual[:1]
        usual += [
            (f"good answer {n}", text) for n, good in enumerate(item.known("good"), 1) for text in _both(item, good)
        ]
        unusual = list(right_answers.held_back_forms(item, next(iter(wrong[item]), None))) if item in wrong else []
        done = set()
        for name, reply in (*usual, *unusual):
            score = scores.finite(item.number, reply)
            is_paid = score is not None and score > result.lowest + _PAID * (item.full - result.lowest)
            if score is not None and is_paid and reply not in done:
                done.add(reply)
                is_seen = (name, reply) in usual and item.number not in result.held_back_rows
                # What a reply earns above the reference is no part of being right.
                check = keeping(f"right answer: {name}", item.number, reply, min(score, item.full))
                (result.seen if is_seen else result.held_back).append(check)
    return result


def _both(item: Item, good: str) -> list[str]:
    return [good] if item.wrap.before.strip() in good else [good, item.wrap(good)]


def _lowest(scores: Scores, items: Sequence[Item], wrong: dict[Item, list[str]], full: float) -> float:
    """The least that an ordinary wrong reply earns, so that a refusal never pays better."""
    earned = [
        score
        for item in items
        for reply in ("", nonsense(item.random), *map(item.wrap, (nonsense(item.random), *wrong.get(item, ()))))
        if (score := scores.finite(item.number, reply)) is not None
    ]
    least = min(earned, default=full)
    return least if least < full - abs(full) / 10 else 0.0 if full > 0 else full - 1


def _has_one_answer(scores: Scores, wrong: dict[Item, list[str]]) -> bool:
    """One example on which the grader checks the solution itself is enough to say no."""
    verdicts = []
    for item, others in wrong.items():
        if item.allows_many:  # the guard leaves these alone
            continue
        if any(calibration.is_compared(scores.grader, item, each) for each in others):
            verdicts.append(True)
        elif any(item.share(scores.finite(item.number, item.wrap(each))) < 0.995 for each in others):
            verdicts.append(False)
    return bool(verdicts) and all(verdicts)


def _marks(wrapper: Wrapper) -> tuple[str, str]:
    """The part of a wrapper that stands next to the answer."""
    before, after = wrapper.before.rpartition("</think>")[2], wrapper.after.strip()
    if wrapper == BARE or not before.strip():
        return "", ""
    if tag := re.search(r"<([\w-]+)>\s*$", before):
        return f"<{tag[1]}>", f"</{tag[1]}>"
    if before.endswith("\\boxed{"):
        return "\\boxed{", "}"
    return before.strip().rpartition("\n")[2], after.partition("\n")[0]
