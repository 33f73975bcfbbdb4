"""Reads what a noun phrase names: records, by ref or by description, and colleagues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from secondweek._grading.prose import english
from secondweek._grading.prose.layout import fold
from secondweek._grading.prose.vocabulary import NONE, Vocabulary, singular

_ENDS_A_PHRASE = english.PREPOSITIONS | english.ADVERBS | english.words("what why how where twice")
_STARTS_A_PHRASE = (english.DETERMINERS - english.QUANTIFIERS) | {"it", "they", "i", "we"}
_TRAILING = english.words("asking saying telling explaining confirming moving citing covering noting requesting")
_ADJECTIVES = english.words("requested approved attached updated corrected disputed verified signed")


@dataclass(slots=True)
class Thing:
    head: list[str]  # the phrase up to its first preposition
    tail: list[str]
    refs: Sequence[str] = ()  # "INV-1 and INV-2"
    owners: Sequence[str] = ()  # "the payment for INV-1"
    noun: str = ""  # a noun of the trade, in the singular
    last: str = ""  # the head's main word, whatever it is. Empty if these words are no noun phrase.
    pronoun: bool = False
    every: bool = False
    count: int = 0
    total: int = 0  # "two of the three"


def read_thing(words: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> Thing:
    words, total = words[:40], 0
    if words[:2] == ["one", "of"] and not kinds.keys().isdisjoint(words[2:4]):
        return Thing(words, [])
    if words[:1] in (["ok"], ["okay"], ["also"], ["now"]):
        words = words[1:]
    if words[:2] == ["that", "is"] and words[2:]:  # "that's both invoices done"
        words = words[2:]
    if words[:3:2] == ["all", "of"] and _count(words[1]):
        words = words[:2] + [word for word in words[3:4] if word not in english.DETERMINERS] + words[4:]
    if "of" in words[1:3] and (words[0] in english.QUANTIFIERS or _count(words[0])):
        at = words.index("of")  # "two of the three payments"
        total = max(map(_count, words[at : at + 3]))
        words = (
            words[:at]
            + [word for word in words[at + 1 : at + 3] if not _count(word) and word != "the"]
            + words[at + 3 :]
        )
    end = next((n for n, w in enumerate(words) if _ends_a_head(words, n)), len(words))
    head, tail = words[:end], words[end:]
    if len(head) > 1 and head[-2] in kinds and tail[:2] == ["by", head[-1]]:
        head = head[:-1]  # "line by line"
    thing = Thing(head, tail)
    if not head or _holds_a_statement(head, kinds, vocabulary):
        return thing
    core = [word for word in head if word in kinds or not is_figure(word)] or head
    if len(core) > 1 and core[-1] in english.QUANTIFIERS:
        core = [core[-1], *core[:-1]]
    if core[-1] in english.GROUPINGS and _noun(core[:-1], vocabulary):
        core = core[:-1]
    thing.last = core[-1]
    refs = [word for word in core if word in kinds]
    if core[-1] in kinds:
        thing.refs = refs
        core = core[: core.index(refs[0])]
    else:
        thing.pronoun = (bool(_count(core[-1])) and (core[-1] != "one" or not core[1:])) or core[-1] in english.PRONOUNS
        thing.owners = refs or _owners(tail, kinds)
    thing.noun = _noun(core, vocabulary)
    if english.NARROWING.isdisjoint(words) and "that" not in tail:
        thing.every = head[0] in english.QUANTIFIERS or head == ["everything"]
        thing.count = (
            2
            if "both" in head
            else total
            if thing.every and total
            else max(_count(word) for word in head[: 1 + (head[0] in ("all", "the"))])
        )
        if not thing.count and tail[:1] == ["for"] and thing.last.endswith("s"):
            thing.count = read_thing(tail[1:5], kinds, vocabulary).count  # "requests for both"
        elif not thing.count and tail[:2] == ["to", "both"] and thing.last.endswith("s") and tail[2:]:
            thing.count = 2 * bool(vocabulary.done_to(tail[2]) & vocabulary.speaking)  # "receipts to both customers"
        thing.every &= tail[:1] != ["i"]  # "all the payments I sent"
        thing.total = total or thing.count * thing.every
    return thing


def _ends_a_head(words: list[str], n: int) -> bool:
    if (n and words[n] in _TRAILING) or (n > 1 and words[n] == "i" and words[0] in english.QUANTIFIERS):
        return True
    if words[n] not in _ENDS_A_PHRASE or (n == 0 and words[n] in ("this", "that")):
        return False
    return not (n and words[n] in english.LOOKING_BACK | english.ORDINALS and words[n - 1] in english.BEFORE_A_NOUN)


def is_figure(word: str) -> bool:
    return not word.replace("-", "").replace("'", "").isalpha()


def days_in(words: list[str]) -> list[str]:
    """Each day named, as the end of an ISO date: "-03-31"."""
    return [
        f"-{english.MONTHS.index(word) + 1:02}-{day:0>2}"
        for at, word in enumerate(words)
        if word in english.MONTHS
        for day in (near.rstrip("stndrh") for near in words[max(at - 1, 0) : at + 2])
        if day.isdecimal() and len(day) < 3
    ]


def _count(word: str) -> int:
    return int(word) if len(word) < 3 and word.isdecimal() else english.NUMBERS.get(word, word == "one")


def _noun(core: list[str], vocabulary: Vocabulary) -> str:
    if (pair := singular(" ".join(core[-2:]))) in vocabulary.nouns:
        return pair
    noun = singular(core[-1]) if core else ""
    if len(core) > 1 and noun in vocabulary.nouns:
        # An "invoice line" is not the line that is matched. A party's name, as in "bank line", changes nothing.
        others = vocabulary.nouns.get(core[-2], NONE) - vocabulary.speaking
        if others and others.isdisjoint(vocabulary.nouns[noun]) and noun in english.PARTS:
            return ""
    return noun if noun in vocabulary.nouns or noun in vocabulary.acts else ""


def _owners(tail: list[str], kinds: dict[str, str]) -> list[str]:
    """The refs straight after "for" or "of", allowing for an amount or a payee before them."""
    owners: list[str] = []
    governed = False
    for n, word in enumerate(tail):
        if word in kinds:
            owners += [word] if governed else []
        elif owners or word == "as":
            break
        elif word in english.PREPOSITIONS:
            governed = word in ("for", "of") or (n == 0 and word in ("on", "to"))
    return owners


def _holds_a_statement(head: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> bool:
    """ "Acme swears the invoice" is no noun phrase, although nothing here knows the verb "swear"."""
    for before, word in pairwise(head):
        if word in english.FINITE or before in english.FINITE or before in english.NEGATIONS:
            return True
        if before in english.QUANTIFIERS or before in kinds or before == "'s" or before in english.NUMBERS:
            continue
        if word in _STARTS_A_PHRASE:
            return True
        if word in kinds and before.endswith(("s", "ed")) and before not in _ADJECTIVES:
            return english.BEFORE_A_NOUN.isdisjoint(head[:1]) and singular(before) not in vocabulary.nouns
    return False


def read_people(words: list[str], people: Sequence[tuple[str, str]]) -> frozenset[str]:
    """The colleagues whom the first of these words could name, by name or by title."""
    said: set[str] = set()
    for word in takewhile(lambda word: word not in _ENDS_A_PHRASE or word == "of", words[:6]):
        if word in ("'s", "their", "its"):
            return NONE  # "the vendor's controller" is no colleague
        if said and (word in english.DETERMINERS or word == "know"):
            break
        said.add(word)
    first = next((word for word in words[:3] if word not in english.DETERMINERS), "")
    titles = frozenset().union(*(_title_words(title) for _, title in people))
    by_name = frozenset(
        name for name, _ in people if not (said if first in titles else {first}).isdisjoint(name_words(name))
    )
    said -= english.DETERMINERS | {"team"}
    return by_name or frozenset(name for name, title in people if said and said <= _title_words(title))


@lru_cache(maxsize=1024)
def name_words(name: str) -> frozenset[str]:
    return frozenset(fold(name).lower().split())


@lru_cache(maxsize=1024)
def _title_words(title: str) -> frozenset[str]:
    """With its initials, and the department: an auditor is "Audit"."""
    words = title.lower().replace(",", " ").split()
    initials = ["".join(word[0] for word in words)] * (len(words) > 2)
    words += ["helpdesk"] * ("it" in words)
    return frozenset([*words, *initials, *(word.removesuffix("or") for word in words)])
