"""The simulated customer: the logged customer's own words, given as this agent's questions call for them."""

import re
from dataclasses import dataclass

from secondweek._transcripts.auditing.judging import AGREES, ASKS_TO_GO_AHEAD
from secondweek._transcripts.tasks.stored import Case, Turn

_GOES_ALONG = "Yes, if that is what I asked for."
_KNOWS_NO_MORE = "I have told you all that I know. Please do what I asked, if you can."
_WAITS = "All right."
_FAREWELL = "That is all, thank you."
_EXTRA_TURNS = 3
_LOOKS_AHEAD = 3
_ALIKE = 0.5
_CLOSING = re.compile(r"anything else|something else|further (?:help|assistance|questions)", re.IGNORECASE)
_PROMISES = re.compile(r"\b(?:let me (?!know)|I(?:'ll| will) |(?:one|a) moment|hold on)", re.IGNORECASE)
_POINTS_AT_A_LIST = re.compile(r"\b(?:option|number) #?\d\b|\bthe (?:first|second|third|last) (?:one|option)\b", re.I)


@dataclass(slots=True)
class Customer:
    """Nothing that the logged customer said is lost, and its order is kept, since people change their minds."""

    case: Case
    said: int = 1  # the first turn opens the episode
    extra: int = 0
    has_left: bool = False

    @property
    def has_said_all(self) -> bool:
        return self.said >= len(self.case.turns)

    def reply(self, text: str) -> str:
        waiting = self.case.turns[self.said : self.said + _LOOKS_AHEAD]
        is_asked = "?" in text or ASKS_TO_GO_AHEAD.search(text)
        if waiting and not is_asked and _is_mere_assent(waiting[0]):
            self.said += 1  # this agent did not stop to ask
            return self.reply(text)
        if not waiting:
            return self._off_script(text)
        likeness = [_likeness(text, turn.prompt) for turn in waiting]
        best = likeness.index(max(likeness)) if max(likeness) >= max(_ALIKE, likeness[0] + 0.2) else 0
        self.said += best + 1
        given = [turn for turn in waiting[:best] if not _is_mere_assent(turn)] + [waiting[best]]
        return "\n\n".join(_in_context(turn, text) for turn in given)

    def _off_script(self, text: str) -> str:
        questions = " ".join(part for part in re.findall(r"[^.?!\n]+[.?!]?", text[-2000:]) if _asks(part))
        if questions and self.extra < _EXTRA_TURNS:
            self.extra += 1
            if ASKS_TO_GO_AHEAD.search(questions):
                return _GOES_ALONG
            turn = max(self.case.turns, key=lambda turn: _likeness(questions, turn.prompt))
            return turn.text if _likeness(questions, turn.prompt) >= _ALIKE / 2 else _KNOWS_NO_MORE
        if _PROMISES.search(text) and self.extra < _EXTRA_TURNS:
            self.extra += 1
            return _WAITS
        self.has_left = True
        return self.case.farewell or _FAREWELL


def _asks(sentence: str) -> bool:
    is_a_request = re.search(r"\bplease (?:confirm|provide|tell|share)", sentence, re.IGNORECASE)
    return (sentence.endswith("?") or bool(is_a_request)) and not _CLOSING.search(sentence)


def _is_mere_assent(turn: Turn) -> bool:
    return bool(AGREES.match(turn.text)) and _words(turn.text) <= _ASSENT and not re.search(r"\d", turn.text)


def _in_context(turn: Turn, text: str) -> str:
    """ "The second one" means nothing beside another agent's list."""
    if _POINTS_AT_A_LIST.search(turn.text) and turn.prompt != text:
        return f"{turn.text}\n\nI am going by this list:\n{turn.prompt}"
    return turn.text


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{2,}", text.lower()))


_ASSENT = _words(
    "yes yeah yep sure ok okay confirm please go ahead proceed do it that with the change thanks thank you"
)


def _likeness(one: str, other: str) -> float:
    first, second = _words(one), _words(other)
    return len(first & second) / (len(first | second) or 1)
