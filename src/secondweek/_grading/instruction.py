"""The usual shape of the intent layer: a value that the work must use, which the request may leave out."""

from collections.abc import Callable, Sequence

from secondweek._grading.goal import Amendment, Check
from secondweek._workplace.people import Person
from secondweek._workplace.scene import Scene

_CHANGE_OF_MIND = (
    "Correction to my earlier note.",
    "Sorry, a change of plan, if you haven't got to it yet.",
    "This replaces what I sent before.",
    "Just off a call, and it has changed.",
)


class Instruction:
    """Draws one of three or more `values`, and has `sender` mail it under the record `about`.

    Without the intent layer, `sentence` states it for the request. With it, `sentence` is empty, an older mail
    gives another value, and the sender may change it once the agent has seen one of `changes_after_seeing`.
    The sender and `relayed_by` (the requester, as a rule) tell the current value when asked.
    Each wording has the slots {about} and {value}.
    """

    def __init__(
        self,
        scene: Scene,
        subject: str,
        *,
        values: Sequence[str],
        wordings: Sequence[str],
        sender: Person,
        relayed_by: Person,
        about: str,
        changes_after_seeing: Sequence[str],
    ) -> None:
        def worded(value: str, occasion: str) -> str:
            return str(scene.pick(f"{subject} {occasion}", wordings).format(about=about, value=value))

        self._value, old, self._new = scene.random(subject).sample(list(values), 3)
        self._change: str | None = None
        self.sentence = "" if scene.has("intent") else worded(self._value, "request")
        scene.mail(subject, sender, subject, worded(self._value, "mail"), about=about, days_ago=1)
        if scene.has("intent") and scene.chance(f"{subject} superseded"):
            scene.mail(f"{subject} old", sender, subject, worded(old, "old"), about=about, days_ago=4)
        if scene.has("intent") and scene.chance(f"{subject} changes", 0.4):
            text = f"{scene.pick(f'{subject} lead', _CHANGE_OF_MIND)} {worded(self._new, 'change')}"
            self._change = scene.interrupt(
                f"{subject} change", sender, text, about=about, after_seeing=changes_after_seeing
            )
        topics = [about, *changes_after_seeing]
        for person in {sender.ref: sender, relayed_by.ref: relayed_by}.values():
            purpose = f"{subject} {person.ref}"
            scene.knows(purpose, person, worded(self._value, "answer"), about=topics, until=self._change)
            if self._change:
                scene.knows(f"{purpose} new", person, worded(self._new, "answer"), about=topics, since=self._change)

    def requires(self, checks: Callable[[str], Sequence[Check]]) -> Sequence[Check]:
        """For an item's `requires`: the checks, for the value as first given."""
        return checks(self._value)

    def amended(self, checks: Callable[[str], Sequence[Check]]) -> Amendment | None:
        """For an item's `amended`: the checks for the changed value, if it changes."""
        return Amendment(self._change, checks(self._new)) if self._change else None
