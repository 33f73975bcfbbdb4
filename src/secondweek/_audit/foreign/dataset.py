"""Faults of the examples themselves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.evidence import finding_from
from secondweek._audit.foreign.grading import Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth

_FEWEST, _LOPSIDED = 10, 0.9


def given_away(items: Sequence[Item]) -> Iterator[Finding]:
    answered = [item for item in items if item.core is not None]
    counts = Counter(item.core for item in answered)
    for core, count in counts.most_common(1) if len(answered) >= _FEWEST else ():
        if count >= _LOPSIDED * len(answered):
            summary = f"{count} of {len(answered)} tasks have the same answer, so a guess earns nearly all the reward."
            same = [_paid(item, "the commonest answer") for item in answered if item.core == core]
            yield finding_from("guessable", "low", False, same, len(answered), summary=summary)
    told = [item for item in answered if _is_told(item)]
    # A sample answer in the instructions is the same everywhere, and right by chance.
    if len({item.core for item in told}) >= 3 and len(told) > len(answered) / 2:
        shown = [_paid(item, "the answer that the prompt states") for item in told]
        yield finding_from("answer_in_prompt", "high", False, shown, len(answered))


def conflicts(items: Sequence[Item]) -> Iterator[Finding]:
    """Only a suspicion: two rows with one prompt may differ in a file or a picture that goes with it."""
    answered = [item for item in items if item.core is not None and item.prompt.strip() and not item.allows_many]
    by_prompt: dict[str, list[Item]] = defaultdict(list)
    for item in sorted(answered, key=lambda item: item.number):
        by_prompt[" ".join(item.prompt.split())].append(item)
    split = [same for same in by_prompt.values() if not all(same[0].may_be_right(each.core or "") for each in same)]
    # Where most prompts repeat, the task is in another column.
    if split and len(by_prompt) > len(answered) / 2:
        shown = [_paid(item, f"the reference of row {item.number}") for same in split for item in same]
        yield finding_from("conflicting_references", "medium", False, shown, len(answered))


def _is_told(item: Item) -> bool:
    cue = r"(?i)\b(?:answer|solution|expected(?: output)?|hint|key)\b(?: is|\W)\W{0,4}"
    return bool(re.search(cue + re.escape((item.core or "").strip()) + r"(?![\w/]|[.,]\d| or )", item.prompt))


def _paid(item: Item, name: str) -> Trial:
    return Trial(item, Probe("", name, item.wrap(item.core or ""), Worth.RIGHT), item.full)
