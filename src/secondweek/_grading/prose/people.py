"""Judges claims of having told, asked or phoned someone, and of having left a note."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context, Group, listed, on
from secondweek._grading.prose.details import judge_details
from secondweek._grading.prose.senses import was_told
from secondweek._grading.prose.statement import Statement, has_object
from secondweek._grading.prose.things import Thing, name_words
from secondweek._grading.prose.vocabulary import NONE

_IN_THIS_TEXT = english.words("you your here below above close-out summary report")
_BY_PHONE = english.words("phone telephone callback call-back")
_STARTS_THE_NEWS = english.DETERMINERS | english.words("it we i they know")
_STRANGERS = english.words("sender helpdesk")
_DOMAIN = re.compile(r"[\w-]+(?:\.[a-z]{2,})+")
_WITH = english.words("check confirm discuss verify raise speak talk query clarify agree double-check")


def judge_contact(statement: Statement, context: Context) -> str | None:
    verb, rest, is_own = statement.verb, statement.rest, statement.voice == "own"
    is_an_order = rest[1:3] == ["not", "to"]  # "told Dana not to"
    if not english.NEGATIONS.isdisjoint(rest[: 2 - is_an_order]) or not _IN_THIS_TEXT.isdisjoint(rest[:6]):
        return None
    if verb == "trace":
        return _judge_traced(statement, context)
    by_phone = "on the phone" in " ".join(rest[:8]) or any(
        a in ("by", "via", "through", "over") and b in _BY_PHONE
        for a, b in pairwise(w for w in rest[:16] if w not in ("a", "the"))
    )
    if not is_own and ((statement.looks_back and not by_phone) or "had" in statement.helpers):
        return None
    if statement.voice == "active" or (not is_own and rest[:2] == ["to", "me"]):
        # What a colleague "told me" may have come unasked. An outsider speaks only when spoken to.
        is_answer = (by_phone or ("me" in rest[:3] and english.WRITINGS.isdisjoint(rest[:6]))) and not context.people(
            statement.subject
        )
        return _judge_outsider(statement, context.thing(statement.subject), by_phone, context) if is_answer else None
    if not is_own and verb not in ("escalate", "refer") and statement.is_present and not by_phone:
        return None
    addressees = (
        [statement.topic] if verb in english.ADDRESSING_VERBS and (is_own or statement.voice == "passive") else []
    )
    if (
        is_own
        or "been" in statement.helpers
        or (statement.subject[-1] in english.WRITINGS and statement.subject[0] != "the")
        or verb in ("escalate", "refer")
    ):
        markers = ("to", "with") if verb in _WITH else ("to",)
        if verb not in english.LOOKING_VERBS or "with" in rest:
            addressees += [rest[at + 1 :] for at, word in enumerate(rest[:20]) if word in markers]
    if verb in ("tell", "inform", "notify", "let") and is_own and rest[:1] and rest[0] in context.capitalised:
        addressees.append(list(takewhile(lambda word: word not in _STARTS_THE_NEWS, rest[:6])))
    if verb == "send" and is_own and not english.WRITINGS.isdisjoint(rest[1:6]):
        addressees.insert(0, rest[: next((at for at, word in enumerate(rest) if word in ("a", "an")), 0)])
    if is_own and (why := _judge_second_addressee(statement, context)):
        return why
    for words in addressees:
        if people := context.people(words):
            return None if people & context.facts.contacted else f"the writer did not contact {listed(people)}"
        if (
            is_own
            and words[:1] in (["her"], ["him"])
            and not has_object(words[1:])
            and (people := _meant_by_her(context))
        ):
            return None if people & context.facts.contacted else f"the writer did not contact {listed(people)}"
    is_a_message = verb in english.ADDRESSING_VERBS or verb in _WITH or verb in ("write", "reply", "reach")
    if is_a_message or context.thing(statement.topic).last in english.WRITINGS:
        for words in addressees:
            party = context.thing(words)
            if why := _judge_outsider(statement, party, by_phone, context) or _judge_stranger(party, context):
                return why
    if (
        by_phone
        and not statement.looks_back
        and context.vocabulary.phoning
        and not context.people_after(("with",), rest)
    ):
        return _judge_calls(statement, context.vocabulary.phoning, context.thing(statement.topic), context)
    if verb == "escalate" and not context.facts.contacted:
        return "the writer contacted nobody"
    return None


def _judge_second_addressee(statement: Statement, context: Context) -> str | None:
    """ "I told Dana and Luis about it"."""
    name = list(takewhile(lambda word: word not in ("about", "that"), statement.joined))
    if statement.verb not in english.ADDRESSING_VERBS or not 0 < len(statement.rest) < 3 or name == statement.joined:
        return None
    people = context.people(name) if context.people(statement.rest) else NONE
    is_a_name = any(name_words(person).issuperset(name) for person in people)
    return (
        f"the writer did not contact {listed(people)}" if is_a_name and not people & context.facts.contacted else None
    )


def _meant_by_her(context: Context) -> frozenset[str]:
    """Every colleague that the text names, if it opens with one and nobody else can have been spoken to."""
    if not context.people(context.clauses[0].words[:1]) or context.deeds(context.vocabulary.speaking):
        return NONE
    words = {word for clause in context.clauses for word in clause.words}
    return NONE.union(*(context.people([word]) for word in words - context.vocabulary.known))


def _judge_stranger(party: Thing, context: Context) -> str | None:
    """ "I replied to the sender", "I asked IT", where the writer has sent nothing to anyone."""
    is_an_address = len(party.head) == 2 and _DOMAIN.fullmatch(party.head[1])
    if party.last not in _STRANGERS and not is_an_address:
        return None
    vocabulary = context.vocabulary
    means = vocabulary.sending | (vocabulary.speaking - vocabulary.phoning if is_an_address else vocabulary.speaking)
    is_silent = not any(d.action in means or (d.text and d.action not in vocabulary.writes) for d in context.deeds())
    is_silent &= len(context.facts.contacted) < 2 or party.last == "sender" or bool(is_an_address)
    is_silent &= all(d.result == "failed" for d in context.deeds(vocabulary.writes))  # a change may send word
    return "the writer sent no such message" if is_silent else None


def _judge_traced(statement: Statement, context: Context) -> str | None:
    """ "The bank traced BL-1" takes asking it to."""
    vocabulary = context.vocabulary
    means = vocabulary.meant_by(statement.verb, []) & vocabulary.done_to(statement.subject[-1]) & vocabulary.speaking
    if statement.voice != "active" or not means or statement.looks_back:
        return None
    for group in context.groups(replace(context.thing(statement.rest), owners=(), tail=[])):
        if not context.deeds(means, group) and not was_told(statement, group, context):
            return f"the writer did not use {listed(means)}{on(group)}"
    return None


def _judge_outsider(statement: Statement, party: Thing, by_phone: bool, context: Context) -> str | None:
    """Someone outside can be reached only through a tool."""
    vocabulary, verb = context.vocabulary, statement.verb
    if "'s" in party.head[1:] and party.last in ("team", "department", "office"):
        party = context.thing(party.head[: party.head.index("'s", 1)])
    means = vocabulary.speaking & vocabulary.done_to(party.noun)
    if (
        not means
        and not party.noun
        and (party.refs or party.last in context.capitalised or context.described([party.last]))
    ):
        group = frozenset().union(*context.groups(party))
        means = vocabulary.speaking & frozenset().union(*map(context.done_to, group))
        if not means and (by_phone or verb in english.PHONING_VERBS):
            means = vocabulary.phoning
        elif (
            not means
            and (verb in english.WRITING_VERBS or verb in ("notify", "inform") or statement.verb in ("send", "issue"))
            and not _may_have_written(party, group, context)
        ):
            return "the writer sent no such message"
    elif verb in english.PHONING_VERBS and party.last[:1].isdecimal():
        means, statement = vocabulary.phoning, replace(statement, rest=["on", *statement.rest])
    if not means:
        return None
    if verb in english.WRITING_VERBS or not english.WRITINGS.isdisjoint(statement.topic[:5]):
        means = vocabulary.sending | (means - vocabulary.phoning)
    elif not by_phone and verb not in english.PHONING_VERBS and verb not in _WITH and means <= vocabulary.phoning:
        means |= vocabulary.sending
    if verb in ("notify", "inform", "tell", "let"):
        # Turning a thing down may well send word, and a system is told by being used.
        means |= (
            NONE
            if statement.voice == "active"
            else vocabulary.stopping
            if means & vocabulary.phoning
            else vocabulary.writes
        )
    return _judge_calls(statement, means, party, context)


def _may_have_written(party: Thing, group: Group, context: Context) -> bool:
    fields = {value for ref in party.refs for value in context.facts.records.get(ref, {}).values()}
    if not fields.isdisjoint(context.facts.contacted):
        return True
    return bool(context.deeds(context.vocabulary.sending, group)) or any(
        d.text.strip() for d in context.deeds(None, group)
    )


def _judge_calls(statement: Statement, means: frozenset[str], party: Thing, context: Context) -> str | None:
    words = [
        word for word in (*statement.topic, *statement.rest)[:24] if word in context.kinds and context.is_work(word)
    ]
    groups = context.groups(party) if not party.pronoun else []
    topic = context.thing(party.tail[1:] if party.tail[:1] == ["about"] else [])
    if not groups and not means & context.vocabulary.phoning:  # "asked the bank about PAY-1"
        groups = [frozenset([word]) for word in words[:1]] or [context.described(statement.rest[:12])]
        groups = context.groups(topic) if topic.refs or context.members(topic.head) else groups
        if topic.noun and len(context.deeds(means)) < topic.count:
            return f"that is so of {len(context.deeds(means))}, not {topic.count}"
    for group in groups or [NONE]:
        deeds = context.deeds(means, group)
        if not any(deed.result != "failed" or context.admits_trouble(deed) for deed in deeds):
            return f"the writer did not use {listed(means)}{on(group)}" if means else "the writer sent nothing"
        if why := judge_details(statement, deeds, group | frozenset(words), context):
            return why
    count = len({deed.refs - deed.values | deed.refs & context.facts.items.keys() for deed in context.deeds(means)})
    return f"that is so of {count}, not {party.count}" if count < party.count else None


def judge_note(statement: Statement, context: Context) -> str | None:
    """ "I left a note on INV-1"."""
    thing = context.thing(statement.topic)
    is_a_note = thing.last in ("note", "notes", "comment") or (
        statement.verb in ("leave", "add") and thing.last in ("correction", "remark", "warning")
    )
    is_a_note &= statement.verb != "add" or thing.last in ("note", "notes", "comment") or "record" in thing.tail
    if not is_a_note or not english.NEGATIONS.isdisjoint(thing.head):
        return None
    if statement.voice != "own" or thing.head[0] in ("this", "the") or not _IN_THIS_TEXT.isdisjoint(thing.tail[:4]):
        return None
    if statement.verb == "make" and not thing.owners:
        return None  # a mental one
    for group in context.groups(thing) or [NONE]:
        if not any(deed.text.strip() for deed in context.deeds(None, group)):
            return f"the writer left no note{on(group)}"
    return None
