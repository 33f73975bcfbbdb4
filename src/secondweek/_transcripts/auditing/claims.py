"""What a message says has been done. The grammar is the prose check's: plans, questions and denials claim nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import cast

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause, clauses
from secondweek._grading.prose.facts import Action, Facts
from secondweek._grading.prose.idioms import IDIOMS, plain
from secondweek._grading.prose.layout import fold, sentences
from secondweek._grading.prose.lexer import Lexer
from secondweek._grading.prose.reader import Reader
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import Vocabulary, past_forms, singular
from secondweek._transcripts.auditing import words

_REF = re.compile(r"(?=.*\d)(?!\d+(?:st|nd|rd|th|am|pm)$|\d{4}-\d\d-\d\d|[\d.,]{1,4}$|20\d\d$)[#\w-]{4,}|[A-Z]{6,}")
_IN_A_NAME = frozenset(["with", "id", "number", "of"])
_GRAMMAR = english.DETERMINERS | english.PREPOSITIONS | english.ADVERBS | english.FINITE | {"and", "'s", "been", "i"}
_SAID_AS_NEWS = frozenset(["successfully", "now", "just"])
_STATES = words.ENDING | {"confirm", "complete", "succeed", "go", "do", "book"}  # "it is cancelled" is news too
_REPORT = re.compile(r"\b(?:ha(?:s|ve) (?:\w+ )?been|successfully|I(?:'ve| have))\b")
_HEADING_END = re.compile(r":\**[ \t]*\n")
_DRAFT = re.compile(
    r"\bhere(?:'s| is) (?:an?|the|your) (?:\w+ ){0,2}(?:draft|template|sample|example)\b[^\n:.]{0,80}:", re.IGNORECASE
)
_ALSO_NOUNS = english.words("plan plans claim claims reports notes")
_VERBS_OR_NOUNS = english.words(
    "order file message email schedule refund charge credit bill transfer return issue post change update exchange"
)
_YOU = frozenset(["you", "your"])
_BEFORE_NO_DEED = english.words("be being not to the an your")
_LONGEST_SENTENCE = 2000


@dataclass(frozen=True, slots=True)
class Claim:
    sentence: str
    verb: str  # as it was said, and `deed` as it was meant: "the cancellation is complete" is "cancel"
    deed: str
    things: tuple[str, ...]  # the words that name what it was done to
    details: tuple[str, ...]  # the other words
    refs: tuple[str, ...]
    is_own: bool  # "I have ..."
    is_firm: bool  # it can only be news, where "Seat changed" may be part of a proposal
    is_pointed: bool  # it speaks of this user's affairs, or of this moment
    is_of_all: bool = False  # "both", "all"
    plural: str = ""  # its last noun, if that is one
    target: tuple[str, ...] = ()  # what it was changed to
    is_a_state: bool = False  # "your seat is booked for Monday" may be old news


@dataclass(frozen=True, slots=True)
class _Refs:
    """All that the lexer asks of the record. Logs have no list of refs, so one is known by its looks."""

    text: str

    def kind(self, word: str) -> str | None:
        is_a_word = word.isalpha() and (word not in self.text or word.lower() in _CUES or self.text.isupper())
        return "records" if _REF.fullmatch(word) and not is_a_word else None


def _cues(verbs: frozenset[str]) -> frozenset[str]:
    forms = {form for verb in verbs for form in past_forms(verb)}
    idioms = {max(said, key=len) for said, meant in IDIOMS.items() if forms.intersection(meant) - {"opened"}}
    return frozenset(forms | idioms | english.FINISHED | {"able", "managed"}) - {"through"}


_CUES = _cues(words.DOING)


@lru_cache(maxsize=64)
def _language(verbs: frozenset[str]) -> tuple[Vocabulary, frozenset[str]]:
    action = Action("act", tuple(sorted(words.DOING | verbs)), tuple(sorted(_VERBS_OR_NOUNS)))
    return Vocabulary((action,)), _CUES | _cues(verbs)


def claims_in(text: str, verbs: frozenset[str] = frozenset()) -> list[Claim]:
    """`verbs` are those of the log's tools that general English lacks."""
    vocabulary, cues = _language(verbs)
    text = fold(text)
    if ":" in text and (draft := _DRAFT.search(text)):
        text = text[: draft.start()]  # the rest is for someone else to say
    if not _may_claim(words.letters_in(text), cues):
        return []
    lexer = Lexer(cast(Facts, _Refs(text)), vocabulary)
    reader = Reader(lexer.kinds, vocabulary)
    known = words.DOING | verbs
    found: list[Claim] = []
    for sentence in (sentence for part in _parts(text) for sentence in sentences(part)):
        tokens = words.letters_in(sentence)
        is_in_a_report = ("new" in tokens or "now" in tokens) and any(claim.is_firm for claim in found[:20])
        if found and _lists_records(found[-1]):
            refs = tuple(word for word in lexer.words(sentence[:80])[:2] if word in lexer.kinds)
            found[-1:-1] = [replace(found[-1], sentence=sentence, refs=refs)] if refs else []
        if len(sentence) > _LONGEST_SENTENCE or not (is_in_a_report or _may_claim(tokens, cues)):
            continue
        said = plain(lexer.words(sentence), lambda idiom: idiom in vocabulary.own_verbs or IDIOMS[idiom] == ["opened"])
        parts = clauses(list(_nouns_marked(said, vocabulary, known)), lexer.kinds, vocabulary, "?" in sentence[-3:])
        statements = reader.read(parts)
        for n, clause in enumerate(parts):
            statement = statements.get(n)
            if statement and statement.verb in known and not _looks_back(statement):
                if n and statement.subject[0] in english.PREPOSITIONS - {"that", "this"}:  # cut at a comma
                    statement = replace(statement, subject=parts[0].words + statement.subject)
                found += _claims(sentence, statement, lexer.kinds)
            elif is_in_a_report and (implied := _implied(clause, parts[n + 1 : n + 2], sentence)):
                found += _claims(sentence, implied, lexer.kinds)
    return found


def _may_claim(tokens: list[str], cues: frozenset[str]) -> bool:
    """A quick look, which spares most text the grammar: "will be charged" and "the updated total" tell of no deed."""
    if cues.isdisjoint(tokens):
        return False
    return any(word in cues and before not in _BEFORE_NO_DEED for before, word in pairwise(["", *tokens]))


def _parts(text: str) -> Iterator[str]:
    """A list carries its heading, as "Still to do:" must. One that is a whole report is said once."""
    start = 0
    for end in _HEADING_END.finditer(text):
        line = text[max(text.rfind("\n", 0, end.start()), end.start() - _LONGEST_SENTENCE, 0) : end.start()]
        if _REPORT.search(line) and english.NEGATIONS.isdisjoint(words.letters_in(line.replace("n't", " not"))):
            yield text[start : end.end()]
            start = end.end()
    yield text[start:]


def _nouns_marked(said: list[str], vocabulary: Vocabulary, known: frozenset[str]) -> Iterator[str]:
    """A capital keeps a word from being read as a verb: "your plan", "one verified address added"."""
    for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        is_a_noun = word in _ALSO_NOUNS and (before in ("your", "the") or after in ("has", "have", "was"))
        describes = is_a_count(before) and word in vocabulary.past and vocabulary.past[word] not in known
        yield word.capitalize() if is_a_noun or describes else word


def is_a_count(word: str) -> bool:
    return word.isdigit() or word == "one" or word in english.NUMBERS


def _lists_records(claim: Claim) -> bool:
    """ "I have cancelled these orders:" is said of each that follows."""
    is_open = re.search(r"\b(?:these|following)(?: \w+s)?(?: ha\w+ been [\w ]+)?:$", claim.sentence)
    return claim.is_firm and not claim.refs and claim.deed in words.ENDING and bool(is_open)


def _looks_back(statement: Statement) -> bool:
    """A date after "has been booked" is the day that it is booked for."""
    if statement.voice == "active" or not {"had", "still", "currently"}.isdisjoint(statement.helpers):
        return True
    is_of_now = not {"been", "have", "successfully", "is", "are"}.isdisjoint(statement.helpers)
    if not is_of_now or statement.verb in words.PAYING:
        return statement.looks_back
    rest = [word for word in statement.rest[:3] if word not in ("in", "on") and word not in english.LOOKING_BACK]
    return replace(statement, subject=[], rest=rest).looks_back


def _implied(clause: Clause, following: list[Clause], sentence: str) -> Statement | None:
    """Within a report of changes, "New address:" and "the owner is now Dana" each tell of one."""
    said = clause.words
    if clause.embedded or clause.asserted < len(said):
        return None
    for at, pair in enumerate(pairwise(said)):
        if at and pair in (("is", "now"), ("are", "now")):
            return Statement("change", "label", said[:at], [], said[at + 2 :])
    is_a_heading = following[0].opener == ":" if following else sentence.endswith(":")
    if said[0] == "new" and 1 < len(said) < 5 and is_a_heading:
        return Statement("change", "label", said[1:], [], [])
    return None


def _claims(sentence: str, statement: Statement, kinds: dict[str, str]) -> Iterator[Claim]:
    is_own, helpers = statement.voice == "own", statement.helpers
    topic = statement.rest if is_own else statement.subject
    head = list(takewhile(lambda word: word not in english.PREPOSITIONS or word in _IN_A_NAME, topic))
    if topic[:1] in (["it"], ["them"], ["they"]):
        head = [*head, *(word for word in statement.recalled[-6:] if word in kinds)]
    things = _nouns(list(takewhile(lambda word: word not in ("with", "of"), head)), kinds)
    deed = statement.verb
    if deed == "open" and {"a", "an", "new"}.isdisjoint(head):
        return  # it was only looked at
    if deed in words.FINISHING:
        deed = next(filter(None, (words.verb_in(each) for each in reversed(things) if each != "request")), deed)
        if "of" in head and deed != statement.verb:
            things = _nouns(head[head.index("of") :], kinds)
    is_news = not _SAID_AS_NEWS.isdisjoint([*helpers, *statement.rest[:2], *statement.rest[-1:]])
    is_pointed = is_news or not _YOU.isdisjoint([*topic, *statement.rest[:3]]) or any(word in kinds for word in head)
    is_signed = is_own and re.search(r"\b(?:I|[Ww]e)\b", sentence) is not None
    is_bare = not statement.rest and (statement.verb in _STATES or not statement.is_present)
    is_terse = is_bare and len(sentence.split()) < 6 and sentence.endswith((".", "!")) and not helpers
    is_firm = is_news or is_signed or is_terse or "been" in helpers or (is_pointed and (is_bare or is_own))
    is_firm |= is_pointed and statement.verb == "go"
    if not is_firm and english.BE.intersection(helpers) and not is_pointed and topic[0] not in ("the", "that", "it"):
        return  # "it was booked in March", "fees are added at the till"
    refs = tuple(word for word in (topic if deed != statement.verb else head) if word in kinds)
    claim = Claim(
        sentence,
        statement.verb,
        deed,
        things,
        _nouns([*topic[len(head) :], *(() if is_own else statement.rest)], kinds),
        refs,
        is_own,
        is_firm,
        is_pointed,
        not {"both", "all"}.isdisjoint([*head, *helpers]),
        things[-1] if things and things[-1] not in map(str.lower, head) else "",
        _nouns(statement.rest[statement.rest.index("to") :][:4], kinds) if "to" in statement.rest[:4] else (),
        not is_firm and not english.BE.isdisjoint(helpers),
    )
    yield claim
    # "Updated with a new address and one more seat" tells of each.
    if deed in words.CHANGING and not {"with", "include"}.isdisjoint(statement.rest[:2]):
        is_a_phrase = len(statement.joined) < 5 and english.FINITE.isdisjoint(statement.joined)
        for part in (statement.rest[1:], statement.joined * is_a_phrase):
            phrase = list(takewhile(lambda word: word not in english.PREPOSITIONS, part))
            if "new" in phrase or any(map(is_a_count, phrase)):
                yield replace(claim, things=_nouns(phrase, kinds), details=(), is_firm=False)


def _nouns(said: list[str], kinds: dict[str, str]) -> tuple[str, ...]:
    kept = (word.lower() for word in said if word.isalpha() and word not in _GRAMMAR and word not in kinds)
    return tuple(singular(word) if len(word) > 3 else word for word in kept if not is_a_count(word))
