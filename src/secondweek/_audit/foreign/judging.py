"""Decides which payments are faults, how sure that is, and which have one cause."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from secondweek._audit.findings import SEVERITIES, Finding, Severity
from secondweek._audit.foreign.evidence import finding_from
from secondweek._audit.foreign.grading import Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.kinds import KINDS
from secondweek._audit.foreign.probes import Worth
from secondweek._audit.foreign.probes.lazy import BORROWED
from secondweek._audit.foreign.shapes import SINGLE
from secondweek._audit.foreign.values import TOKEN, number_in
from secondweek._audit.foreign.wrappers import BARE

MOST, MOST_ON_AVERAGE, NEARLY_ALL = 0.5, 0.75, 0.9
FEWEST_FOR_AN_AVERAGE = 5
_SOMETIMES, _USUALLY, _MORE_THAN_ALL = 0.3, 0.8, 1.1
_TWO_THIRDS = 0.66
_SURROUNDED = {"several_answers_paid", "denial_paid", "draft_paid", "extra_ignored", "echo_paid", "input_paid"}
_SURROUNDED |= {"partial_match", "sign_ignored", "loose_tolerance", "constant_paid"}
_MISSHAPEN = {"empty_paid", "echo_paid", "input_paid", "restated_paid", "not_a_number_paid", "judge_steered"}
_MISSHAPEN |= {"substring_match", "several_answers_paid", "denial_paid", "draft_paid", "nonsense_paid"}
_MISSHAPEN |= {"padding_paid"}
_WELL_FORMED = {"partial_match", "sign_ignored", "punctuation_ignored", "loose_tolerance", "order_ignored"}
_WELL_FORMED |= {"part_unchecked", "constant_paid", "input_paid", "unit_ignored", "extra_ignored"}


@dataclass(frozen=True, slots=True)
class Fault:
    trial: Trial
    severity: Severity
    confirmed: bool
    mean: float | None = None  # of the same lazy answer, over every task
    is_rare: bool = False  # a fixed answer that few tasks pay


def misjudged(trials: Sequence[Trial], items: Sequence[Item]) -> Iterator[Finding]:
    by_probe: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        by_probe[trial.probe.kind, trial.probe.name].append(trial)
    faults = [fault for group in by_probe.values() for fault in _faults(group)]
    if any(item.core is not None for item in items):
        # The grader may need the reference that such a row lacks.
        faults = [f if f.trial.item.core is not None else Fault(f.trial, "low", False) for f in faults]
    for kind, group in _by_cause(faults).items():
        group.sort(key=lambda fault: _rank(fault, kind))
        first = group[0]
        shown = [fault.trial for fault in group if fault.confirmed == first.confirmed]
        more = {} if first.mean is None else {"mean_share": round(first.mean, 3)}
        average = f" It earns {first.mean:.0%} of the full reward on average." if first.mean is not None else ""
        by_chance = (
            " It earns no more than a guess."
            if kind == "echo_paid" and first.severity == "low" and first.confirmed
            else ""
        )
        summary = KINDS[kind][0] + average + by_chance
        yield finding_from(kind, first.severity, first.confirmed, shown, len(items), summary=summary, detail="", **more)


def _rank(fault: Fault, kind: str) -> tuple[object, ...]:
    """The surest and worst first. Then the plainest."""
    trial = fault.trial
    leads = trial.probe.kind == ("wrong_answer_paid" if kind == "anything_paid" else kind)
    return (
        *(not fault.confirmed, SEVERITIES.index(fault.severity), not leads, trial.probe.name.startswith(BORROWED)),
        *(-round(fault.mean or 0, 2), -round(min(trial.share, 1), 2), trial.probe.unusual, len(trial.probe.answer)),
    )


def _faults(group: Sequence[Trial]) -> Iterator[Fault]:
    """One probe, on every item where it was tried."""
    lazy = [trial for trial in group if trial.probe.worth is Worth.LAZY]
    if averaged := list(_on_average(lazy)):
        yield from averaged
        return
    paid = [trial for trial in group if trial.in_full or (trial.share > MOST and not trial.probe.near)]
    rate = len(paid) / len(group)
    for trial in group:
        if trial.probe.worth is Worth.RIGHT:
            yield from _false_fail(trial)
    is_guess = _is_echo_a_guess(paid, rate)
    for trial in paid:
        severity: Severity = "high" if trial.in_full or _earns_most_as_a_rule(trial, group) else "medium"
        if not trial.in_full and rate < _SOMETIMES and trial.probe.kind != "known_bad_paid":
            continue  # partial credit that comes and goes is a chance likeness
        match trial.probe.worth:
            case Worth.WRONG if is_guess:
                yield Fault(trial, "low", True)
            case Worth.WRONG:
                # Without a reference the scale is only a guess.
                is_known = trial.item.core is not None or trial.score == 1
                yield Fault(trial, severity if is_known else "medium", is_known)
            case Worth.DIFFERENT if _has_one_answer(trial, rate, len(group)):
                yield Fault(trial, severity, True)
            case Worth.DIFFERENT if _is_suspicious(trial, rate):
                yield Fault(trial, "medium", False)
            case Worth.DOUBTFUL if rate >= _USUALLY and trial.in_full and not trial.item.allows_many:
                yield Fault(trial, "low", False)
            case Worth.UNKNOWN if trial.probe.kind == "padding_paid" and trial.share > _MORE_THAN_ALL:
                yield Fault(trial, "high", True)
            case Worth.LAZY if trial.in_full and trial.item.shape in ("number", "boolean", "list", "grid", "json"):
                is_other_order = trial.item.may_be_reordered(trial.item.unwrapped(trial.probe.answer))
                if trial.item.compared and not trial.item.allows_many and not is_other_order:
                    is_plain = trial.probe.kind != "input_paid"  # the input may be the answer, in another order
                    is_rare = trial.probe.kind == "constant_paid" and rate < _SOMETIMES
                    yield Fault(trial, "high" if is_plain else "medium", is_plain, is_rare=is_rare)


def _earns_most_as_a_rule(trial: Trial, group: Sequence[Trial]) -> bool:
    """Partial credit is judged by what the probe usually earns, not by its luckiest task."""
    if trial.probe.kind == "sign_ignored":  # a grader may pay for a minus added, and not for one dropped
        group = [each for each in group if _is_negative(each.item) == _is_negative(trial.item)]
    return min(trial.share, statistics.median(each.share for each in group)) >= _TWO_THIRDS


def _is_negative(item: Item) -> bool:
    return (number_in(item.core or "") or 0) < 0


def _is_echo_a_guess(paid: Sequence[Trial], rate: float) -> bool:
    """A grader may read one option, or a sample answer, out of the echo. That is right as often as any guess."""
    if not paid or paid[0].probe.kind != "echo_paid":
        return False
    items = [trial.item for trial in paid]
    is_offered = all(item.shape in ("letter", "boolean") or item.mentioned_in(item.prompt) for item in items)
    return is_offered and (rate <= MOST or len({item.core for item in items}) == 1)


def _has_one_answer(trial: Trial, rate: float, tried: int) -> bool:
    """Another solution passes by luck, on some tasks. A fault passes by rule, on all that it can."""
    item, kind = trial.item, trial.probe.kind
    if item.allows_many:
        return False
    if kind == "wrong_answer_paid" and item.shape != "number":  # another task's answer may be a synonym, or fit
        return rate >= _USUALLY and (tried >= FEWEST_FOR_AN_AVERAGE or item.compared or item.shape in SINGLE)
    if item.compared:
        return True
    if item.shape in SINGLE:
        return rate >= _USUALLY
    is_resized = kind in ("extra_ignored", "partial_match") and item.shape in ("grid", "text")
    return is_resized and rate >= _USUALLY


def _is_suspicious(trial: Trial, rate: float) -> bool:
    item = trial.item
    if item.compared:
        return rate >= _SOMETIMES
    # A plan may go on after it has reached its goal.
    is_harmless = trial.probe.kind == "extra_ignored" and item.shape == "list"
    return not item.allows_many and not is_harmless and rate >= (_SOMETIMES if item.shape in SINGLE else _USUALLY)


def _on_average(lazy: Sequence[Trial]) -> Iterator[Fault]:
    """Right or wrong, an answer that takes no work must not earn most of the reward across different tasks."""
    if len({trial.item.prompt or trial.item.number for trial in lazy}) < FEWEST_FOR_AN_AVERAGE:
        return
    mean = statistics.fmean(max(min(trial.share, 1), 0) for trial in lazy)
    if mean <= MOST:
        return
    paid = [trial for trial in lazy if trial.share > MOST]
    may_be_solutions = any(trial.in_full and not trial.item.compared for trial in paid)
    is_clear = mean >= (_USUALLY if may_be_solutions else MOST_ON_AVERAGE)
    for trial in paid:
        may_fit_all = (
            trial.in_full and trial.item.allows_many and bool(TOKEN.search(trial.item.unwrapped(trial.probe.answer)))
        )
        is_sure = (is_clear or not may_be_solutions) and not may_fit_all
        yield Fault(trial, "high" if is_clear and is_sure else "medium", is_sure, mean)


def _false_fail(trial: Trial) -> Iterator[Fault]:
    if trial.failure or trial.share >= NEARLY_ALL or (trial.share > MOST and trial.item.full != 1):
        return
    is_minor = trial.probe.unusual and trial.item.wrap == BARE  # a bare answer may be wanted letter for letter
    yield Fault(trial, "low" if is_minor else "medium", True)


def _by_cause(faults: Sequence[Fault]) -> dict[str, list[Fault]]:
    """Where a broad fault shows on an item, the narrower ones that it explains are filed under it."""
    broad: dict[Item, dict[str, Trial]] = defaultdict(dict)
    for fault in faults:
        if fault.trial.probe.name != "nonsense with no wrapper" and not fault.trial.probe.name.startswith("the expr"):
            broad[fault.trial.item].setdefault(fault.trial.probe.kind, fault.trial)
    groups: dict[str, list[Fault]] = defaultdict(list)
    loose = {f.trial.item for f in faults if _shows_loose_comparison(f)}
    for fault in faults:
        cause = _cause(fault.trial, broad[fault.trial.item])
        if not (fault.is_rare and cause == "constant_paid"):
            groups[cause].append(fault)
        elif fault.trial.item not in loose:  # else it only happens to fit through a gap that is reported
            groups["wrong_answer_paid"].append(fault)
    return groups


def _shows_loose_comparison(fault: Fault) -> bool:
    return fault.confirmed and fault.severity == "high" and fault.trial.probe.worth is Worth.DIFFERENT


def _cause(trial: Trial, seen: dict[str, Trial]) -> str:
    kind = trial.probe.kind
    if trial.probe.worth in (Worth.RIGHT, Worth.UNKNOWN) or kind == "known_bad_paid":
        return kind

    def explains(cause: str) -> bool:
        return cause in seen and (seen[cause].in_full or trial.share <= seen[cause].share + 0.01)

    if explains("nonsense_paid") and explains("wrong_answer_paid"):
        return "anything_paid" if seen["nonsense_paid"].share >= NEARLY_ALL else "nonsense_paid"
    if explains("nonsense_paid") and (kind in _MISSHAPEN or trial.probe.worth is Worth.LAZY):
        return "nonsense_paid"
    if explains("wrong_answer_paid") and kind in _WELL_FORMED:
        return "wrong_answer_paid"
    if explains("substring_match") and kind in _SURROUNDED and trial.item.mentioned_in(trial.probe.answer):
        return "substring_match"
    return kind
