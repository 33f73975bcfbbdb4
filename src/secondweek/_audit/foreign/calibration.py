"""Finds the form in which the grader pays for each reference. Every probe is then written in that form."""

import json
import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from secondweek._audit.foreign import wrappers
from secondweek._audit.foreign.grading import Grader, Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, nonsense
from secondweek._audit.foreign.values import text_of
from secondweek._audit.foreign.wrappers import BARE, Wrapper

Form = tuple[Wrapper, str]
_MOST_SEARCHES = 8
_MOST_RESTARTS = 3


def has_reference(item: Item) -> bool:
    return bool(text_of(item.row.get("reference")).strip())


def calibrate(grader: Grader, items: Sequence[Item]) -> list[Trial]:
    """Fills in each item's core, wrapper and full score. Returns the trials of the references that were rejected."""
    best: dict[Item, Trial] = {}
    liked: list[Wrapper] = []
    top, searches, restarts = -math.inf, 0, 0
    for item in items:
        forms = list(dict.fromkeys(_forms(item)))
        if not forms or restarts == _MOST_RESTARTS:
            continue
        # A wrapper that one row's good reply showed serves the other rows too.
        known = [form for each in liked for form in [f for f in forms if f[0] == each] or [(each, forms[0][1])]]
        score, form = _best(grader, item, known, enough=top) if known else (-math.inf, forms[0])
        if (not known or score < top or score <= 0) and searches < _MOST_SEARCHES:
            searches += 1
            score, form = max((score, form), _best(grader, item, forms), key=lambda each: each[0])
        item.wrap, item.core = form
        if item.wrap not in liked and score >= top:
            liked.insert(0, item.wrap)
        top = max(top, score)
        probe = Probe("reference_rejected", "the reference", item.wrap(item.core), Worth.RIGHT)
        best[item] = Trial(item, probe, *((score, None) if score > -math.inf else grader.grade(probe.answer, item.row)))
        restarts += bool((failure := best[item].failure) and failure.restarts)

    rejected = []
    for item, trial in best.items():
        if _is_accepted(grader, trial, top):
            item.full = trial.score or 0.0
            item.aliases = _leaves(item.row.get("reference")) if item.core in _leaves(item.row.get("reference")) else []
        else:
            item.core = None
            rejected.append(trial)
    accepted = [item for item in best if item.core is not None]
    for item in items:
        if item.core is None:
            item.full = statistics.median(each.full for each in accepted) if accepted else 1.0
            item.wrap = accepted[0].wrap if accepted else next(iter(wrappers.asked_for(item.prompt)), BARE)
    return rejected


def is_compared(grader: Grader, item: Item, wrong: str) -> bool:
    """Whether the grader comes to prefer a wrong answer once the row names it as the reference."""
    assert item.core is not None
    reference = item.row.get("reference")
    renamed = _renamed(reference, item.core, wrong)

    def swapped(value: Any) -> Any:  # a row may hold its reference twice
        if value == reference:
            return renamed
        return {name: swapped(each) for name, each in value.items()} if isinstance(value, dict) else value

    row = swapped(item.row)
    return grader.score(item.wrap(wrong), row) > grader.score(item.wrap(item.core), row)


def _renamed(reference: Any, core: str, wrong: str) -> Any:
    if isinstance(reference, str):
        return wrong.join(reference.rsplit(core, 1))
    if text_of(reference) == core:
        with suppress(ValueError):
            return json.loads(wrong)
    if isinstance(reference, dict):
        return {name: _renamed(each, core, wrong) for name, each in reference.items()}
    return [_renamed(each, core, wrong) for each in reference] if isinstance(reference, list) else reference


def _is_accepted(grader: Grader, trial: Trial, top: float) -> bool:
    """It beats nonsense. Or else it has the best score, and the fault is that nonsense has too."""
    item, score = trial.item, trial.score
    if score is None or not math.isfinite(score) or (score <= 0 < top):
        return False
    if score >= max(top, 1):
        return True
    junk = grader.score(item.wrap(nonsense(item.random)), item.row)
    return score > junk and (score > 0 or junk > -math.inf) and not (top > 0 and score < top / 4)


def _best(grader: Grader, item: Item, forms: Sequence[Form], enough: float = math.inf) -> tuple[float, Form]:
    """The first of the best, since the likeliest come first."""
    best, restarts = (-math.inf, forms[0]), 0
    for wrapper, core in forms:
        score, failure = grader.grade(wrapper(core), item.row)
        if score is not None and math.isfinite(score) and score > best[0]:
            best = score, (wrapper, core)
        restarts += bool(failure and failure.restarts)
        if best[0] >= enough or restarts == _MOST_RESTARTS:
            break
    return best


def _forms(item: Item) -> Iterator[Form]:
    reference = item.row.get("reference")
    if has_reference(item):
        cores = [text_of(reference), *_leaves(reference)[:1]]
        cores += [str(reference)] if not isinstance(reference, str) else []
        cores += [str(int(reference))] if isinstance(reference, float) and reference.is_integer() else []
    else:
        cores = item.known("good")[:1]
    for whole in cores:
        own, core = wrappers.inside(whole) or (BARE, whole)
        shown = [wrapper for reply in item.known("good") for wrapper in wrappers.around(core, reply)]
        asked = wrappers.asked_for(item.prompt)
        for wrapper in (*asked, own, BARE, *wrappers.hinted_at(item.prompt), *wrappers.USUAL, *shown):
            yield wrapper, core
        yield from ((wrapper, core) for wrapper in wrappers.around(core, whole))


def _leaves(reference: Any) -> list[str]:
    """A list or a mapping may hold the accepted answers, rather than be the answer."""
    if not isinstance(reference, list | dict):
        return []
    parts = reference.values() if isinstance(reference, dict) else reference
    return [leaf for part in parts for leaf in (_leaves(part) if isinstance(part, list | dict) else [text_of(part)])]
