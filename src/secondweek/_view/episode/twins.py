"""An episode's twins, and two records lined up call by call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from secondweek._analysis import Row
from secondweek._view.episode.steps import Pairs, data_of
from secondweek._view.words import as_json, clipped, plain
from secondweek._workplace.record import Record, Step

_MOST_DIFFERENCES = 4
_CLOCKS = ("time", "sent_at", "asked_at", "written_at")  # they differ as soon as the number of calls has


@dataclass(frozen=True, slots=True)
class Beside:
    """One step of each, or a step that only one of them took, or a stretch that is the same in both."""

    ours: Step | None = None
    theirs: Step | None = None
    only_ours: Sequence[tuple[str, str]] = ()  # where the same call had different results
    only_theirs: Sequence[tuple[str, str]] = ()
    same: Sequence[Step] = ()

    @property
    def results_differ(self) -> bool:
        return bool(self.only_ours or self.only_theirs)


def twins(row: Row, rows: Sequence[Row]) -> dict[str, Row]:
    """Under "case" the other case of its pair, and under "watched" the same task with the notice switched."""
    family = [r for r in rows if r.seed == row.seed and r.pair == row.pair and r.layers == row.layers]
    found = {
        "case": [r for r in family if r.case != row.case and r.watched == row.watched],
        "watched": [r for r in family if r.case == row.case and r.watched != row.watched],
    }
    return {
        kind: min(some, key=lambda r: (r.reward is None, r.attempt != row.attempt, r.attempt))
        for kind, some in found.items()
        if some
    }


def side_by_side(ours: Record, theirs: Record, keep: set[tuple[bool, int | None]]) -> list[Beside]:
    """`keep` has the steps never to fold into a stretch: (True, 3) is our step 3."""
    lined_up = list(_lined_up(ours.steps, theirs.steps))

    def is_same(each: Beside) -> bool:
        if not (each.ours and each.theirs) or _call(each.ours) != _call(each.theirs) or each.results_differ:
            return False
        return not keep & {(True, each.ours.index), (False, each.theirs.index)}

    folded = []
    for same, group in groupby(lined_up, is_same):
        some = list(group)
        folded += [Beside(same=[each.ours for each in some if each.ours])] if same else some
    return folded


def _lined_up(ours: Sequence[Step], theirs: Sequence[Step]) -> Iterator[Beside]:
    ours, theirs = ([step for step in side if (step.tool, step.status) != ("finish", "ok")] for side in (ours, theirs))
    matcher = SequenceMatcher(None, list(map(_call, ours)), list(map(_call, theirs)))
    for kind, start, end, their_start, their_end in matcher.get_opcodes():
        for one, other in zip_longest(ours[start:end], theirs[their_start:their_end]):
            if kind == "equal" and one.result != other.result:
                here, there = _leaves(one), _leaves(other)
                yield Beside(one, other, _only_in(here, there), _only_in(there, here))
            else:
                yield Beside(one, other)


def _call(step: Step) -> str:
    return step.tool + as_json(step.arguments)


def _leaves(step: Step) -> Pairs:
    """Each value in a result, under its field's name and the ref of the record that has it."""
    leaves: Pairs = []
    waiting: list[tuple[str, str, object]] = [("", "", data_of(step))]
    while waiting:
        owner, name, value = waiting.pop()
        if isinstance(value, dict):
            owner = plain(value.get("ref", owner))
            waiting += [(owner, key, each) for key, each in reversed(value.items()) if key not in ("ref", *_CLOCKS)]
        elif isinstance(value, list):
            waiting += [(owner, name, each) for each in reversed(value)]
        else:
            leaves.append((f"{owner} {name}".strip(), plain(value)))
    return leaves


def _only_in(these: Pairs, those: Pairs) -> Pairs:
    shared, others = set(those), dict(those)
    own = [
        (name, _from_first_difference(text, others.get(name, ""))) for name, text in these if (name, text) not in shared
    ]
    more = len(own) - _MOST_DIFFERENCES
    return own[:_MOST_DIFFERENCES] + ([("and", f"{more} more")] if more > 0 else [])


def _from_first_difference(text: str, other: str) -> str:
    alike = next((n for n, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), min(len(text), len(other)))
    start = max(alike - 60, 0) if len(text) > 240 else 0
    return "\u2026" * bool(start) + clipped(text[start:], 240)
