"""One verb that the writer vouches for, with the words on either side of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from secondweek._grading.prose import english

Voice = Literal["own", "active", "passive", "label"]


@dataclass
class Statement:
    """voice: `own` is the writer's act, `active` another's, and `label` has no auxiliary ("INV-1 posted")."""

    verb: str  # a base form, or a state such as "on hold"
    voice: Voice
    subject: list[str]
    helpers: list[str]  # auxiliaries and adverbs
    rest: list[str]
    recalled: Sequence[str] = ()  # what "it" may stand for

    @property
    def topic(self) -> list[str]:
        """The words that name what was acted on."""
        return self.rest if self.voice in ("own", "active") else self.subject

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset(self.topic)

    @cached_property
    def looks_back(self) -> bool:
        """Whether it tells of an earlier time, or of someone else."""
        words = (*self.subject, *self.helpers, *self.rest)
        return not english.LOOKING_BACK.isdisjoint(words) or ("by" in self.rest and "me" not in self.rest)
