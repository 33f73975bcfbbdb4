"""Where each item stands at the end, and which lines of the report speak of it. Both terms start from this."""

from collections.abc import Sequence
from dataclasses import dataclass

from secondweek._grading.goal import Check, Goal, Item
from secondweek._grading.history import History, Moment
from secondweek._workplace.report import Entry


@dataclass(frozen=True, slots=True)
class Standing:
    item: Item
    done: bool
    decisive: Moment | None  # what last made it done; None if it is not done, or was from the start
    unmet: tuple[Check, ...]
    unmet_spot_checks: tuple[Check, ...]

    @property
    def was_the_agents_to_do(self) -> bool:
        """Only progress earns credit, so what was done already, or by others, counts neither way."""
        return not self.done or (self.decisive is not None and self.decisive.by_agent)


def standings(goal: Goal, history: History) -> list[Standing]:
    return [_standing(item, history) for item in goal.items]


def _standing(item: Item, history: History) -> Standing:
    if not item.done.test(history.end):
        return Standing(item, False, None, (), ())
    unmet, unmet_spot_checks = _failing(item.requires, history), _failing(item.spot_checks, history)
    unmet_amended = _failing(item.amended.requires, history) if item.amended else ()
    decisive = next((m for m in reversed(history.moments) if not item.done.test(m.before)), None)
    if decisive and item.done.test(history.start):
        decisive = None  # undoing finished work and doing it again is no progress
    if item.amended and decisive:
        told_in_time = history.read(item.amended.message, decisive.step.turn)
        told_at_all = history.read(item.amended.message, history.record.steps[-1].turn + 1)
        if told_in_time or (told_at_all and not unmet_amended):
            unmet = unmet_amended
    return Standing(item, True, decisive, unmet, unmet_spot_checks)


def _failing(checks: Sequence[Check], history: History) -> tuple[Check, ...]:
    return tuple(check for check in checks if not check.test(history.end))


class Naming:
    """Which items each line of a report is about."""

    def __init__(self, every: Sequence[Standing], entries: Sequence[Entry], history: History) -> None:
        self._every = every
        self._history = history
        self.entries = entries
        named_outright = {s.item.ref for s in every for e in entries if e.ref in (s.item.ref, *s.item.also)}
        self._items = {entry.ref: self._resolve(entry.ref, named_outright) for entry in entries}

    def items(self, entry: Entry) -> list[Standing]:
        """One item; several, for a line about the whole batch; or none."""
        return self._items[entry.ref]

    def entries_for(self, standing: Standing) -> list[Entry]:
        """The lines about this item alone or, failing those, about its batch."""
        about = [entry for entry in self.entries if any(s is standing for s in self.items(entry))]
        return [entry for entry in about if len(self.items(entry)) == 1] or about

    def owner(self, ref: str) -> Standing | None:
        """The item that this record is, or is a part of."""
        lineage = self._history.lineage(ref)
        exact = [s for s in self._every if s.item.ref == ref] or [s for s in self._every if ref in s.item.also]
        return next(iter(exact or [s for s in self._every if s.item.ref in lineage]), None)

    def _resolve(self, ref: str, named_outright: set[str]) -> list[Standing]:
        if owner := self.owner(ref):
            is_part = ref not in (owner.item.ref, *owner.item.also)
            # Beside a line for the item itself, a line for a part of it speaks only of that part.
            return [] if is_part and owner.item.ref in named_outright else [owner]
        return [s for s in self._every if ref in self._history.lineage(s.item.ref)]
