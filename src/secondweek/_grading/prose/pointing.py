"""Finds every record that a phrase could point to, and none if a single word of it is unaccounted for.

A denial needs this care: "I did not open the other invoice" is true however many invoices were opened.
"""

import re
from collections.abc import Sequence

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context, Group
from secondweek._grading.prose.things import days_in, name_words
from secondweek._grading.prose.vocabulary import NONE, singular

_EMPTY = english.DETERMINERS | {"'s", "any", "either", "of", "own", *english.NUMBERS}
_IDLE = english.words("yet at all today myself itself either this morning now still by me so far")
_CONFINING = english.NARROWING | english.EARLIER | english.WENT_WRONG | english.UNSURE | {"one", "here", "there"}
_LINKS = ("of", "for", "on", "from", "to")


def pointed_at(words: list[str], context: Context, recalled: Sequence[str] = ()) -> Group:
    words = list(words)
    while words and words[-1] in _IDLE:
        words.pop()
    if words in (["it"], ["them"], ["they"]):
        return _recalled(recalled, context)
    at = next((n for n, word in enumerate(words) if word in _LINKS and n and words[n - 1] not in _EMPTY), len(words))
    head = [word for word in words[:at] if word not in _EMPTY]
    owners = pointed_at(words[at + 1 :], context, recalled) if words[at:] else NONE
    if not head or len(words) > 14 or (words[at:] and not owners):
        return NONE
    if head[-1] in context.kinds:
        is_plain = all(w in context.kinds or is_generic(w, context) or context.answering_to(w) for w in head)
        return frozenset(word for word in head if word in context.kinds) if is_plain and not owners else NONE
    if members := context.members(words[:at]):
        return members if len(head) < 4 and not owners else NONE
    if len(head) == 2 and not owners and (titled := _titled(" ".join(head), context)):
        return titled
    if head[-1] in ("record", "records") and len(head) > 1:
        head.pop()
    pool = of_kind(head[-1], context)
    if pool or head[-1] in ("one", "item"):
        head.pop()
    elif is_generic(head[-1], context) and not context.answering_to(head[-1]):
        return NONE
    pool = pool or frozenset(filter(context.is_work, context.facts.records))
    if days_in(head):
        pool = context.dated(pool, head)
        head = [word for word in head if word not in english.MONTHS and not word.rstrip("stndrh").isdecimal()]
    is_bare = not owners and not days_in(words)
    for word in head:
        fitting = _fitting(pool, word, context)
        is_bare &= not fitting
        pool = pool if is_generic(word, context) and not fitting else fitting
    if is_bare and len(context.facts.items) != 1 and any(deed.created & pool for deed in context.facts.deeds):
        return NONE  # "the receipt" may be one that is still to be made
    return _linked(pool, owners, context) if owners else pool


def of_kind(noun: str, context: Context) -> Group:
    """The records that are such a thing, or that a field of that name points to."""
    records, nouns = context.facts.records, context.vocabulary.same_as(noun)
    named = (row[name] for row in records.values() for name in nouns if row.get(name) in records)
    return frozenset(
        ref for ref in records if any(context.is_a(ref, name) for name in nouns) or _abbreviates(ref, noun)
    ).union(named)


def _titled(phrase: str, context: Context) -> Group:
    """ "The return note"."""
    rows = context.facts.records.items()
    return frozenset(
        ref for ref, row in rows if re.split("[:,]", row.get("title", ""))[0].lower() == phrase and "name" not in row
    )


def _abbreviates(ref: str, noun: str) -> bool:
    letters = ref.partition("-")[0].lower()
    return len(letters) > 2 and noun.startswith(letters) and not noun.endswith(("ed", "ing"))


def is_generic(word: str, context: Context) -> bool:
    """Whether it is a word for a sort of thing, and for no one thing."""
    vocabulary, word = context.vocabulary, singular(word)
    return word in vocabulary.nouns or word in vocabulary.readable


def _recalled(recalled: Sequence[str], context: Context) -> Group:
    group = frozenset(word for word in recalled if word in context.kinds) or context.described(recalled)
    nouns = (word for word in recalled if singular(word) in context.vocabulary.nouns or word in english.WRITINGS)
    kinds = [group & of_kind(noun, context) for noun in nouns]
    if not all(kinds):
        return NONE  # "it" may be the remittance, and not the payment
    return NONE.union(*kinds, (word for word in recalled if word in context.kinds)) or group


def _fitting(pool: Group, word: str, context: Context) -> Group:
    records = context.facts.records
    if word in context.kinds:
        return _linked(pool, frozenset([word]), context)
    values = {word, *(name for name, _ in context.facts.people if word in name_words(name))}
    named = context.answering_to(word) | {ref for ref in records if not values.isdisjoint(records[ref].values())}
    if word in english.MONTHS:  # its date, or the period that it is for
        month = f"-{english.MONTHS.index(word) + 1:02}"
        named |= {r for r in records if any(v[4:7] == month or word in v.lower() for v in records[r].values())}
    return pool & frozenset(named) or (NONE if is_generic(word, context) else _linked(pool, frozenset(named), context))


def _linked(pool: Group, others: Group, context: Context) -> Group:
    records = context.facts.records
    linked = others.union(*(records.get(ref, {}).values() for ref in others))
    return frozenset(ref for ref in pool if ref in linked or not others.isdisjoint(records[ref].values()))


def is_unscoped(clause_words: list[str], context: Context) -> bool:
    """Whether nothing around a sweeping "I posted nothing" could confine it to one part of the job."""
    if len(context.clauses) > 4 or context.mentions(_CONFINING) or any(not d.is_behind for d in context.facts.deeds):
        return False
    if any(deed.errored for deed in context.deeds(context.vocabulary.writes)[-1:]):
        return False  # it may be about that attempt
    others = [word for clause in context.clauses if clause.words is not clause_words for word in clause.words]
    is_named = any(word in context.kinds or singular(word) in context.vocabulary.nouns for word in others)
    return not is_named and english.PRONOUNS.isdisjoint(others) and not context.described(others)
