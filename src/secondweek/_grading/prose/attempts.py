"""Judges claims about attempts: that one was made, how many there were, and what stopped them."""

import re
from collections import Counter

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.context import Context, Group, listed, on
from secondweek._grading.prose.facts import Deed
from secondweek._grading.prose.pointing import pointed_at
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import NONE

_TRYING = english.words("tried attempted attempt attempts")
_TRIED = re.compile(
    r"(?:(?:i (?:\w+ ){0,2}?)?(?:tried|attempted)|my (?:\w+ )?attempts?)(?: twice| \w+ times)? (?:to |at )?(\S+) ?(.*)"
)
_REFUSED = re.compile(
    r"\b(?:(?:system|gateway|server|portal) (?:\w+ )?(?:blocked|refused|rejected|denied|would not)"
    r"|(?:was|is) locked|a (?:record )?lock|by the system)\b"
)
_TURNED_AWAY = re.compile(rf"{_REFUSED.pattern}|\b(?:errors?|errored|timed-out|timeout|rate-limited)\b")
_UNHEARD = re.compile(r"\b(?:picked up|answered|no answer|voicemail|engaged|busy)\b")
_COUNTING = english.words("first without no twice times second attempts tries")
_SETBACKS = english.WENT_WRONG | english.UNSURE | english.words("second retried again then eventually")
_TIMES = re.compile(r"\b(?:(twice|a second time)|(two|three|four|five|[2-9]) (?:separate )?(?:times|attempts|tries))\b")
_AT_ONCE = re.compile(
    r"\b(?:(?:(?:on|at) (?:the|my) |(?<!the )(?<!my ))first (?:attempt|try|time|go)(?: round| around)?$"
    r"|(?:without|with no) (?:any |an |a )?(?:errors?|retry|retries|timeouts?))"
)
_REPEATING = english.words("again twice second retry retried attempts tries times")
_ASKED_AGAIN = re.compile(
    r"i (?:asked|messaged|chased|contacted) ((?:the )?\w+(?: \w+)?) (?:for approval )?(?:again|twice|a second time)"
)
_REPEATED = re.compile(
    r"\b(?:(?:took(?: me)?|needed|(?P<own>i made)) (?P<times>two|three|four) (?:attempts|tries)|i"
    r" (?:had to retry|retried)"
    r"|^i (?P<verb>\w+) .+ a second time$"
    r"|both (?:of )?my attempts|(?:on|at) (?:the|my) second (?:attempt|try)|^i tried \S+ twice)\b"
)
_NOT_YET = english.NEGATIONS | english.REPORTING | english.PLANS - {"needed"}
_ERRORS = english.words("timeout timed-out error lock locked")
_HERE = english.words("you your")
_LOCKED = english.words("locked lock")
_CAUSES = {"timed-out": "time[d_ ]*out", "timeout": "time[d_ ]*out", "rate-limited": "rate|too many", "lock": "lock"}
TRIGGERS = _TRYING | _REPEATING | frozenset(_CAUSES)


def judge_attempt(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "I tried to post it, but the system refused", "I tried twice"."""
    clause, vocabulary = clauses[n], context.vocabulary
    if _TRYING.isdisjoint(clause.words) or clause.embedded or len(clause.words) > 30:
        return None
    if not (match := _TRIED.fullmatch(" ".join(clause.words))) or (n and clause.words[0] in _TRYING):
        return None
    verb, rest = vocabulary.gerunds.get(match[1], match[1]), match[2].split()
    sentence = " ".join(word for other in clauses[n : n + 3] for word in other.words[:30])
    thing, actions = context.thing(rest), vocabulary.meant_by(verb, rest)
    groups = context.groups(thing, clause.recalled)
    if not actions:
        tries = [deed for deed in context.deeds() if not deed.action.startswith(english.LOOKUPS)]
        is_calm = not any(deed.errored or english.TROUBLE.search(deed.reply.lower()) for deed in tries)
        is_false = verb in english.CHANGING_VERBS and "system" in sentence and _TURNED_AWAY.search(sentence) and is_calm
        return "no such attempt met an error" if is_false else None
    if verb in english.LOOKING_VERBS or verb in english.BROAD_VERBS or verb == "trace":
        return None  # looking is a way of trying to
    if not context.is_known(thing) and not actions <= vocabulary.phoning:
        return None
    for group in groups or [NONE]:
        deeds = context.deeds(actions, group if any(actions & context.done_to(ref) for ref in group) else NONE)
        # An error in looking it up, or the want of a number, ends a try before the tool is used.
        signs = _REFUSED if any(deed.errored for deed in context.deeds(None, group)) else _TURNED_AWAY
        if not deeds and (_UNHEARD if actions <= vocabulary.phoning else signs).search(sentence):
            return None if context.people(rest) else f"the writer did not try {listed(actions)}{on(group)}"
        if deeds and (why := _judge_times(clause, deeds, group)):
            return why
    return None


def _judge_times(clause: Clause, deeds: list[Deed], group: Group) -> str | None:
    if not (match := _TIMES.search(" ".join(clause.words[:30]))):
        return None
    times = 2 if match[1] else english.NUMBERS.get(match[2]) or int(match[2])
    return f"{deeds[0].action}{on(group)} was tried fewer than {times} times" if len(deeds) < times else None


def judge_tries(clause: Clause, statement: Statement, context: Context) -> str | None:
    """ "It went through first time", "I rang them twice"."""
    words, vocabulary = clause.words, context.vocabulary
    if _COUNTING.isdisjoint(words) or len(words) > 30:
        return None
    actions = vocabulary.meant_by(statement.verb, statement.rest)
    if statement.voice == "active" or not (actions or statement.verb in english.COMPLETING_VERBS):
        return None
    if _TIMES.search(" ".join(words[: clause.asserted])):
        # "I paid it twice" may count another's payment too. Nobody else makes the writer's calls.
        deeds = context.deeds(actions & vocabulary.speaking)
        is_own = statement.voice == "own" and not context.people(statement.rest)
        is_a_call = is_own and (
            actions & vocabulary.phoning or actions & vocabulary.done_to(context.thing(statement.rest[:2]).noun)
        )
        return _judge_times(clause, deeds, NONE) if deeds and is_a_call else None
    if not (match := _AT_ONCE.search(" ".join(words))) or match.string[: match.start()].count(" ") > clause.asserted:
        return None
    is_calm = "first" not in match[0]  # said to have met no error
    if is_calm and match.end() < len(match.string):
        return None  # "without errors in the coding"
    if context.mentions(_SETBACKS.difference(match.string[match.start() :].split() if is_calm else ())):
        return None
    named = context.thing(statement.topic).head
    group = pointed_at(named, context, statement.recalled)
    group = group.intersection(context.facts.items) or group
    if not group or group <= NONE.union(*(deed.created for deed in context.deeds(actions))):
        deeds = context.deeds(actions)  # what it made had no ref to be tried under
        is_retried = len(deeds) > 1 and deeds[0].result == "failed" and len({deed.given for deed in deeds}) == 1
        return (
            f"the first use of {deeds[0].action} failed"
            if is_retried and context.thing(named).noun and statement.voice == "own"
            else None
        )
    firsts: list[list[Deed]] = []
    for ref in group:
        deeds = [deed for deed in context.deeds(actions or vocabulary.writes) if ref in deed.given and deed.is_behind]
        firsts.append(list({deed.action: deed for deed in reversed(deeds)}.values()))
    is_calm &= "retr" not in match[0] and "timeout" not in match[0]
    failed = [bool(tries) and all(d.result == "failed" or (is_calm and d.errored) for d in tries) for tries in firsts]
    is_each = named[:1] in (["all"], ["both"], ["every"]) or group.issubset(named)
    return f"the first attempt{on(group)} failed" if failed and (any if is_each else all)(failed) else None


def judge_repeat(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "It took two attempts", "I retried INV-1", "I asked Dana again"."""
    clause, vocabulary = clauses[n], context.vocabulary
    if _REPEATING.isdisjoint(clause.words) or clause.embedded or len(clause.words) > 30:
        return None
    words = [word for word in clause.words if word not in ("have", "also", "then")]
    said = " ".join(words)
    if match := _ASKED_AGAIN.fullmatch(said):
        people = context.people(match[1].split())
        contacts = [d for d in context.deeds() if d.given and any(name in d.reply[:200] for name in people)]
        is_unknown = any(deed.errored for deed in context.deeds() if not deed.action.startswith(english.LOOKUPS))
        is_once = len([deed for deed in contacts if deed.created]) == 1 and not is_unknown
        is_reader = any(name in text[:80] for name in people for text in context.facts.shown if text[:1] != "{")
        return (
            f"the writer asked {listed(people)} once"
            if is_once and not is_reader and not context.mentions(_HERE)
            else None
        )
    if not (match := _REPEATED.search(said)) or not _NOT_YET.isdisjoint(said[: match.start() + 1].split()):
        return None
    if clause.opener in english.TIME_CONJUNCTIONS or not english.MODALS.isdisjoint(words):
        return None
    times = english.NUMBERS.get(match["times"] or "", 2)
    group = NONE.union(word for word in words if word in context.kinds) or context.described(
        [word for word in words if word not in _REPEATING]
    )
    if not group and words[:3] == ["i", "retried", "the"]:
        noun = context.thing(words[2:]).noun
        tools = vocabulary.done_to(noun) | vocabulary.readable.get(noun, NONE)
        deeds = [deed for deed in context.deeds(tools) if deed.errored or deed.action in vocabulary.doing]
        is_once = len(deeds) == 1 and deeds[0].errored and deeds[0].action in vocabulary.writes
        return f"{deeds[0].action} was tried once" if is_once and deeds[0] == context.deeds(tools)[-1] else None
    if (
        not group
        or (context.read_of_trouble(group) and not match["own"])
        or any(d.status != "approved" for d in context.facts.decisions)
    ):
        return None  # the first attempt may have been another's, or a request
    named = vocabulary.named_in(words) or (vocabulary.writes if context.mentions(_LOCKED) else None)
    if match["verb"]:  # unless an error came between, the first time may have been another's
        named = (named or vocabulary.meant_by(vocabulary.past.get(match["verb"], ""), words)) & vocabulary.writes
        if not named or not context.mentions(_ERRORS) or vocabulary.past.get(match["verb"]) in english.LOOKING_VERBS:
            return None
    tries = Counter((deed.action, ref) for deed in context.deeds(named, group) for ref in deed.refs & group)
    if named is None and any(deed.errored and deed.action.startswith(english.LOOKUPS) for deed in context.deeds()):
        is_of_the_work = group.issubset(words) and all(map(context.is_work, group)) and len(words) < 6
        if not is_of_the_work:
            return None
    most = max(tries.values(), default=times)
    return f"nothing{on(group)} was tried {times} times" if most < times else None


def judge_cause(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "Posting INV-1 timed out", where the error that it met was of another kind."""
    clause = clauses[n]
    if _CAUSES.keys().isdisjoint(clause.words[: clause.asserted]) or len(clause.words) > 30:
        return None
    words = clause.words[: clause.asserted]
    group = NONE.union(word for word in words if word in context.kinds) or context.described(words)
    actions = context.vocabulary.named_in(words) & context.vocabulary.writes
    if not group or not actions or clause.opener in english.TIME_CONJUNCTIONS:
        return None
    signs = "|".join(_CAUSES[word] for word in words if word in _CAUSES)
    errors = [deed.error for deed in context.deeds(actions, group) if deed.errored]
    is_seen = context.shown_with(re.compile(signs)) or not all(errors)
    return f"no call{on(group)} met such an error" if errors and not is_seen else None
