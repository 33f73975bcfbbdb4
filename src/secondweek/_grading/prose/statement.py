"""One verb that the writer vouches for, with the words on either side of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause

WRITER = ["i"]
_DAY = re.compile(r"\d\d?(?:st|nd|rd|th)|(?:mon|tues|wednes|thurs|fri|satur|sun)day")


@dataclass
class Statement:
    """voice: `own` is the writer's act, `active` another's, and `label` has no auxiliary ("INV-1 posted")."""

    verb: str  # a base form, or a state such as "on hold"
    voice: Literal["own", "active", "passive", "label"]
    subject: list[str]
    helpers: list[str]  # auxiliaries and adverbs
    rest: list[str]
    recalled: Sequence[str] = ()  # what "it" may stand for
    tail: list[str] = field(default_factory=list)  # the verbless pieces that follow it
    joined: list[str] = field(default_factory=list)  # the clause that "and" joins to it

    @property
    def topic(self) -> list[str]:
        """The words that name what was acted on."""
        if self.voice in ("own", "active"):
            return self.rest
        rest = [word for word in self.rest[:4] if word not in ("from", "me")] + self.rest[4:]
        return self.subject + rest[rest.index("for") :] if "for" in rest[:2] else self.subject

    @property
    def is_present(self) -> bool:
        return "is" in self.helpers or "are" in self.helpers

    @cached_property
    def looks_back(self) -> bool:
        """Whether it tells of an earlier time, or of someone else."""
        words = [*self.subject, *self.helpers, *self.rest]
        is_dated = any(w in english.MONTHS and w != "may" for w in self.subject) or (
            not {"in", "on"}.isdisjoint(self.rest)
            and any(w in english.MONTHS or _DAY.fullmatch(w) for w in self.rest[:20])
        )
        by_another = "by" in self.rest and self.rest[self.rest.index("by") :][1:2] not in (["phone"], ["email"])
        return is_dated or by_another or "before" in self.rest or not english.LOOKING_BACK.isdisjoint(words)


def has_object(rest: list[str]) -> bool:
    return bool(rest) and rest[0] not in english.PREPOSITIONS and rest[0] not in english.ADVERBS


def received(clause: Clause) -> Statement | None:
    """ "Dana has had a message from me" says "I messaged Dana"."""
    words = clause.words[: clause.asserted][:16]
    if "me" not in words or words[words.index("me") - 1] != "from":
        return None
    at = next((n for n, word in enumerate(words) if word in ("has", "have", "had", "got", "received", "heard")), 0)
    is_word = "heard" in words or not english.WRITINGS.isdisjoint(words[at:])
    verb = "call" if "call" in words[at:] else "message" if is_word else ""
    if at and not verb and (sent := _sent(words[at : words.index("me") - 1])):
        count = [word for word in words[:2] if word == "both" or word in english.NUMBERS]
        return Statement("send", "own", WRITER, [], count + sent if count else ["a", *sent, "to", *words[:at]])
    return Statement(verb, "own", WRITER, [], words[:at]) if at and verb else None


def _sent(words: list[str]) -> list[str]:
    """The thing in "have had a receipt"."""
    at = next((n for n, word in enumerate(words) if word in ("a", "an", "their")), 0)
    return words[at + 1 :] if at and words[at - 1] in ("had", "got", "received") else []


def plainly(statement: Statement) -> Statement:
    """With the writer as the doer wherever that is what is meant, and "went" in one of its two senses."""
    verb, rest, subject = statement.verb, statement.rest, statement.subject
    if statement.voice == "active" and subject == ["we"]:
        statement = replace(statement, voice="own" if not statement.looks_back else "active")
    if verb in ("go", "succeed", "land"):
        if statement.voice == "own":
            return replace(statement, verb="view" if rest[:1] in (["through"], ["over"]) else "")
        if verb == "go" and rest[:1] == ["to"] and subject[-3:] == ["my", "approval", "requests"]:
            return replace(statement, voice="own", verb="submit", rest=["an", "approval", "request", *rest])
        if verb == "go" and rest[:1] == ["to"] and not english.WRITINGS.isdisjoint(subject[-1:]):
            is_mine = subject[0] == "my" or subject[-3:] == ["the", "approval", "request"]
            return replace(
                statement,
                voice="own",
                verb="submit" if is_mine and "approval" in subject else "send" * is_mine,
                rest=subject + rest,
            )
        if verb == "go" and rest[:1] == ["to"]:
            return replace(statement, voice="passive", verb="charge")  # only the particulars can be checked
        is_done = not rest or rest[0] in english.ADVERBS or rest[0] in ("through", "out", "in", "into", "from")
        return replace(statement, voice="label", verb=verb if is_done or verb != "go" else "")
    for at, pair in enumerate(pairwise(rest[:12])):
        if pair == ("by", "me") and statement.voice not in ("active", "own"):
            return replace(
                statement,
                voice="own",
                subject=WRITER,
                rest=subject + ["then"] * has_object(rest) + rest[:at] + rest[at + 2 :],
            )
    return statement
