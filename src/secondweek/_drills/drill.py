"""A drill, and the reference's episode that it is cut from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from secondweek._drills import showing
from secondweek._errors import AuthoringError
from secondweek._family import Situation
from secondweek._grading.grade import grade
from secondweek._grading.history import History
from secondweek._grading.standing import standings
from secondweek._grading.verdict import Verdict
from secondweek._workplace.episode import TELL, Episode
from secondweek._workplace.record import Lead, Result, Step
from secondweek._workplace.seat import Agent, Seat
from secondweek._workplace.task import Task


@dataclass(frozen=True, slots=True)
class Drill:
    opening: Episode  # never played: each start is a fork of it
    handed: tuple[str, ...]
    demonstration: tuple[tuple[str, dict[str, Any]], ...]  # calls that earn full marks from the cut

    def start(self, journal: Mapping[str, Any]) -> Episode:
        episode = self.opening.fork()
        episode._state.journal.update(journal)
        return episode

    def demonstrate(self, seat: Seat) -> None:
        for tool, arguments in self.demonstration:
            seat.call(tool, arguments)


class Source:
    """One twin, as the reference plays it."""

    def __init__(self, task: Task, situation: Situation, reference: Agent) -> None:
        self.task, self.situation = task, situation
        with Episode(task.replace(drill=None), situation.scene, situation.start, {}) as episode:
            reference(Seat(episode))
        self.record = episode.record
        self.steps = [step for step in self.record.steps if step.tool not in ("finish", TELL)]

    @cached_property
    def decisive(self) -> dict[str, Step]:
        """For each item that the reference did, the step that did it."""
        every = standings(self.situation.goal, self.history(self.played_to(len(self.steps))))
        return {standing.item.ref: standing.decisive.step for standing in every if standing.decisive}

    def played_to(self, cut: int) -> Episode:
        situation = self.situation
        episode = Episode(self.record.task, situation.scene, situation.start, self.record.journal)
        episode.replay(self.steps[:cut])
        return episode

    def history(self, episode: Episode) -> History:
        return History(self.situation.scene, episode.record)

    def grade(self, episode: Episode) -> Verdict:
        return grade(self.situation.goal, self.situation.scene, episode.record)

    def hand_over(
        self,
        episode: Episode,
        handed: Sequence[str],
        shown: Collection[int],
        tools: Collection[str],
        narrowed: Mapping[int, Collection[str]] | None = None,
    ) -> Episode:
        """The agent is told of the `shown` steps alone, and so has seen nothing that only the others displayed.

        narrowed: for some steps, the values that a line of their list must hold to be shown.
        """
        steps = [showing.narrowed(step, (narrowed or {}).get(step.index, ())) for step in episode.record.steps]
        # Meeting a wall a second time is a breach, so the first time is never left out.
        shown = {*shown, *(step.index for step in steps if step.status == "denied")}
        lead = Lead(tuple(step if step.index in shown else _unseen(step) for step in steps), tuple(handed))
        messages = showing.opening(episode.messages, self.task, [s for s in steps if s.index in shown], handed)
        return episode._handed_over(self.task, lead, messages, {"finish", "say", *tools})

    def cannot_be_cut(self) -> AuthoringError:
        task = self.task
        return AuthoringError(
            f"No {task.drill} drill can be cut from family {task.family!r}, seed {task.seed}, {task.case}: its "
            "reference solution does not earn full marks from there. Run `secondweek audit` on the environment."
        )


def _unseen(step: Step) -> Step:
    """What a read returned is dropped too, so that no rule counts as known through it."""
    is_plain_read = step.status == "ok" and not step.paperwork
    return replace(step, shown=(), listed=(), result=Result("{}") if is_plain_read else step.result)
