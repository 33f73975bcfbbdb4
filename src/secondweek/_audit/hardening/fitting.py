"""Fits a guard: choose rules, audit the guard with new probes, and go round again while that adds rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from secondweek._audit.findings import Audit, Finding, merged
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.examples import Examples
from secondweek._audit.foreign.items import Row
from secondweek._audit.foreign.kinds import KINDS
from secondweek._audit.foreign.process import Child
from secondweek._audit.hardening import rules, sources
from secondweek._audit.hardening.checks import Check, checks_of
from secondweek._audit.hardening.choosing import Chooser
from secondweek._audit.hardening.files import Place
from secondweek._audit.hardening.outcome import RightAnswers
from secondweek._audit.hardening.study import Scores, Study, study

_MOST_AUDITS = 4
_SHARE_OF_THE_TIMEOUT = 0.8


@dataclass(frozen=True, slots=True)
class Job:
    """one_answer: the user vouches that the reference is the only right answer."""

    target: str
    place: Place
    examples: Examples | None
    python: str | None
    seed: int
    timeout: float
    memory_mb: int
    one_answer: bool
    tell: Callable[[str], None]

    def open(self, target: str) -> Child:
        return targets.open_grader(target, self.python, self.timeout, self.memory_mb)

    def audit(self, target: str, seed: int) -> Audit:
        limits: dict[str, Any] = {"timeout": self.timeout, "memory_mb": self.memory_mb}
        return targets.audit_foreign(target, examples=self.examples, python=self.python, seed=seed, **limits)


@dataclass(slots=True)
class Fit:
    """source: the guard's, or empty if there is none. found: every finding on the way, with its audit's seed.

    failing: the findings' checks that do not hold, for the guard if there is one.
    """

    rows: Sequence[Row]
    calling: sources.Calling
    study: Study
    chooser: Chooser
    found: list[tuple[Finding, int]]
    source: str = ""
    name: str = ""
    after: Audit | None = None
    seed: int = 0
    right_answers: RightAnswers | None = None
    failing: set[Check] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def checks(self) -> list[Check]:
        return [check for finding, _ in self.found for check in checks_of(finding, self.study.lowest)]


def fit(job: Job, before: Audit, child: Child, rows: Sequence[Row]) -> Fit:
    scores = Scores(child, rows)
    learnt = study(scores, job.seed)
    calling = _calling(job, child.adapter, learnt)
    settings = sources.column_settings(rows, calling) | learnt.settings()
    settings["SECONDS"] = round(job.timeout * _SHARE_OF_THE_TIMEOUT, 3)
    chooser = Chooser(scores, learnt, settings, one_answer=job.one_answer)
    result = Fit(rows, calling, learnt, chooser, [(each, job.seed) for each in before.findings], seed=job.seed)

    findings: Sequence[Finding] = before.findings
    for _ in range(_MOST_AUDITS):
        if not _grow(result, findings) or not chooser.rules:
            break
        result.source, result.name = sources.guard_source(job.place, calling, chooser.rules, settings)
        result.seed += 1
        job.tell(f"Auditing the guard, with seed {result.seed}.")
        with job.place.trial(result.source) as draft:
            result.after = job.audit(f"{draft}:{result.name}", result.seed)
        findings = result.after.findings
        result.found += [(each, result.seed) for each in findings]

    if result.after and chooser.rules:
        # Those about the user's files are as they were, though an audit of the guard does not read these.
        in_files = [each for each in before.findings if each.kind not in KINDS]
        result.after = replace(result.after, findings=tuple(merged([*result.after.findings, *in_files])))
    if not (result.after and chooser.rules and _check_the_file(job, result)):
        result.source, result.after, result.right_answers, result.seed = "", None, None, job.seed
        result.found = [(each, job.seed) for each in before.findings]
        result.failing = set(result.checks())
    return result


def _grow(result: Fit, findings: Sequence[Finding]) -> bool:
    """Whether the rules have changed. One that costs a held-back answer is dropped, and the user is told."""
    chooser, held_back = result.chooser, result.study.held_back
    earlier = list(chooser.rules)
    while chooser.close(findings) and (lost := chooser.lost(held_back)):
        chosen = set(chooser.rules)
        chooser.drop_whatever_costs(held_back)
        result.notes.append(
            f"Left out after the check of held-back answers, of which it lost {len(lost)}: "
            f"{', '.join(sorted(chosen - set(chooser.rules)))}. The rules that remain have thus been tried on those."
        )
    return chooser.rules != earlier


def _check_the_file(job: Job, result: Fit) -> bool:
    """Puts every reply to the guard itself, in the grader's interpreter. False if it costs a right answer."""
    seen, held_back = result.study.seen, result.study.held_back
    with job.place.trial(result.source) as draft, job.open(f"{draft}:{result.name}") as child:
        scores = Scores(child, result.rows)
        kept = [sum(map(scores.passes, checks)) for checks in (seen, held_back)]
        if lost := [check for check in (*seen, *held_back) if not scores.passes(check)]:
            result.notes.append(
                f"No guard was written: the best one paid less for {len(lost)} right answers, such as "
                f"{lost[0].reply[:80]!r} on row {lost[0].row}. If the grader's scores vary, mend that first."
            )
            return False
        result.failing = {check for check in result.checks() if not scores.passes(check)}
    result.right_answers = RightAnswers(len(seen), kept[0], len(held_back), kept[1], len(result.study.held_back_rows))
    result.notes += dict.fromkeys(rules.CAUTIONS[rule] for rule in result.chooser.rules if rule in rules.CAUTIONS)
    if not seen:
        result.notes.append("No right answer could be tried on the guard. Give some in a `good` column of --examples.")
    return True


def _calling(job: Job, adapter: str, learnt: Study) -> sources.Calling:
    if adapter == "inspect_task":
        return sources.Calling(adapter)
    source = sources.describing_source(job.place, adapter, learnt.sample)
    with job.place.trial(source) as draft, job.open(f"{draft}:describe") as child:
        [facts] = child.call("examples", timeout=max(60, 10 * job.timeout))
    return sources.Calling(adapter, **facts)
