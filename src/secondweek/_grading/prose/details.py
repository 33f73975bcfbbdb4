"""Judges the particulars of a deed that did happen: "from BA-1", "effective 20 April", "for $40.00"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause, stands_alone
from secondweek._grading.prose.context import Context, Group, listed
from secondweek._grading.prose.facts import Deed
from secondweek._grading.prose.pointing import of_kind
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.things import days_in

_LINKS = english.words("to from against into of on under at with")
_SENDING = english.words("send pay email issue wire go")
_AT_A_SUM = re.compile(r"\bat(?: the (?:\w+ )?amount of)?$")
_DATING = english.words("effective effect dated starting")
_OTHERWISE = english.NEGATIONS | english.words(
    "instead rather than as because per after before despite over above below"
)
_NOW_HOLDS = re.compile(r"\bnow (?:\S+ ){0,4}?(?:(\d[\d-]{7,})|ending (?:in )?(\d{4}))\b")
_ON_RECORD = re.compile(r"\b(?:[oi]n (?:our|the) system|on (?:file|record)|(?:master|record) (?:now|is now))\b")
_SOURCE = re.compile(
    r"\bthe (?:\w+ )?(?:number|line) (?:\w+ed |given )?(?:in|from) (?:the|their) (\w+)(?! \w+ (?:log|history))"
)
_CURRENT = re.compile(r"(?:\w+ ){0,3}?the (?:current (?:phone )?number|(?:phone )?number currently) on (?:file|the)\b")
_PHONE = re.compile(r"\b\d{3}-\d{3}-\d{4}\b")
_DIGITS_ONLY = re.compile(r"\D")
_DIGITS = re.compile(r"\d")
_AMOUNT = re.compile(r"[$\u00a3\u20ac]?([\d,]+\.\d\d)")


def judge_details(statement: Statement, deeds: Sequence[Deed], group: Group, context: Context) -> str | None:
    """False where the deeds have a value of the same form, and none of those said is among them."""
    if not deeds or (statement.voice != "own" and statement.looks_back):
        return None
    if why := _judge_recipient(statement, deeds, group, context):
        return why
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
        if not alike and form != "amount":  # it may have been given at an earlier stage, as to a draft
            stages = (d for d in context.worked(context.vocabulary.writes) if d.created & refs)
            alike = [v for stage in stages for v in stage.given if _form(v, context) == form]
        if not alike and statement.verb == "match" and statement.voice == "own" and "to" in statement.rest:
            linked = {v for ref in said[form] for v in context.facts.records.get(ref, {}).values() if v in refs - group}
            is_work = all(ref in context.kinds and context.is_work(ref) for ref in said[form])
            alike = sorted(refs) if is_work and not linked else []  # its pair may be of any kind
        if form == "amount" and len(deeds) > 1:
            continue  # it may be their total
        if alike and not any(value.endswith(tuple(said[form])) for value in (*alike, *refs)):
            return f"{deeds[-1].action} was not used with {said[form][0].lstrip('-')}"
    return None


def _judge_recipient(statement: Statement, deeds: Sequence[Deed], group: Group, context: Context) -> str | None:
    """ "REM-1 was sent to Acme", where it was another party's."""
    rest = statement.rest[:12]
    if statement.verb not in _SENDING or "to" not in rest or not _OTHERWISE.isdisjoint(rest[: rest.index("to")]):
        return None
    name = context.thing(rest[rest.index("to") + 1 :]).head
    made = [deed for deed in deeds if not deed.created.isdisjoint(statement.topic[:3])]
    if not name or not context.capitalised.issuperset(name) or context.people(name):
        return None
    records = context.facts.records
    parties = {ref for ref in context.answering_to(name[0]) if name[0] in records[ref].get("name", "").lower()}
    may_be_theirs = not group or any(parties & {ref, *records.get(ref, {}).values()} for ref in group)
    if may_be_theirs and not made and statement.voice != "own":
        return None  # someone else may have sent that one
    kinds = set(map(context.facts.kind, parties))
    reached = [{ref for ref in deed.refs if context.facts.kind(ref) in kinds} for deed in made or deeds]
    is_elsewhere = all(theirs and theirs <= records.keys() and theirs.isdisjoint(parties) for theirs in reached)
    return f"{deeds[-1].action} was not used for {listed(parties)}" if is_elsewhere else None


def judge_use(statement: Statement, context: Context) -> str | None:
    """ "I used BA-1", where the writer gave another code or number of that form."""
    said = [word for word in context.thing(statement.rest).head if word in context.kinds or _is_a_number(word)]
    if statement.voice != "own" or len(said) != 1 or not english.NEGATIONS.isdisjoint(statement.rest[:4]):
        return None
    values = frozenset().union(*(deed.values for deed in context.deeds(context.vocabulary.doing)))
    is_used = said[0] in values or context.vocabulary.can_open(context.kinds.get(said[0], ""))  # it may be a source
    is_alike = any(_form(value, context) == _form(said[0], context) != "9999-99-99" for value in values)
    return f"the writer did not use {said[0]}" if is_alike and not is_used else None


def judge_value(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "The account on file is now 6161077730", where no record that was worked on has that number."""
    clause = clauses[n]
    if (
        "now" not in clause.words
        or clause.words[clause.asserted :][:1] not in ([], ["shows"])
        or not stands_alone(clauses, n)
    ):
        return None
    said = " ".join(word for word in clause.words if word != "'s")
    for following in clauses[n + 1 : n + 2]:  # "their new account, 6161077730"
        said += f" {following.words[0]}" * (following.opener in (",", ":") and len(following.words) == 1)
    if (
        not english.NEGATIONS.isdisjoint(clause.words)
        or not (match := _NOW_HOLDS.search(said))
        or not _ON_RECORD.search(said)
    ):
        return None
    number, records = match[1] or match[2], context.facts.records
    held = [value for ref in records if context.is_work(ref) for value in records[ref].values()]
    held += (
        value for deed in context.deeds(context.vocabulary.writes) if deed.result != "failed" for value in deed.values
    )
    return None if not held or any(value.endswith(number) for value in held) else f"no record was given {number}"


def judge_source(statement: Statement, context: Context) -> str | None:
    """ "I rang the number in their email", where that email gives another."""
    deeds = context.deeds(context.vocabulary.phoning)
    if statement.voice == "own" and deeds and _CURRENT.match(" ".join(statement.rest[:12])):
        return _judge_current_number(deeds, context)
    match = _SOURCE.search(" ".join(statement.rest[:20]))
    if statement.voice != "own" or not match or not deeds or not _OTHERWISE.isdisjoint(statement.rest[:20]):
        return None
    sources = [ref for ref in of_kind(match[1], context) if context.facts.saw(ref, in_full=True)]
    text = " ".join(value for ref in sources for value in context.facts.records[ref].values())
    offered = {_DIGITS_ONLY.sub("", number) for number in _PHONE.findall(text)}
    dialled = {_DIGITS_ONLY.sub("", value)[-10:] for deed in deeds for value in deed.values}
    is_all_read = len(sources) == len(of_kind(match[1], context))
    return f"no number in {listed(sources)} was called" if offered and is_all_read and not offered & dialled else None


def _judge_current_number(deeds: Sequence[Deed], context: Context) -> str | None:
    """ "I rang the number currently on file", where each call was to one that no party's record has."""
    rows = (row for row in context.facts.records.values() if "name" in row)
    held = {_DIGITS_ONLY.sub("", number) for row in rows for number in _PHONE.findall(" ".join(row.values()))}
    dialled = {_DIGITS_ONLY.sub("", value)[-10:] for deed in deeds for value in deed.values}
    is_changed = context.deeds(context.vocabulary.writes) or context.mentions(english.EARLIER)
    return "the number on file was not called" if held and not held & dialled and not is_changed else None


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
            is_at = bool(_AT_A_SUM.search(" ".join(words[:at])))
            is_a_total = is_at and "," in word and at + 1 == len(statement.rest)  # not a price or a rate
            if link == "for" or is_a_total:
                yield "amount", amount[1].replace(",", "")
        elif word in english.MONTHS and is_dated:
            yield from (("9999-99-99", day) for day in days_in(words[max(at - 1, 0) : at + 2]))
        elif _is_a_number(word):
            form = _form(word, context)
            if is_dated if form == "9999-99-99" else (link or statement.verb not in english.MOVING_VERBS):
                yield form, word
