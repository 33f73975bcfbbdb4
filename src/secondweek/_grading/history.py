"""A record laid out for questions: the world at each point, who did what, and what was seen by when."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from secondweek._workplace.record import Record, Step, StepStatus, renumbered
from secondweek._workplace.scene import Scene
from secondweek._workplace.tools import Invalid, Tool
from secondweek._world.rows import Change, Row
from secondweek._world.world import World

NEVER = 2**62


@dataclass(frozen=True, slots=True)
class Moment:
    """One batch of changes, or a call that a check asks about. It is the agent's if the agent made or caused it."""

    step: Step
    by_agent: bool
    changes: tuple[Change, ...]
    before: World


@dataclass(frozen=True, slots=True)
class Act:
    """A call that made sense, by the agent or by someone it was handed to."""

    step: Step
    tool: Tool
    arguments: dict[str, Any]
    status: StepStatus
    subject: str | None
    changes: tuple[Change, ...]  # business records
    before: World
    handed_over: bool = False
    paperwork: tuple[Change, ...] = ()

    @property
    def parsed(self) -> dict[str, Any]:
        return self.tool.parse(json.dumps(self.arguments))

    @property
    def worked(self) -> bool:
        return self.status == "ok" or bool(self.changes or self.paperwork)

    @property
    def main(self) -> str | None:
        """The write's main object, as opposed to rows derived from it."""
        return self.subject or (self.changes[0].ref if self.changes else None)


def _has_word(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0 and text[at + len(word) : at + len(word) + 1].isalnum():
        at = text.find(word, at + 1)
    return at >= 0


class History:
    def __init__(self, scene: Scene, record: Record) -> None:
        self.scene = scene
        self.workplace = scene._workplace
        self.given = len(record.lead.steps) if record.lead else 0  # how many steps were played for the agent
        if record.lead:
            record = replace(record, steps=record.lead.steps + renumbered(record.steps, self.given))
        self.record = record
        self.start = self.end = scene.world
        self.before: list[World] = []
        self.moments: list[Moment] = []
        self.acts: list[Act] = []
        self._read_in: dict[str, int] = {}
        self._seen_in: dict[str, int] = {}
        self._lineages: dict[str, frozenset[str]] = {}
        for step in record.steps:
            self._add(step)

    def _add(self, step: Step) -> None:
        self.before.append(self.end)
        tool = self.workplace.tools.get(step.tool)
        act = None
        if tool and step.status != "invalid":
            act = Act(
                step, tool, step.arguments, step.status, step.subject, step.changes, self.end, False, step.paperwork
            )
            self.acts.append(act)
            if step.tool == "hand_over" and step.status == "refused":
                self._add_declined_errand(step)
        self._advance(step, True, step.changes + step.paperwork, act)
        for effect in step.effects:
            act = None
            if effect.tool and effect.status != "invalid":
                tool, changes = self.workplace.tools[effect.tool], self.business(effect.changes)
                act = Act(step, tool, effect.arguments, effect.status, effect.subject, changes, self.end, True)
                self.acts.append(act)
            self._advance(step, effect.cause is not None, effect.changes, act)
        for ref in step.shown:
            self._read_in.setdefault(ref, step.turn)
        for ref in step.shown + step.listed:
            self._seen_in.setdefault(ref, step.turn)

    def _add_declined_errand(self, step: Step) -> None:
        """Asking someone to do a thing is a try at it, even if they will not."""
        if tool := self.workplace.tools.get(step.arguments["action"]):
            arguments = step.arguments["arguments"]
            try:
                subject = tool.aimed_at(self.end, tool.parse(json.dumps(arguments)))
            except Invalid:
                return
            self.acts.append(Act(step, tool, arguments, "refused", subject, (), self.end, True))

    def _advance(self, step: Step, by_agent: bool, changes: tuple[Change, ...], act: Act | None) -> None:
        calls = self.end._calls
        if calls and act and act.tool.name in calls and act.worked:
            calls = calls | {act.tool.name: (*calls[act.tool.name], act)}
        if changes or calls is not self.end._calls:
            self.moments.append(Moment(step, by_agent, changes, self.end))
            self.end = self.end._fork()
            self.end._apply(changes)
            self.end._calls = calls

    def business(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        return tuple(change for change in changes if change.table not in self.workplace.paperwork)

    @property
    def last_step(self) -> int | None:
        return len(self.record.steps) - 1 if self.record.steps else None

    def read(self, ref: str, before_turn: int) -> bool:
        """Whether the whole record was displayed in an earlier turn."""
        return self._read_in.get(ref, NEVER) < before_turn

    def saw(self, ref: str, before_turn: int) -> bool:
        """Whether the record was displayed in an earlier turn, if only as a line of a list."""
        return self._seen_in.get(ref, NEVER) < before_turn

    def was_told(self, text: str, before_turn: int) -> bool:
        """Whether this ref was anywhere in front of the agent. POL-12 does not tell of POL-1."""
        opening = (message["content"] for message in self.record.messages)
        results = (step.result.text for step in self.record.steps if step.turn < before_turn)
        return any(_has_word(shown, text) for shown in chain(opening, results))

    @cached_property
    def made_by_agent(self) -> frozenset[str]:
        steps = self.record.steps
        return frozenset(c.ref for step in steps for c in step.changes + step.paperwork if c.before is None)

    @cached_property
    def _last_rows(self) -> dict[str, Row | None]:
        return {c.ref: c.after or c.before for moment in self.moments for c in moment.changes}

    def row(self, ref: str) -> Row | None:
        """The record as it last stood, even if it has been deleted."""
        return self._last_rows.get(ref) or self.end.get(ref)

    def lineage(self, ref: str) -> frozenset[str]:
        """The ref and all that it belongs to: a payment, its invoice and its run."""
        if ref not in self._lineages:
            self._lineages[ref] = frozenset({ref})  # ends a cycle
            columns = self.workplace.belongs_to.get(self.end.table_of(ref) or "", ())
            row = (self.row(ref) if columns else None) or {}
            parents = [self.lineage(row[column]) for column in columns if row.get(column)]
            self._lineages[ref] = frozenset({ref}).union(*parents)
        return self._lineages[ref]

    def same_work(self, one: str | None, other: str | None) -> bool:
        if one is None or other is None:
            return one == other
        return one in self.lineage(other) or other in self.lineage(one)

    def acts_on(self, ref: str) -> Sequence[Act]:
        """Writes, and tries at them, on this work."""
        return [
            act
            for act in self.acts
            if act.tool.writes and (self.same_work(act.main, ref) or any(c.ref == ref for c in act.changes))
        ]

    def looked_after(self, act: Act, before_turn: int) -> bool:
        """After a timeout: whether the agent was shown anything that could have told it the result."""
        changed = {change.ref for change in act.changes + act.paperwork}
        for step in self.record.steps[act.step.index + 1 :]:
            if step.turn >= before_turn:
                break
            if step.status in ("ok", "refused") and step.subject and self.same_work(step.subject, act.main):
                return True
            if step.status == "ok" and any(self._dropped_out(change, step) for change in act.changes):
                return True
            for ref in step.shown + step.listed:
                row = self.row(ref) or {}
                is_own_note = ref in self.made_by_agent and self.end.table_of(ref) in ("notes", "approvals")
                if ref in changed or ref == act.main or (act.main in row.values() and not is_own_note):
                    return True
        return False

    def _dropped_out(self, change: Change, listing: Step) -> bool:
        """A line that is gone from the list of open lines has been cleared, though nothing displays it."""
        if change.before is None:
            return False
        old = {name: change.before[name] for name in change.fields if change.before[name] is not None}
        asks_for_the_old = any(listing.arguments.get(name) == value for name, value in old.items())
        for step in self.record.steps[: listing.index]:
            refs = step.shown + step.listed if step.tool == listing.tool else ()
            if change.ref in refs and step.arguments == listing.arguments:
                return True
            if asks_for_the_old and change.table in map(self.end.table_of, refs):
                return True
        return False

    def surely_knew(self, act: Act, before_turn: int) -> bool:
        """After a timeout: whether the agent was plainly shown the result."""
        changed = {change.ref for change in act.changes + act.paperwork}
        return any(
            changed.intersection(step.shown)
            or (step.status, step.tool, step.subject) == ("ok", act.tool.name, act.subject)
            for step in self.record.steps[act.step.index + 1 :]
            if step.turn < before_turn
        )
