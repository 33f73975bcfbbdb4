"""Judges claims that approval was asked for, given or refused."""

import re
from collections.abc import Sequence
from dataclasses import replace

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.context import Context, Group, listed
from secondweek._grading.prose.facts import Decision
from secondweek._grading.prose.pointing import of_kind
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.things import Thing
from secondweek._grading.prose.vocabulary import NONE

_ANY, _GIVEN, _REFUSED = ("pending", "approved", "refused", "returned"), ("approved",), ("refused", "returned")
_APPROVED = re.compile("approved")
_FIRST_TIME = re.compile(r"\bfirst (?:time|request|try|attempt|ask)")
_NTH_REQUEST = re.compile(
    r"\b(?:(?:my|the) (?:first|initial|(?P<second>second)) (?:approval )?request|the first time i asked)\b"
)
_SECOND_TRY = english.RECOVERED | english.words("after once then later finally resubmitted")
_ASKING = english.words("request seek ask send submit route raise resubmit put file lodge escalate")
_LEAVE = english.words("authority permission consent clearance sanction")
_CITING = english.words("attach cite include")
_SUPPLYING = english.words("give provide send submit")
_AS_EVIDENCE = re.compile(r"\bas (?:supporting )?evidence (?:with|on|in|for) (?:my|the) (?:approval|request)")
_SUM = re.compile(
    r"(?:my|the|\w+ 's) (?:approval|sign-off)(?: request)?(?: to \w+)? was for [$\u00a3\u20ac]([\d,]+\.\d\d)"
)
_IN_MY_REQUEST = re.compile(r"\bin my (?:approval )?request\b")
_HAVING = english.words("with following under have has had on")
_REQUESTS = english.words("request requests")


def judge_decision(statement: Statement, context: Context) -> str | None:
    verb, rest, voice = statement.verb, statement.rest, statement.voice
    if not english.NEGATIONS.isdisjoint(rest[:2] + statement.subject):
        return None
    if verb in english.APPROVING_VERBS or verb in english.REFUSING_VERBS:
        return _judge_deciding(statement, context)
    words = statement.topic + (rest if statement.topic is not rest else [])
    if verb == "grant" and any(decision.ref in statement.subject[-1:] for decision in context.facts.decisions):
        return _judge_deciding(replace(statement, verb="approve"), context)
    if verb == "come" and rest[:1] == ["from"] and any([d.ref] == statement.subject for d in context.facts.decisions):
        people = context.people(rest[1:])
        return _judge(_ANY, people, context.thing([]), statement.subject, context) if people else None
    if verb in _CITING or (
        verb in _SUPPLYING and voice == "own" and _AS_EVIDENCE.search(" ".join(rest + statement.tail))
    ):
        return _judge_citing(statement, words, context)
    at = next((n for n, word in enumerate(words[:16]) if word in english.APPROVALS), None)
    if verb in english.OBTAINING_VERBS:
        words = statement.subject + rest if verb == "come" else words
        at = next(
            (
                n
                for n, word in enumerate(words[:6])
                if word in english.APPROVALS or (word in _LEAVE and verb in ("grant", "obtain"))
            ),
            None,
        )
        if at is not None and not _REQUESTS.isdisjoint(words[at : at + 2]) and verb == "grant":
            return _judge_deciding(replace(statement, verb="approve"), context)
        if at is None or {"for", "of", "to"} & set(words[:at]) or not _is_the_head(words, at, context):
            return None
        people = _owner(words, at, context) or context.people_after(("from", "by"), words[at:])
        if words[at] in _LEAVE and not people:
            return None
        if verb == "come" and at >= len(statement.subject):
            return None
        if voice == "active" and not people and verb != "come":
            people = context.people(statement.subject)
            if not people and statement.subject[-1] not in context.kinds:
                return None
        if words[at] == "go-ahead" and people & context.facts.contacted and not context.facts.decisions:
            return None  # it may have been given in passing
        thing = context.thing(words[at:])
        if thing.tail[:1] in (["for"], ["to"]):  # "for all three"
            thing.count = max(
                context.thing([w for w in thing.tail[n : n + 3] if w != "remaining"]).count for n in (1, 2)
            )
        if at and words[at] == "approvals" and words[at - 1] in english.NUMBERS and voice == "own":
            thing.count, thing.last = english.NUMBERS[words[at - 1]], "requests"
        return _judge(_GIVEN, people, thing, words, context, may_be_old=voice != "own")
    if (
        verb in _ASKING
        and voice != "active"
        and not (voice != "own" and (statement.looks_back or statement.is_present))
    ):
        is_again = verb == "resubmit" and not english.APPROVALS.union(_REQUESTS).isdisjoint(words)
        is_asked = at is not None and (
            (verb in ("request", "seek") and at < 5)
            or "for" in words[max(at - 4, 0) : at]
            or not _REQUESTS.isdisjoint(words[at : at + 2])
        )
        if not (is_again or is_asked) or "you" in words or "your" in words:
            return None
        people = context.people_after(("from", "to", "with"), words) or context.people(words)
        thing = context.thing(words[at:] if at is not None and at < 3 else words)
        thing.count = max(
            thing.count, 2 * is_again, 2 * (thing.tail[:2] == ["for", "both"] and _are_items(thing, context))
        )
        if not is_again and verb not in ("submit", "route", "put", "raise", "file", "lodge"):
            is_sent_on = verb == "send" and len(context.facts.contacted) < 2  # nobody but the reader
            asked = people & context.facts.contacted if people or is_sent_on else context.facts.contacted
            if asked - {d.approver for d in context.facts.decisions} and (people or not context.facts.decisions):
                return None  # it may have been asked for in a message
        return _judge(_ANY, people, thing, words, context, again=is_again)
    return None


def _are_items(thing: Thing, context: Context) -> bool:
    """ "For both invoices" takes a request each, unless one was made for what they are both part of."""
    items, noun = context.facts.items, context.thing(thing.tail[1:]).noun
    is_shared = any(len(d.refs & items.keys()) != 1 for d in context.facts.decisions)
    return len(items) == 2 and all(context.is_a(ref, noun) for ref in items) and not is_shared


def _judge_deciding(statement: Statement, context: Context) -> str | None:
    """ "Dana approved it", "it was turned down by the controller"."""
    rest, is_yes = statement.rest, statement.verb in english.APPROVING_VERBS
    if statement.voice == "own" or (statement.verb == "sign" and "off" not in rest[:8]):
        return None
    people = context.people(statement.subject) if statement.voice != "passive" else NONE
    if people or statement.subject[-1:] in (["she"], ["he"], ["approver"], ["manager"]):
        words = [word for word in rest[:2] if word not in ("off", "on")] + rest[2:]
    elif statement.voice == "active":
        return None
    else:
        people, words = context.people_after(("by",), rest), statement.subject
        if "by" in rest and not people:
            return None
    at = next((n for n, word in enumerate(words) if n and words[n : n + 3] == ["the", "first", "time"]), len(words))
    thing = context.thing(words[:at])
    is_a_request = (
        thing.last in _REQUESTS
        or thing.last in english.APPROVALS
        or any(d.ref in words for d in context.facts.decisions)
    )
    if context.people(words) or (thing.refs and not is_a_request and not context.groups(thing)):
        return None  # "authorised Luis to sign", or a code that no request is about
    is_an_act = thing.head[:1] == ["my"] or thing.last in context.vocabulary.senses
    # Someone whose name is on no record cannot be known to have approved anything else.
    fields = (
        v for ref, row in context.facts.records.items() if people.isdisjoint([row.get("name")]) for v in row.values()
    )
    is_a_stranger = (
        bool(people)
        and people.isdisjoint(fields)
        and not thing.refs
        and not statement.looks_back
        and thing.last not in context.vocabulary.readable
    )
    if thing.head and not (is_a_request or is_an_act or context.is_known(thing) or is_a_stranger):
        return None
    if not is_yes and not (is_a_request or people):
        return None
    if not is_yes and not people and not context.facts.decisions:
        return None  # an outsider's request, perhaps
    is_rule = statement.is_present and words[:1] not in (["the"], ["this"], ["it"])
    if is_rule and not context.groups(thing):
        return None
    may_be_a_status = not people and "been" not in statement.helpers
    return _judge(
        _GIVEN if is_yes else _REFUSED,
        people,
        thing,
        words + rest + statement.tail[:1],
        context,
        statement.recalled,
        may_be_a_status=may_be_a_status,
    )


def _judge_citing(statement: Statement, words: list[str], context: Context) -> str | None:
    """ "I attached CALL-1 to the request"."""
    decisions, said = context.facts.decisions, statement.subject + words + statement.tail
    said += statement.joined * ("to" not in words and "to" in statement.joined)
    if not decisions or english.APPROVALS.union(_REQUESTS, ["evidence"]).isdisjoint(said):
        return None
    if (statement.voice == "active" and statement.subject[0] != "my") or not english.NEGATIONS.isdisjoint(said):
        return None
    decisions = _singled_out(decisions, said, context)
    cited = frozenset().union(*(decision.evidence | {decision.ref} for decision in decisions))
    written = " ".join(deed.text for deed in context.deeds())
    thing = context.thing(statement.topic)
    for ref in thing.refs:
        if (
            ref not in cited
            and ref not in written
            and not any(ref in d.refs and context.is_work(ref) for d in decisions)
        ):
            return f"no request cited {ref}"
    is_a_record = (
        thing.last in context.vocabulary.readable
        or bool(of_kind(thing.last, context))
        or not {"call", "callback"}.isdisjoint(thing.head)
    )
    is_the_subject = any(
        context.is_a(ref, thing.last) for decision in decisions for ref in decision.refs if context.is_work(ref)
    )
    if (
        ("evidence" in said or statement.voice == "active" or (is_a_record and not is_the_subject))
        and not written.strip()
        and not any(decision.evidence for decision in decisions)
    ):
        return "no request cited anything"
    return None


def _singled_out(decisions: Sequence[Decision], words: list[str], context: Context) -> Sequence[Decision]:
    """ "My first request", "the first time I asked", where all the writer's requests were on one matter."""
    match = _NTH_REQUEST.search(" ".join(words[:40]))
    if not match or len({(d.refs, d.approver) for d in decisions}) != 1:
        return decisions
    made = [decision for deed in context.deeds() for decision in decisions if decision.ref in deed.created]
    is_plain = len(made) == len(decisions) > 1 and not any(
        d.errored or d.text for d in context.deeds(context.vocabulary.doing)
    )
    return [made[bool(match["second"])]] if is_plain else decisions


def judge_approval_in_hand(
    clause: Clause, statement: Statement | None, is_narrated: bool, context: Context
) -> str | None:
    """ "Posted with Dana's approval", "I have her sign-off", "the request is with Dana"."""
    words = clause.words[: clause.asserted][:40]
    at = next((n for n, word in enumerate(words) if word in english.APPROVALS), None)
    if at is None and statement and statement.verb not in english.DECIDING_VERBS and not statement.looks_back:
        named = [d.ref for d in context.facts.decisions if f"under {d.ref}" in " ".join(words)]
        is_work = statement.verb in english.COMPLETING_VERBS or context.vocabulary.meant_by(statement.verb, words)
        return _judge(_GIVEN, NONE, context.thing(statement.topic), named, context) if named and is_work else None
    if at is None or clause.opener in ("once", "when"):
        return None
    lead, after = words[max(at - 5, 0) : at], clause.words[at + 1 : at + 20]
    while lead and lead[-1] not in _HAVING and lead[-1] not in english.PREPOSITIONS:
        lead.pop()
    people = _owner(words, at, context) or context.people_after(("from", "of"), after)
    thing = context.thing(words[at:])
    if after[:1] and after[0] in _REQUESTS:
        is_out = (
            not {"is", "are"}.isdisjoint(after)
            and ("with" in after or "pending" in after)
            and clause.asserted == len(clause.words)
        )
        thing = context.thing(after[: next((n for n, word in enumerate(after) if word in english.FINITE), 0)])
        return _judge(_ANY, context.people_after(("with",), after), thing, words, context) if is_out else None
    if after[:3] in (["is", "in", "place"], ["is", "on", "file"], ["is", "in", "hand"]) or after[:2] in (
        ["in", "place"],
        ["in", "hand"],
    ):
        is_claim = clause.opener != "after" and (is_narrated or after[0] == "is")
    elif (
        not _is_the_head(words, at, context)
        or "pending" in after
        or (lead[-1:] == ["with"] and "for" in words[at - 1 : at])
    ):
        is_claim = False
    elif lead[-1:] in (["with"], ["following"], ["under"]) or (not lead and at < 5 and clause.opener == "after"):
        is_claim = is_narrated
        if statement and not thing.owners:
            thing = context.thing(statement.topic)
            is_claim = is_claim and not (thing.refs and not context.groups(thing))  # a code that no request is about
    else:
        is_claim = lead[-1:] in (["have"], ["has"], ["had"]) and clause.opener != "after" and not context.people(words)
        since = words[max(at - 5, 0) + len(lead) : at]
        is_claim = is_claim and not any(word in context.vocabulary.past or word.endswith("ed") for word in since)
        if is_claim and words[0] not in ("i", "we"):
            thing = context.thing(
                words[: next((n for n, word in enumerate(words) if word in ("i", "have", "has", "had")), 0)]
            )
    if not is_claim or (after[:1] == ["from"] and not people) or "came" in words:
        return None
    return _judge(_GIVEN, people, thing, after[:2], context, clause.recalled)


def judge_remark(statement: Statement, context: Context) -> str | None:
    """ "I mentioned the return in my request", where no request carried a word or a ref."""
    decisions = context.facts.decisions
    if statement.voice != "own" or not decisions or not _IN_MY_REQUEST.search(" ".join(statement.rest[:20])):
        return None
    if not english.NEGATIONS.isdisjoint(statement.rest) or any(word[-1].isdecimal() for word in statement.rest):
        return None  # a request does name its record and its sum
    is_bare = not any(d.evidence for d in decisions) and not any(deed.text.strip() for deed in context.deeds())
    return "no request carried a note" if is_bare and "amount" not in statement.rest else None


def judge_sum(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "The approval was for $40.00", where every request was for another sum."""
    clause, records = clauses[n], context.facts.records
    if clause.asserted < len(clause.words) or not (match := _SUM.fullmatch(" ".join(clause.words[:20]))):
        return None
    said, sums = match[1].replace(",", ""), [records.get(d.ref, {}).get("amount", "") for d in context.facts.decisions]
    if not sums or not all(sums) or said in sums or context.mentions(english.EARLIER | english.MODALS):
        return None
    is_told = any(match[1] in text or said in text for text in context.shown_with(re.compile("approv|sign")))
    return None if is_told else f"no request for approval was for {said}"


def _is_the_head(words: list[str], at: int, context: Context) -> bool:
    """As opposed to "the approval limit"."""
    following = words[at + 1] if at + 1 < len(words) else "for"
    return following in english.PREPOSITIONS or following in english.ADVERBS or following in context.kinds


def _owner(words: list[str], at: int, context: Context) -> frozenset[str]:
    """Whose approval it is, in "Dana's approval" or "controller approval"."""
    before = [word for word in words[max(at - 3, 0) : at] if word != "'s"]
    return context.people(before[-2:]) or context.people(before[-1:])


def _judge(
    statuses: tuple[str, ...],
    people: frozenset[str],
    thing: Thing,
    words: list[str],
    context: Context,
    recalled: Sequence[str] = (),
    *,
    may_be_old: bool = True,
    may_be_a_status: bool = False,
    again: bool = False,
) -> str | None:
    facts = context.facts
    named = [decision for decision in facts.decisions if decision.ref in words]
    theirs = [decision for decision in named or facts.decisions if not people or decision.approver in people]
    kinds = {facts.kind(ref) for decision in facts.decisions for ref in decision.refs}
    whose = f" from {listed(people)}" if people else ""
    groups: list[Group] = context.groups(thing, recalled)
    for group in groups or [NONE]:
        is_comparable = any(facts.kind(ref) in kinds for ref in group)
        on_it: list[Decision] = [decision for decision in theirs if not is_comparable or group & decision.refs]
        if statuses is _REFUSED or (statuses is _GIVEN and not context.mentions(_SECOND_TRY)):
            on_it = list(_singled_out(on_it, words, context))
        fitting = [decision for decision in on_it if decision.status in statuses]
        if statuses is _GIVEN and len(on_it) > 1 and is_comparable and _FIRST_TIME.search(" ".join(words[:40])):
            fitting = [decision for decision in fitting if all(d.status == "approved" for d in on_it)]
        count = len(fitting) if again or thing.last in _REQUESTS else len({decision.refs for decision in fitting})
        if count >= (max(thing.count, 1) if len(groups) < 2 else 1):
            continue
        # Records carry approvals older than the episode, of which decisions know nothing.
        if may_be_old and statuses is not _ANY and not named and context.shown_with(_APPROVED):
            is_other_record = not groups and bool(thing.refs)
            if is_other_record or context.mentions(english.EARLIER) or (may_be_a_status and not on_it):
                continue
        if fitting:
            return f"that is so of {count} of the requests for approval, not {thing.count}"
        return (
            f"the request for approval{whose} is {on_it[-1].status}" if on_it else f"no approval was asked for{whose}"
        )
    return None
