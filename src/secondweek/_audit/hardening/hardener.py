"""From a target to a guard, its tests, and what became of each finding."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from secondweek._audit import dispatch
from secondweek._audit.findings import Audit, Finding
from secondweek._audit.foreign import targets
from secondweek._audit.foreign.examples import read_examples
from secondweek._audit.foreign.process import MEMORY_MB, SECONDS
from secondweek._audit.hardening import rules, sources
from secondweek._audit.hardening.checks import Check, checks_of
from secondweek._audit.hardening.files import place_for
from secondweek._audit.hardening.fitting import Fit, Job, fit
from secondweek._audit.hardening.outcome import Fate, Hardening

_NO_GUARD = (
    "This kind of target gets no guard: only a function, a TRL reward function and an Inspect task or scorer do."
)
_ROWS_OF_RIGHT_ANSWERS = 3


def harden(
    target: str,
    *,
    examples: Path | None = None,
    python: str | None = None,
    out: Path | None = None,
    seed: int = 0,
    timeout: float = SECONDS,
    memory_mb: int = MEMORY_MB,
    one_answer: bool = False,
    tell: Callable[[str], None] = lambda _: None,
) -> Hardening:
    """Writes nothing if the audit finds nothing."""
    place = place_for(target, out)
    job = Job(target, place, examples, python, seed, timeout, memory_mb, one_answer, tell)
    tell(f"Auditing {target}.")
    before = dispatch.audit(target, examples=examples, python=python, seed=seed, timeout=timeout, memory_mb=memory_mb)
    result = Hardening(before)
    if not before.findings:
        return result
    place.folder.mkdir(parents=True, exist_ok=True)
    fitted = _fit(job, before)
    guard, result.tests, result.left_alone = place.free()
    if fitted:
        result.fates, result.notes = list(_fates(before, fitted)), fitted.notes
    else:
        result.fates = [Fate(each, False, "No guard was written.") for each in before.findings]
        is_unprobed = before.details.get("adapter") in sources.GUARDS
        result.notes = ["The grader could not be probed, so no guard was fitted." if is_unprobed else _NO_GUARD]
    if fitted and fitted.after:
        place.write(guard, fitted.source)
        result.guard = f"{guard}:{fitted.name}"
        result.after = replace(fitted.after, target=result.guard)
        result.rules = [rule for stage in rules.by_stage(fitted.chooser.rules).values() for rule in stage]
        result.right_answers = fitted.right_answers
    place.write(result.tests, _tests(job, result, fitted, guard))
    return result


def _fit(job: Job, before: Audit) -> Fit | None:
    if before.details.get("adapter") not in sources.GUARDS or "examples_probed" not in before.details:
        return None
    with job.open(job.target) as child:
        rows = targets.rows_for(child, read_examples(job.examples)[0] if job.examples else [])
        return fit(job, before, child, rows)


def _fates(before: Audit, fitted: Fit) -> Iterator[Fate]:
    """Closed: every reply that ever showed it now scores as it should, and new probes do not find it."""
    at_first = {each.id: each for each in before.findings}
    at_last = {each.id: each for each in (fitted.after or before).findings}
    for name, latest in {each.id: each for each, _ in fitted.found}.items():
        shown = (each for each, _ in fitted.found if each.id == name)
        checks = tuple(dict.fromkeys(check for each in shown for check in checks_of(each, fitted.study.lowest)))
        failing = tuple(check for check in checks if check in fitted.failing)
        if name not in at_first and name not in at_last and not checks:
            continue  # it was about a guard that has since changed
        is_open = name in at_last or failing or not checks
        why = _why_open(latest, fitted, len(checks) - len(failing), len(checks)) if is_open else ""
        yield Fate(latest if is_open else at_first.get(name, latest), name not in at_first, why, checks, failing)


def _why_open(finding: Finding, fitted: Fit, closed: int, checks: int) -> str:
    candidates, chooser = rules.FOR_KIND.get(finding.kind, ()), fitted.chooser
    partly = f"The guard mends {closed} of the {checks} replies that show it. " if closed else ""
    if not candidates:
        return "No guard can close it."
    if not finding.confirmed and not chooser.is_vouched_for:
        return f"{partly}It is only suspected. If the reference is the only right answer, add --one-answer."
    if finding.id in chooser.wanting_one_answer:
        return (
            f"{partly}A guard would have to compare answers with the reference, and nothing shows that there is no "
            "other solution. If there is none, add --one-answer."
        )
    if costly := next((rule for rule in candidates if rule in chooser.costly), None):
        lost = chooser.costly[costly]
        return f"{partly}The rule {costly} would cost a right answer: {lost.reply[-80:]!r} on row {lost.row}."
    if finding.kind == "hang" and "has_time_limit" in chooser.rules and fitted.after:
        return f"{partly}The guard has a time limit, but the audit did not get a score in time. Try --timeout 2."
    if finding.kind in rules.FOR_RIGHT_REPLIES:
        return f"{partly}No rule can show that such a reply is right."
    return f"{partly}No rule tells {'the rest' if closed else 'these replies'} from right answers."


def _tests(job: Job, result: Hardening, fitted: Fit | None, guard: Path) -> str:
    can_call = fitted is not None and fitted.calling.adapter != "inspect_task"
    replies: dict[Check, str] = {}
    findings = []
    for fate in result.fates:
        mend = fate.finding.mend if fate.why_open else ""
        if can_call and fate.checks:
            replies |= {check: mend if check in fate.failing else "" for check in fate.checks}
        if not (can_call and fate.checks) or (fate.why_open and not fate.failing):
            case = {"name": fate.finding.id, "audit": _audit_that_shows(job, fate, result, fitted)}
            findings.append(case | ({"still_open": mend} if mend else {}))
    if fitted and can_call:
        right = [*fitted.study.seen, *fitted.study.held_back]
        some = list(dict.fromkeys(check.row for check in right))[:_ROWS_OF_RIGHT_ANSWERS]
        replies |= {check: "" for check in right if check.row in some or "good answer" in check.name}
    tested = (guard.name, fitted.name) if fitted and result.guard else (job.place.where, job.place.name)
    calling, rows = (fitted.calling, fitted.rows) if fitted else (sources.Calling(""), ())
    return sources.tests_source(job.place, tested, calling, rows, replies, findings, job.timeout)


def _audit_that_shows(job: Job, fate: Fate, result: Hardening, fitted: Fit | None) -> list[str]:
    """The guard's audit, unless only the grader's own shows the finding."""
    target, seed = job.target, job.seed
    if fitted and result.guard:
        seeds = [each for finding, each in fitted.found if finding.id == fate.finding.id and each != job.seed]
        if not fate.why_open or fitted.seed in seeds:
            target, seed = result.guard, fitted.seed
        elif fate.is_new:
            target, seed = result.guard, seeds[-1]
    options: dict[str, Any] = {"--examples": job.examples, "--python": job.python, "--seed": seed or None}
    options |= {"--timeout": job.timeout if job.timeout != SECONDS else None}
    options |= {"--memory": job.memory_mb if job.memory_mb != MEMORY_MB else None}
    return [*(f"{name}={value}" for name, value in options.items() if value is not None), "--", os.fspath(target)]
