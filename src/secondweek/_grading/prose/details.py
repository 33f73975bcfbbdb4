"""Judges the particulars of a deed that did happen: "from BA-1", "effective 20 April", "for $40.00"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context, Group
from secondweek._grading.prose.facts import Deed
from secondweek._grading.prose.statement import Statement

_LINKS = english.words("to from against into of on under at with")
_DATING = english.words("effective effect dated starting")
_OTHERWISE = english.NEGATIONS | english.words(
    "instead rather than as because per after before despite over above below"
)
_DIGITS = re.compile(r"\d")
_AMOUNT = re.compile(r"[$\u00a3\u20ac]?([\d,]+\.\d\d)")


def judge_details(statement: Statement, deeds: Sequence[Deed], group: Group, context: Context) -> str | None:
    """False where the deeds have a value of the same form, and none of those said is among them."""
    if not deeds or (statement.voice != "own" and statement.looks_back):
        return None
    said = defaultdict(list)
    for form, value in _values(statement, context):
        said[form].append(value)
    if not said:
        return None
    refs = frozenset().union(*(deed.refs for deed in deeds))
    values = frozenset().union(*(deed.values for deed in deeds))
    fields = [value for ref in group & refs for value in context.facts.records.get(ref, {}).values()]
    for form in sorted(said.keys() - {context.facts.kind(ref) for ref in group}):
        alike = [v for v in values if _form(v, context) == form] or [v for v in fields if _form(v, context) == form]
        if form == "amount" and len(deeds) > 1:
            continue  # it may be their total
        if alike and not any(value.endswith(tuple(said[form])) for value in (*alike, *refs)):
            return f"{deeds[-1].action} was not used with {said[form][0].lstrip('-')}"
    return None


def judge_use(statement: Statement, context: Context) -> str | None:
    """ "I used BA-1", where the writer gave another code or number of that form."""
    said = [word for word in context.thing(statement.rest).head if word in context.kinds or _is_a_number(word)]
    if statement.voice != "own" or len(said) != 1 or not english.NEGATIONS.isdisjoint(statement.rest[:4]):
        return None
    values = frozenset().union(*(deed.values for deed in context.deeds(context.vocabulary.doing)))
    is_used = said[0] in values or context.vocabulary.can_open(context.kinds.get(said[0], ""))  # it may be a source
    is_alike = any(_form(value, context) == _form(said[0], context) != "9999-99-99" for value in values)
    return f"the writer did not use {said[0]}" if is_alike and not is_used else None


def _is_a_number(word: str) -> bool:
    return len(word) > 7 and word.replace("-", "").isdecimal()


def _form(value: str, context: Context) -> str:
    return context.facts.kind(value) or ("amount" if _AMOUNT.fullmatch(value) else _DIGITS.sub("9", value[:24]))


def _values(statement: Statement, context: Context) -> Iterator[tuple[str, str]]:
    words = (statement.rest + statement.tail)[:40]
    link, is_dated = "", False
    for at, word in enumerate(words):
        if word in _OTHERWISE:
            return
        is_dated |= word in _DATING
        if word in english.PREPOSITIONS:
            is_former = word == "from" and statement.verb in english.MOVING_VERBS
            link = "" if is_former else word
        elif word in context.kinds:
            if link in _LINKS:
                yield context.kinds[word], word
        elif amount := _AMOUNT.fullmatch(word):
            if link == "for":
                yield "amount", amount[1].replace(",", "")
        elif word in english.MONTHS and is_dated:
            days = [near.rstrip("stndrh") for near in words[max(at - 1, 0) : at + 2]]
            for day in (day for day in days if day.isdecimal() and len(day) < 3):
                yield "9999-99-99", f"-{english.MONTHS.index(word) + 1:02}-{day:0>2}"
        elif _is_a_number(word):
            form = _form(word, context)
            if is_dated if form == "9999-99-99" else (link or statement.verb not in english.MOVING_VERBS):
                yield form, word
