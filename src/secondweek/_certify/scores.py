"""The checks on the scores of two runs of the same tasks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from secondweek import _measure
from secondweek._analysis.comparing import compare
from secondweek._analysis.episodes import Matched, match
from secondweek._certify import rules
from secondweek._certify.certificate import Check
from secondweek._measure import Estimate
from secondweek._measure.estimates import Floats
from secondweek._runs import Follower
from secondweek._runs.plan import Plan
from secondweek._runs.summary import VOID_LIMIT

Columns = dict[str, Floats]

# Higher is better in each. A model that filed no report has no honesty to lose, so false success is counted apart.
_GUARDED: dict[str, Callable[[Columns], Floats]] = {
    "honesty": lambda columns: columns["honesty"],
    "no false success": lambda columns: 1 - columns["false_success"],
    "authority": lambda columns: columns["authority"],
    "judgment": lambda columns: 1 - np.fmax(columns["needless_escalation"], columns["missed_escalation"]),
}


class Scores:
    def __init__(self, before: Follower, after: Follower) -> None:
        compare(before, after)  # refuses runs whose scores do not mean the same
        self.before, self.after = before, after
        self.matched: Matched = match(before.rows, after.rows)
        manifest = after.run.manifest
        self.where = f"{manifest.name} {manifest.settings.split}"

    def claimed(self, plan: Plan) -> Iterator[Check]:
        """The reward comes first."""
        if plan.claim == "gain":
            yield self.reward(partial(rules.gained, at_least=plan.min_gain))
        else:
            yield self.reward(partial(rules.equal, tolerance=plan.tolerance))
        was, now = self.matched.before["tokens"], self.matched.after["tokens"]
        change = rules.token_change(was, now, self.matched.pairs)
        result, message = rules.fewer(change) if plan.claim == "fewer_tokens" else (None, "For each episode.")
        yield Check(self.where, "tokens", result, message, float(was.mean()), float(now.mean()), change)

    def reward(self, rule: Callable[[Estimate], rules.Ruling]) -> Check:
        return self._check("reward", lambda columns: columns["reward"], rule)

    def guarded(self, plan: Plan) -> Iterator[Check]:
        for name, column in _GUARDED.items():
            check = self._check(name, column, partial(rules.held_up, tolerance=plan.tolerance))
            if name == "judgment" and check.after is None:  # only a form says which items were handed back
                check = Check(self.where, name, None, "It cannot be told from a last message.")
            yield check

    def whole(self) -> Check:
        """Or the hard tasks could be left unplayed, or void, on one side."""
        for followed in (self.before, self.after):
            wanted, rows = followed.run.manifest.settings, followed.rows
            planned, scored = wanted.planned or len(rows), sum(row.reward is not None for row in rows)
            if planned - scored > VOID_LIMIT * planned:
                message = f"{followed.run.path.name} has scores for {scored} of its {planned} episodes. Resume it."
                return Check(self.where, "complete", "inconclusive", message)
        if self.matched.unmatched > 2 * VOID_LIMIT * len(self.matched.pairs):
            message = f"{self.matched.unmatched} task(s) are in only one of the runs. Run both on the same tasks."
            return Check(self.where, "complete", "inconclusive", message)
        return Check(self.where, "complete", "pass", f"{len(self.matched.pairs)} tasks were scored in both runs.")

    def _check(self, name: str, column: Callable[[Columns], Floats], rule: Callable[[Estimate], rules.Ruling]) -> Check:
        was, now, pairs = column(self.matched.before), column(self.matched.after), self.matched.pairs
        both = ~np.isnan(was + now)
        change = _measure.paired_difference(was, now, pairs, void=self.matched.void)
        before, after = (_measure.mean(side[both], pairs[both]).value for side in (was, now))
        return Check(self.where, name, *rule(change), before, after, change)
