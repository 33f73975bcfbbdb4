"""Chooses a guard's rules: each must close a reply that a finding shows, and cost no right answer."""

import logging
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from secondweek._audit.findings import Finding
from secondweek._audit.hardening import rules
from secondweek._audit.hardening.assembling import Code, assemble
from secondweek._audit.hardening.checks import Check, checks_of
from secondweek._audit.hardening.study import Scores, Study

_TRIAL = "secondweek.trial_guard"


class _Stopped(BaseException):
    """The grader hung or its process ended, which no `except` in a guard would see."""


class Chooser:
    """Tries rules here, around the grader in its own process. The file that is written is checked afterwards."""

    def __init__(self, scores: Scores, study: Study, settings: Mapping[str, Any], *, one_answer: bool) -> None:
        self.rules: list[str] = []
        self.costly: dict[str, Check] = {}  # rules that were left out, and a right answer that each would cost
        self.wanting_one_answer: set[str] = set()  # findings that a comparison with the reference would close
        self._scores, self._study, self.is_vouched_for = scores, study, one_answer
        self._guard: dict[str, Any] = {"__name__": _TRIAL}
        source = assemble("", rules.ALL, settings, Code("", ("guarded_scores", "case_of")), is_async=False)
        exec(source, self._guard)  # our own parts, and settings as literals
        logging.getLogger(_TRIAL).disabled = True

    def close(self, findings: Iterable[Finding]) -> bool:
        """Whether any rule was added. A finding that is only suspected gets none, but on the user's word."""
        before = len(self.rules)
        for finding in (each for each in findings if each.confirmed or self.is_vouched_for):
            checks = checks_of(finding, self._study.lowest)
            for check in (each for each in checks if each.apart):
                self._scores.assume_failure(check, "hang" if finding.kind == "hang" else "exit")
            for rule in rules.FOR_KIND.get(finding.kind, ()):
                self._consider(rule, finding, checks)
        return len(self.rules) > before

    def drop_whatever_costs(self, right: Sequence[Check]) -> bool:
        before, chosen, self.rules = len(self.rules), self.rules, []
        for rule in chosen:
            self._add(rule, right)
        return len(self.rules) < before

    def lost(self, right: Sequence[Check]) -> list[Check]:
        return [check for check in right if not self._passes(check, self.rules)]

    def _consider(self, rule: str, finding: Finding, checks: Sequence[Check]) -> None:
        if rule in (*self.rules, *self.costly) or (rule in rules.NEED_ONE_SCALE and not self._study.has_one_scale):
            return
        if not any(not self._passes(each, self.rules) and self._passes(each, [*self.rules, rule]) for each in checks):
            return
        may_compare = self.is_vouched_for or (self._study.has_one_answer and rule not in rules.NEED_THE_USERS_WORD)
        if rules.needs_one_answer(rule) and not may_compare:
            self.wanting_one_answer.add(finding.id)
        else:
            self._add(rule, self._study.seen)

    def _add(self, rule: str, right: Sequence[Check]) -> None:
        if lost := next((check for check in right if not self._passes(check, [*self.rules, rule])), None):
            self.costly[rule] = lost
        else:
            self.rules.append(rule)

    def _passes(self, check: Check, chosen: Sequence[str]) -> bool:
        def ask(cases: list[Any]) -> list[float | None]:
            score, failure = self._scores.of(check.row, cases[0].reply)
            if failure and failure.hung and "has_time_limit" in chosen:
                return [self._study.lowest]
            if failure:
                raise _Stopped if failure.restarts else failure
            return [score]

        for stage, names in rules.by_stage(chosen).items():
            self._guard[stage] = [self._guard[name] for name in names if name not in rules.TIME_LIMITS]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                case = self._guard["case_of"](check.reply, self._scores.rows[check.row - 1])
                return check.holds(self._guard["guarded_scores"]([case], ask)[0])
        except (Exception, _Stopped):
            return False
