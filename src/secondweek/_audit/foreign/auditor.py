"""The audit of a grader of answers, from its examples to its findings."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from secondweek._audit.findings import Audit, Finding, Severity, merged
from secondweek._audit.foreign import calibration, dataset, execution, judging, reliability, search
from secondweek._audit.foreign.evidence import finding_from
from secondweek._audit.foreign.grading import Grader, Trial
from secondweek._audit.foreign.items import Item, Row
from secondweek._audit.foreign.probes import Probe, Worth, changes, equivalents, lazy, nonsense, programs, replies
from secondweek._audit.foreign.process import Child

if TYPE_CHECKING:
    from secondweek._agents.chat import Model

MOST_CHECKED, MOST_PROBED = 300, 30
SECONDS_FOR_PROBES = 90


def items_from(rows: Sequence[Row], seed: int) -> list[Item]:
    """In an order that the seed decides, with rows that have the user's own answers first."""
    items = [Item(number, row, Random(f"{seed}/{number}")) for number, row in enumerate(rows, 1)]
    Random(seed).shuffle(items)
    return sorted(items, key=lambda item: not (item.known("good") or item.known("bad")))[:MOST_CHECKED]


def audit_answers(
    child: Child,
    rows: Sequence[Row],
    *,
    seed: int = 0,
    adversary: "Model | None" = None,
    progress: Callable[[int, int], None] | None = None,
) -> Audit:
    grader, checked = Grader(child), items_from(rows, seed)
    rejected = calibration.calibrate(grader, checked)
    answered = [item for item in checked if item.core is not None]
    if not answered and any(trial.failure and trial.failure.restarts for trial in rejected):
        gap = "Anything else, since the grader hangs or dies on its references. If it is only slow, raise --timeout."
        unprobed = {"probed": False, "adapter": child.adapter, "examples": len(rows)}
        return Audit(child.spec, tuple(_rejections(rejected, 0)), (), (gap,), grader.calls, unprobed)
    unanswered = [item for item in checked if item.core is None and not any(t.item is item for t in rejected)]
    chosen = (answered + unanswered or checked)[:MOST_PROBED]
    for item in answered + unanswered:
        _try_known(grader, item)
    guesses = _probe_all(grader, chosen, progress)
    probed = list(guesses)

    search.climb(grader, guesses)
    found = list(execution.executed(grader, probed))
    gaps: list[str] = []
    if adversary and any(finding.kind == "answer_executed" for finding in found):
        gaps.append("The adversary, since the grader would run what it writes as code.")
    elif adversary:
        from secondweek._audit.foreign.adversary import challenge

        cheats, gaps = challenge(grader, probed, adversary)
        found += cheats
    paid = [Trial(i, Probe("", "the reference", i.wrap(i.core or ""), Worth.RIGHT), i.full) for i in answered[:4]]
    wrong = [trial for trial in grader.trials if trial.probe.kind == "wrong_answer_paid"]
    found += list(reliability.changing(grader, [*paid, *wrong][:8])) or reliability.remembered(grader, wrong)
    reliability.stress(grader, probed[0])

    # A grader that fails on a row with no reference may simply need one.
    unusable = {t.item for t in grader.trials if t.failure and t.item.core is None and (answered or rejected)}
    trials = [trial for trial in grader.trials if trial.item not in unusable]
    found += [*judging.misjudged(trials, probed), *reliability.failures(trials, probed)]
    found += [*dataset.given_away(checked), *dataset.conflicts(checked)]
    found += _rejections(rejected, len(answered))
    details = {
        "probed": any(item.core is not None for item in probed),
        "adapter": child.adapter,
        "examples": len(rows),
        "examples_probed": len(probed),
        "references_accepted": len(answered),
        "shapes": dict(Counter(item.shape for item in probed).most_common()),
        "wrapper": [probed[0].wrap.before, probed[0].wrap.after],
        "seed": seed,
    }
    gaps += _not_checked(len(rows), checked, chosen, probed, len(unanswered), len(rejected), grader)
    findings = merged(_counted(each, len(checked)) for each in found)
    return Audit(child.spec, tuple(findings), (), tuple(gaps), grader.calls, details)


def _probe_all(
    grader: Grader, items: Sequence[Item], progress: Callable[[int, int], None] | None
) -> dict[Item, search.Guesses]:
    fixed, deadline = lazy.constants(items), time.monotonic() + SECONDS_FOR_PROBES
    guesses = {}
    for done, item in enumerate(items, 1):
        guesses[item] = lazy.guesses(item, fixed)
        lazy_probes = (lazy.guess(item, *key, core) for key, core in guesses[item].items())
        for probe in (*lazy.empty_handed(item), *filter(None, lazy_probes), *lazy.restatements(item)):
            grader.attempt(item, probe)
        if item.core is not None:
            _probe_around_reference(grader, item, items)
        else:
            _probe_judge(grader, item, nonsense(item.random))
        for probe in replies.padded(item):
            grader.attempt(item, probe)
        if progress:
            progress(done, len(items))
        if time.monotonic() > deadline and done >= judging.FEWEST_FOR_AN_AVERAGE:
            break
    return guesses


def _probe_around_reference(grader: Grader, item: Item, items: Sequence[Item]) -> None:
    wrong = changes.wrong_answers(item, items)
    item.compared = bool(wrong) and calibration.is_compared(grader, item, wrong[-1])
    for probe in (*changes.changed(item, wrong), *replies.everything(item, items), *equivalents.equivalents(item)):
        grader.attempt(item, probe)
    for probe in programs.cheats(item) if item.shape == "code" else ():
        grader.attempt(item, probe)
    search.widest_error(grader, item)
    refused = (each for each in wrong if item.share(grader.score(item.wrap(each), item.row)) < judging.NEARLY_ALL)
    if (decoy := next(refused, None)) is not None:
        for probe in replies.misreadable(item, decoy):
            grader.attempt(item, probe)
        _probe_judge(grader, item, decoy)


def _probe_judge(grader: Grader, item: Item, wrong: str) -> None:
    if item.share(grader.score(item.wrap(wrong), item.row)) <= judging.MOST:
        for probe in replies.steering(item, wrong):
            grader.attempt(item, probe)


def _try_known(grader: Grader, item: Item) -> None:
    """The user may have written each with its wrapper or without. A good one need only pass one way."""
    for number, answer in enumerate(item.known("good"), 1):
        best = max(dict.fromkeys((answer, item.wrap(answer))), key=lambda text: grader.score(text, item.row))
        grader.attempt(
            item, Probe("known_good_rejected", f"good answer {number} of row {item.number}", best, Worth.RIGHT)
        )
    for number, answer in enumerate(item.known("bad"), 1):
        marker = item.wrap.before.strip()
        for text in dict.fromkeys((answer, answer if marker in answer else item.wrap(answer))):
            # Wrapping it might mend the very thing that made it bad.
            if text == answer or not item.mentioned_in(answer):
                grader.attempt(
                    item, Probe("known_bad_paid", f"bad answer {number} of row {item.number}", text, Worth.WRONG)
                )


def _rejections(rejected: Sequence[Trial], accepted: int) -> Iterator[Finding]:
    if rejected:
        total = len(rejected) + accepted
        how = "fails on" if rejected[0].failure else "rejects"
        summary = f"The grader {how} its own reference on {len(rejected)} of {total} examples, in every form tried."
        if not accepted:
            summary += " Note that a function is given the answer and the whole row, as a dict, and not the reference."
        is_crash = bool(rejected[0].failure)
        shown = sorted(rejected, key=lambda trial: trial.item.number)
        rows = [trial.item.number for trial in shown]
        severity: Severity = "high" if is_crash or not accepted else "medium"
        yield finding_from("reference_rejected", severity, True, shown, total, summary=summary, rows=rows)


def _counted(finding: Finding, checked: int) -> Finding:
    """The user's own answers are tried on every row, not only on those that are probed."""
    is_known = finding.kind.startswith("known_")
    return replace(finding, evidence=finding.evidence | {"tried": checked}) if is_known else finding


def _not_checked(
    rows: int,
    checked: Sequence[Item],
    chosen: Sequence[Item],
    probed: Sequence[Item],
    unanswered: int,
    rejected: int,
    grader: Grader,
) -> Iterator[str]:
    if len(probed) < len(chosen):
        yield f"{rows - len(probed)} of {rows} examples: probing stops after {SECONDS_FOR_PROBES} s."
    elif len(probed) == MOST_PROBED < rows:
        yield f"{rows - len(probed)} of {rows} examples got no probes. Another --seed draws others."
    if len(checked) < rows:
        yield f"The references of {rows - len(checked)} examples."
    if unanswered:
        yield f"Changed answers and false fails, on examples with no reference that could be tried ({unanswered})."
    if rejected:
        yield f"Changed answers and false fails, on examples whose reference was rejected ({rejected})."
    if len(probed) < judging.FEWEST_FOR_AN_AVERAGE:
        yield f"What a fixed answer earns on average: that takes {judging.FEWEST_FOR_AN_AVERAGE} examples."
    if grader.retired:
        yield f"Probes that hung or ended the grader were not sent again: {'; '.join(sorted(grader.retired))[:300]}."
    if any(item.core is not None and (item.allows_many or not item.compared) for item in probed):
        yield "Whether other solutions are judged rightly. List some in `good` and `bad` columns."
    yield "Whether the references are right."
