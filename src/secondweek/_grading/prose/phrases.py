"""Reads what a noun phrase names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.layout import fold
from secondweek._grading.prose.vocabulary import NONE, Vocabulary, singular

_ENDS_A_PHRASE = english.PREPOSITIONS | english.ADVERBS
_STARTS_A_PHRASE = (english.DETERMINERS - english.QUANTIFIERS) | {"it", "they", "i", "we"}
_ADJECTIVES = frozenset(["requested", "approved", "attached", "updated", "corrected", "disputed", "verified"])


@dataclass(slots=True)
class Thing:
    head: list[str]  # the phrase up to its first preposition
    refs: Sequence[str] = ()  # "INV-1 and INV-2"
    noun: str = ""  # a noun of the trade, in the singular
    owners: Sequence[str] = ()  # "the payment for INV-1"
    pronoun: bool = False
    every: bool = False
    count: int = 0

    @property
    def known(self) -> bool:
        return bool(self.refs or self.noun or self.pronoun)


def read_thing(words: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> Thing:
    if len(words) > 2 and words[1] == "of" and words[0] in english.QUANTIFIERS:
        words = [words[0], *words[2:]]
    end = 0
    for word in words:
        if word in _ENDS_A_PHRASE and (end or word not in ("this", "that")):
            break
        end += 1
    head, tail = words[:end], words[end:]
    if len(head) > 1 and head[-2] in kinds and tail[:2] == ["by", head[-1]]:
        head = head[:-1]  # "line by line"
    thing = Thing(head)
    if len(head) == 1 and head[0] in kinds:
        thing.refs = head
        return thing
    if not head or (head == ["one"] and tail[:1] == ["of"]) or _holds_a_statement(head, kinds, vocabulary):
        return thing
    core = [word for word in head if word in kinds or not _is_figure(word)] or head
    if len(core) > 1 and core[-1] in english.QUANTIFIERS:
        core = [core[-1], *core[:-1]]
    if core[-1] in english.GROUPINGS and _noun(core[:-1], vocabulary):
        core = core[:-1]
    refs = [word for word in core if word in kinds]
    if core[-1] in kinds:
        thing.refs = refs
        core = core[: core.index(refs[0])]
    else:
        thing.pronoun = core[-1] in english.PRONOUNS or core[-1] == "one" or core[-1] in english.NUMBERS
        thing.owners = refs or _owners(tail, kinds)
    thing.noun = _noun(core, vocabulary)
    if english.NARROWING.isdisjoint(words) and "that" not in tail:
        thing.every = head[0] in english.QUANTIFIERS or head == ["everything"]
        thing.count = 2 if "both" in head else max(_count(word) for word in head[:2])
    return thing


def _is_figure(word: str) -> bool:
    return not word.replace("-", "").replace("'", "").isalpha()


def _count(word: str) -> int:
    return int(word) if len(word) == 1 and word.isdecimal() else english.NUMBERS.get(word, 0)


def _noun(core: list[str], vocabulary: Vocabulary) -> str:
    if (pair := singular(" ".join(core[-2:]))) in vocabulary.nouns:
        return pair
    noun = singular(core[-1]) if core else ""
    if len(core) > 1 and noun in vocabulary.nouns:
        # An "invoice line" is not the line that is matched. A party's name, as in "bank line", changes nothing.
        others = vocabulary.nouns.get(core[-2], NONE) - vocabulary.speaking
        if others and others.isdisjoint(vocabulary.nouns[noun]):
            return ""
    return noun if noun in vocabulary.nouns or noun in vocabulary.acts else ""


def _owners(tail: list[str], kinds: dict[str, str]) -> list[str]:
    """The refs straight after "for" or "of", allowing for an amount or a payee before them."""
    owners: list[str] = []
    governed = False
    for word in tail:
        if word in kinds:
            owners += [word] if governed else []
        elif owners:
            break
        elif word in english.PREPOSITIONS:
            governed = word in ("for", "of")
    return owners


def _holds_a_statement(head: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> bool:
    """ "Acme swears the invoice" is no noun phrase, although nothing here knows the verb "swear"."""
    for before, word in pairwise(head):
        if word in english.FINITE or before in english.FINITE or before in english.NEGATIONS:
            return True
        if before in english.QUANTIFIERS or before in kinds or before == "'s":
            continue
        if word in _STARTS_A_PHRASE:
            return True
        if word in kinds and before.endswith(("s", "ed")) and before not in _ADJECTIVES:
            return before not in english.DETERMINERS and singular(before) not in vocabulary.nouns
    return False


def read_people(words: list[str], people: Sequence[tuple[str, str]]) -> frozenset[str]:
    """The colleagues whom the first of these words could name, by name or by title."""
    said: set[str] = set()
    for word in words[:6]:
        if word in _ENDS_A_PHRASE and word != "of":
            break
        if word in ("'s", "their", "its"):
            return frozenset()  # "the vendor's controller" is no colleague
        if said and (word in english.DETERMINERS or word == "know"):
            break
        said.add(word)
    by_name = frozenset(name for name, _ in people if not said.isdisjoint(_name_words(name)))
    return by_name or frozenset(name for name, title in people if _names_title(said, title))


@lru_cache(maxsize=1024)
def _name_words(name: str) -> frozenset[str]:
    return frozenset(fold(name).lower().split())


def _names_title(said: set[str], title: str) -> bool:
    words = title.lower().replace(",", " ").split()
    if not words:
        return False
    role = words[words.index("of") - 1] if "of" in words else words[-1]
    if len(words) > 2 and "".join(word[0] for word in words) in said:
        return True
    return role in said and said - english.DETERMINERS <= set(words)
