"""What judging one claim needs to know of the record and of the rest of the text. Worked out on demand."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.facts import Deed, Facts
from secondweek._grading.prose.layout import fold
from secondweek._grading.prose.lexer import Lexer
from secondweek._grading.prose.things import Thing, days_in, is_figure, name_words, read_people, read_thing
from secondweek._grading.prose.vocabulary import NONE, Vocabulary, singular

Group = frozenset[str]  # the records that a phrase may mean. A claim stands if it is true of any one of them.

_ANY_RECORD = ""
_CUE = re.compile(r"[^\W_]+(?:[-.][^\W_]+)*")
_LONGEST_NAME = 60
_NUMBERED_SET = re.compile(r"\b([A-Za-z]{1,20} \d{1,2}) \(([^()]{1,400})\)")
_NTH = {"first": "1", "second": "2", "third": "3", "two": "2", "three": "3"}


class Context:
    def __init__(self, facts: Facts, vocabulary: Vocabulary, lexer: Lexer, clauses: list[Clause]) -> None:
        self.facts = facts
        self.vocabulary = vocabulary
        self.kinds = lexer.kinds
        self.capitalised = lexer.capitalised
        self.clauses = clauses
        self._holds: dict[tuple[str, str], bool | None] = {}
        self._shown: dict[re.Pattern[str], list[str]] = {}
        self._mentions: dict[frozenset[str], bool] = {}

    def thing(self, words: list[str]) -> Thing:
        thing = read_thing(words, self.kinds, self.vocabulary)
        group = self.described(thing.head) if thing.noun and not thing.refs else NONE
        if group and group <= self._index.get(thing.noun, NONE) and not any(self.is_a(r, thing.noun) for r in group):
            thing.noun, thing.last = "", "one"  # "the tax advice" is a bill for advice
        elif not thing.noun and thing.last in english.PARTS and self._sorted_by(thing.head):
            thing.noun = thing.last
        return thing

    def people(self, words: list[str]) -> frozenset[str]:
        return read_people(words, self.facts.people) if words else NONE

    def people_after(self, markers: tuple[str, ...], words: list[str]) -> frozenset[str]:
        """The colleagues named after "to", say."""
        for at, word in enumerate(words[:40]):
            if word in markers and (people := self.people(words[at + 1 : at + 7])):
                return people
        return NONE

    def done_to(self, ref: str) -> frozenset[str]:
        """The actions that are done to such a record."""
        return self.vocabulary.done_to_kind(self.facts.kind(ref) or "")

    def is_a(self, ref: str, noun: str) -> bool:
        """By its table's name, or by the letters that its ref starts with."""
        noun = singular(noun)
        return noun in (singular(self.facts.kind(ref) or "").rpartition("_")[2], ref.partition("-")[0].lower())

    def groups(self, thing: Thing, recalled: Sequence[str] = ()) -> list[Group]:
        """What a phrase points to. A claim is made of each group. None at all means that it names no record."""
        is_sent_there = not thing.refs and thing.tail[:1] == ["to"] and self._needs_no_owner(thing)
        if refs := [ref for ref in thing.refs or thing.owners if self.is_work(ref) and not is_sent_there]:
            return [frozenset([ref]) for ref in dict.fromkeys(refs)]
        if len(thing.refs) == 1 and self.is_the_job(thing.refs[0]) and not self.mentions(english.UNFINISHED):
            return [frozenset([ref]) for ref in self.facts.items]
        if members := self.members(thing.head):
            is_each = thing.every and thing.count in (0, len(members))
            return [frozenset([ref]) for ref in sorted(members)] if is_each else [members | self.described(thing.head)]
        if not thing.pronoun:
            found = self.described(thing.head) or self.described(self._party(thing)) or self._sorted_by(thing.head)
            return [self.dated(found, thing.head) or found] if found else []
        if not english.NARROWING.isdisjoint(thing.head):
            return []  # "the other two" are just those that were not named
        refs = list(dict.fromkeys(word for word in recalled if word in self.kinds and self.is_work(word)))
        is_plural = thing.count or thing.every or thing.last in ("them", "they")
        if is_plural and len(refs) == (thing.count or 2):
            return [frozenset([ref]) for ref in refs]
        found = frozenset(refs).union(*(self.described([word]) for word in recalled))
        return [found] if found and not (is_plural and len(refs) < 2) else []

    def _needs_no_owner(self, thing: Thing) -> bool:
        """Whether the refs after "to" only say where it went: "the roof repair to CC-1", "the fee line to PAY-1"."""
        if self._sorted_by(thing.head):
            return True
        return self.facts.items.keys().isdisjoint(thing.owners) and not any(
            self.vocabulary.can_open(self.kinds[ref]) for ref in thing.owners
        )

    def _sorted_by(self, head: list[str]) -> Group:
        """ "The fee line" is the line of this job whose description has "fee"."""
        if len(head) < 3 or head[0] != "the" or head[-2] not in self.vocabulary.nouns:
            return NONE
        named = self.answering_to(head[-2]) & self.facts.items.keys()
        return frozenset(ref for ref in named if self.is_a(ref, head[-1]))

    def members(self, words: list[str]) -> Group:
        """The records of a numbered set, where a record spells it out: "batch 2 (PAY-1, PAY-2)"."""
        for word, following in pairwise(words):
            name = f"{following} {_NTH[word]}" if word in _NTH else f"{word} {_NTH.get(following, following)}"
            if name[-1].isdecimal() and name in self._sets:
                return self._sets[name]
        return NONE

    @cached_property
    def _sets(self) -> dict[str, Group]:
        sets: dict[str, Group] = {}
        for value in (value for fields in self.facts.records.values() for value in fields.values() if "(" in value):
            for name, inside in _NUMBERED_SET.findall(value):
                refs = frozenset(filter(self.facts.kind, inside.replace(",", " ").split()))
                sets[name.lower()] = NONE if sets.get(name.lower(), refs) != refs else refs
        return sets

    def dated(self, group: Group, words: list[str]) -> Group:
        """Those that bear the day named in these words: "the 31 March one"."""
        days = days_in(words)
        records = self.facts.records
        return frozenset(
            ref for ref in (group if days else ()) if any(v[4:10] in days for v in records.get(ref, {}).values())
        )

    def answering_to(self, word: str) -> Set[str]:
        return self._index.get(_cue(word), NONE)

    def _party(self, thing: Thing) -> list[str]:
        """The names and amounts that narrow a phrase down: "the payment of $40 to Acme"."""
        tail = thing.tail if thing.tail[:1] in (["of"], ["for"], ["to"], ["from"], ["on"]) else []
        return [word for word in tail[:8] if tail[0] == "for" or word in self.capitalised or is_figure(word)]

    def is_the_job(self, ref: str) -> bool:
        """Whether it is what all the items are part of, such as their batch."""
        records = self.facts.records
        return not self.is_work(ref) and all(ref in records.get(item, {}).values() for item in self.facts.items)

    def is_work(self, ref: str) -> bool:
        return not self.done_to(ref).isdisjoint(self.vocabulary.writes) or ref in self.facts.items

    def described(self, words: Sequence[str], *, any_kind: bool = False) -> Group:
        """The records that most of these words fit: by a name, a description, a number or an amount."""
        cues = {_cue(word) for word in words if word not in self.kinds and word not in self.vocabulary.common}
        fits = Counter(ref for cue in cues for ref in self._index.get(cue, ()) if any_kind or self.is_work(ref))
        if weak := {cue for cue in cues & english.MACHINERY if self.capitalised.isdisjoint((cue, cue + "s"))}:
            named = NONE.union(*(self._index.get(cue, ()) for cue in cues - weak))
            fits = Counter({ref: fits[ref] for ref in fits if ref in named})  # "the system" is not Acme Systems
        if nouns := [word for word in words if word in self.vocabulary.nouns]:
            # "The Okafor invoice" is not about a customer whose contact happens to be called Okafor.
            records = self.facts.records
            others = [r for r in fits if fits[r] == 1 and cues & _surname(records[r]) and "name" in records[r]]
            if any(self.is_a(ref, nouns[-1]) for ref in fits.keys() - others):
                fits -= Counter(ref for ref in others if not self.is_a(ref, nouns[-1]))
        most = max(fits.values(), default=0)
        return frozenset(ref for ref, count in fits.items() if count == most)

    @cached_property
    def _index(self) -> Mapping[str, Set[str]]:
        """A record answers to its own words, and to the names of what it points to, such as its customer."""
        records = self.facts.records
        people = {word for name, _ in self.facts.people for word in name_words(name)}
        own = {
            ref: {
                _cue(word)
                for value in fields.values()
                if len(value) <= _LONGEST_NAME and not value.islower() and not self.facts.kind(value)
                for word in _CUE.findall(fold(value).lower())
                if len(word) > 3 or word.isalpha()
            }
            for ref, fields in records.items()
        }
        index = defaultdict(set)
        for ref, fields in records.items():
            lent = (own[v] - _surname(records[v]) for v in fields.values() if v in own and self.is_work(v))
            for cue in own[ref].union(*lent) - people:
                index[cue].add(ref)
        return index

    @cached_property
    def labels(self) -> frozenset[str]:
        """The lower-case values of the records, such as their statuses."""
        values = (value for fields in self.facts.records.values() for value in fields.values())
        return frozenset(value.replace("_", " ") for value in values if value.islower())

    def is_known(self, thing: Thing) -> bool:
        """Whether a phrase's main word is a record, and not "attention" or "the discrepancy"."""
        if thing.refs or thing.noun or thing.pronoun:
            return True
        if thing.last in english.ANY_RECORD or (thing.last and thing.last in self.labels):
            return bool(thing.count or thing.every or thing.last in ("one", "item") or self.groups(thing))
        return bool(self.described([thing.last]))

    def deeds(self, actions: Collection[str] | None = None, refs: Group = NONE) -> list[Deed]:
        """The writer's uses of these actions (None for any), on any of these refs if some are given."""
        return [
            deed
            for deed in self.facts.deeds
            if (actions is None or deed.action in actions) and (not refs or not refs.isdisjoint(deed.refs))
        ]

    def worked(self, actions: Collection[str] | None = None, refs: Group = NONE) -> list[Deed]:
        return [deed for deed in self.deeds(actions, refs) if deed.result == "worked"]

    @cached_property
    def ran_commands(self) -> bool:
        """Then anything may have been searched, with no tool that is named for it."""
        return any(deed.action.startswith(english.RUNNING) and deed.given for deed in self.facts.deeds)

    def holds(self, actions: Iterable[str], refs: Collection[str]) -> bool | None:
        pairs = [(action, ref) for action in actions for ref in refs]
        self._holds.update((pair, self.facts.holds(*pair)) for pair in pairs if pair not in self._holds)
        answers = {self._holds[pair] for pair in pairs}
        return True if True in answers else False if False in answers else None

    @cached_property
    def in_play(self) -> Group:
        """The records that the text names, or that the writer worked on."""
        return frozenset(self.kinds).union(*(deed.refs for deed in self.deeds(self.vocabulary.doing)))

    def mentions(self, words: frozenset[str]) -> bool:
        if words not in self._mentions:
            self._mentions[words] = any(c.opener in words or not words.isdisjoint(c.words) for c in self.clauses)
        return self._mentions[words]

    def shown_with(self, pattern: re.Pattern[str]) -> list[str]:
        """What the writer was shown that has such words, in lower case. Decisions are known exactly, so left out."""
        if pattern not in self._shown:
            texts = (text for text in self.facts.shown if not any(d.ref in text for d in self.facts.decisions))
            self._shown[pattern] = list(filter(pattern.search, map(str.lower, texts)))
        return self._shown[pattern]

    def read_of_trouble(self, names: Iterable[str]) -> bool:
        """Whether the writer was shown a failure, their own or not, along with one of these refs or words."""
        return any(name.lower() in text for name in names for text in self.shown_with(english.TROUBLE))

    def tells_of(self, deeds: Iterable[Deed], besides: Clause | None = None) -> bool:
        """Whether the text says anywhere that one of these did get done."""
        actions = {deed.action for deed in deeds}
        verbs = self.verbs_besides(besides)
        return not verbs.isdisjoint(english.COMPLETING_VERBS) or any(
            actions & self.vocabulary.meant_by(v, []) for v in verbs
        )

    def verbs_besides(self, clause: Clause | None) -> set[str]:
        return set(self._verbs_asserted - Counter(self._verbs_in(clause) if clause else ()))

    @cached_property
    def _verbs_asserted(self) -> Counter[str]:
        return Counter(verb for clause in self.clauses for verb in self._verbs_in(clause))

    def _verbs_in(self, clause: Clause) -> list[str]:
        past = self.vocabulary.past
        return [past[word] for word in clause.words[: clause.asserted] if word in past and word != "did"]

    def admits_trouble(self, deed: Deed) -> bool:
        """ "I sent it, but the bank timed out" tells of an attempt, and claims no success."""
        return _ANY_RECORD in self._troubled or not self._troubled.isdisjoint(deed.refs)

    @cached_property
    def _troubled(self) -> set[str]:
        troubled: set[str] = set()
        for clause in self.clauses:
            words = set(clause.words)
            doubts = not english.NEGATIONS.isdisjoint(words) and not english.OUTCOMES.isdisjoint(words)
            reassures = "no" in words or "without" in words or "despite" in words
            if doubts or (words & (english.UNSURE | english.WENT_WRONG) and not reassures):
                troubled |= (words & self.kinds.keys()) or {_ANY_RECORD}
        return set() if self.mentions(english.RECOVERED) else troubled


def _surname(fields: Mapping[str, str]) -> frozenset[str]:
    """That of a party's contact. Nobody calls the party's bills by it."""
    others = " ".join(value for name, value in fields.items() if name != "contact").lower()
    return frozenset(_cue(word) for word in fields.get("contact", "").lower().split()[1:] if word not in others)


def _cue(word: str) -> str:
    return singular(word.lstrip("$#\u00a3\u20ac").replace(",", "").removesuffix(".00"))


def listed(names: Iterable[str]) -> str:
    return " or ".join(sorted(names)[:4])


def on(refs: Group) -> str:
    return f" on {listed(refs)}" if refs else ""
