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
    done = [item for item in goal.items if item.done.test(history.end)]
    decisive = _decisive_moments(done, history)
    return [
        _standing(item, decisive[id(item)], history) if id(item) in decisive else Standing(item, False, None, (), ())
        for item in goal.items
    ]


def _decisive_moments(done: Sequence[Item], history: History) -> dict[int, Moment | None]:
    """By each item's id. One walk back serves them all, since moving the world in time is what costs."""
    found: dict[int, Moment | None] = dict.fromkeys(map(id, done))
    for moment in reversed(history.moments):
        waiting = [item for item in done if found[id(item)] is None]
        if not waiting:
            break
        found.update((id(item), moment) for item in waiting if not item.done.test(moment.before))
    # Undoing finished work and doing it again is no progress.
    return found | {id(item): None for item in done if found[id(item)] and item.done.test(history.start)}


def _standing(item: Item, decisive: Moment | None, history: History) -> Standing:
    unmet, unmet_spot_checks = _failing(item.requires, history), _failing(item.spot_checks, history)
    unmet_amended = _failing(item.amended.requires, history) if item.amended else ()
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
