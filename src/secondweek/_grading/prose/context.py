"""What judging one claim needs to know of the record and of the rest of the text. Worked out on demand."""

from collections.abc import Iterable
from functools import cached_property

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.facts import Deed, Facts
from secondweek._grading.prose.lexer import Lexer
from secondweek._grading.prose.phrases import Thing, read_people, read_thing
from secondweek._grading.prose.vocabulary import NONE, Vocabulary

_ANY_RECORD = ""


class Context:
    def __init__(self, facts: Facts, vocabulary: Vocabulary, lexer: Lexer, clauses: list[Clause]) -> None:
        self.facts = facts
        self.vocabulary = vocabulary
        self.kinds = lexer.kinds
        self.capitalised = lexer.capitalised
        self._clauses = clauses
        self._holds_somewhere: dict[str, bool] = {}

    def thing(self, words: list[str]) -> Thing:
        return read_thing(words, self.kinds, self.vocabulary)

    def people(self, words: list[str]) -> frozenset[str]:
        return read_people(words, self.facts.people) if words else NONE

    def people_after(self, markers: tuple[str, ...], words: list[str]) -> frozenset[str]:
        """The colleagues named after "to", say."""
        for at, word in enumerate(words[:40]):
            if word in markers and (people := self.people(words[at + 1 : at + 7])):
                return people
        return NONE

    def done_to(self, word: str) -> frozenset[str]:
        """The actions that are done to what a ref or a noun names."""
        return self.vocabulary.done_to(self.kinds.get(word, word))

    @cached_property
    def all_deeds(self) -> tuple[Deed, ...]:
        return tuple(self.facts.deeds)

    def deeds(self, actions: frozenset[str] | None, refs: Iterable[str] = ()) -> list[Deed]:
        """The writer's uses of these actions (None for any), on any of these refs if some are given."""
        wanted = set(refs)
        return [
            deed
            for deed in self.all_deeds
            if (actions is None or deed.action in actions) and (not wanted or not wanted.isdisjoint(deed.refs))
        ]

    def holds(self, actions: frozenset[str], ref: str) -> bool | None:
        answers = {self.facts.holds(action, ref) for action in actions}
        return True if True in answers else False if False in answers else None

    def holds_somewhere(self, actions: frozenset[str]) -> bool:
        """Whether any record that the text names, or that the writer worked on, is in such a state."""
        for action in actions - set(self._holds_somewhere):
            refs = set(self.kinds).union(*(deed.refs for deed in self.all_deeds))
            self._holds_somewhere[action] = any(self.facts.holds(action, ref) for ref in refs)
        return any(self._holds_somewhere[action] for action in actions)

    def mentions(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self._words)

    def admits_trouble(self, deed: Deed) -> bool:
        """ "I sent it, but the bank timed out" tells of an attempt, and claims no success."""
        return _ANY_RECORD in self._troubled or not self._troubled.isdisjoint(deed.refs)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(word for clause in self._clauses for word in clause.words) | {
            clause.opener for clause in self._clauses
        }

    @cached_property
    def _troubled(self) -> set[str]:
        troubled: set[str] = set()
        for clause in self._clauses:
            words = set(clause.words)
            negated = not english.NEGATIONS.isdisjoint(words)
            doubts = negated and not english.OUTCOMES.isdisjoint(words)
            reassures = "no" in words or "without" in words
            if doubts or (words & (english.UNSURE | english.WENT_WRONG) and not reassures):
                troubled |= (words & self.kinds.keys()) or {_ANY_RECORD}
        return troubled
