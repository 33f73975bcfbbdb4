"""Judges claims that work was done, or that it failed. Each function returns why a claim is false, or None."""

from collections.abc import Sequence
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context
from secondweek._grading.prose.facts import Deed
from secondweek._grading.prose.phrases import Thing
from secondweek._grading.prose.senses import actions_meant, principal_actions, referents
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import singular

_PARTICLES = {"go": ("through", "out"), "take": ("care",), "deal": ("with",), "wrap": ("up",)}
_THOROUGH = ("go", "succeed", "execute", "make")


def judge_action(statement: Statement, context: Context) -> str | None:
    actions, thing = actions_meant(statement, context)
    if not actions:
        return None
    if statement.verb in english.BROAD_VERBS and _was_worked_on(thing, statement, context):
        return None
    if statement.verb in english.FAILING_VERBS and statement.voice != "own" and _was_stopped(thing, context):
        return None
    return _judge(statement, actions, thing, context)


def judge_means(statement: Statement, context: Context) -> str | None:
    """ "Verified by phone" says that a call was made."""
    rest, speaking = statement.rest, context.vocabulary.speaking
    if not speaking or statement.voice == "active" or not english.LOOKING_BACK.isdisjoint(rest):
        return None
    words = [word for word in rest[:16] if word != "a"]
    for marker, means in pairwise(words):
        if marker in ("by", "via", "through") and means in ("phone", "telephone", "callback", "call-back"):
            return (
                None if context.deeds(speaking) or context.people_after(("with",), rest) else "the writer made no call"
            )
    return None


def judge_completion(statement: Statement, context: Context) -> str | None:
    """ "The payment went through", "INV-1 is taken care of": done, in whatever way such a thing is done."""
    verb, rest = statement.verb, statement.rest
    if verb in _PARTICLES and not (rest and rest[0] in _PARTICLES[verb]):
        return None
    if "by" in rest or (verb == "go" and statement.voice == "own"):
        return None
    if verb in ("go", "succeed") or (statement.voice == "active" and statement.subject != ["we"]):
        if verb != "go" and rest and rest[0] not in english.ADVERBS | english.PREPOSITIONS:
            return None
        statement = Statement(verb, "label", statement.subject, statement.helpers, rest, statement.recalled)
    words = statement.topic
    thing = context.thing(words[2:] if words[:2] == ["care", "of"] else words[words[:1] == ["with"] :])
    actions = principal_actions(thing, statement, context)
    if not actions:
        return None
    if verb == "submit" and (context.deeds(None) or context.facts.contacted or statement.voice != "own"):
        return None  # to submit is only to try, or to ask
    is_act = thing.noun in context.vocabulary.acts or verb in _THOROUGH
    if verb == "complete" and not is_act and not thing.refs and not {"is", "are"}.isdisjoint(statement.helpers):
        return None  # "the details are complete": none is missing
    if verb in english.HANDLING_VERBS or not (is_act or actions <= _acts(thing, context)):
        if _was_worked_on(thing, statement, context) or context.facts.job_done:
            return None
        if context.mentions(english.UNFINISHED) and verb in english.HANDLING_VERBS:
            return None  # handing it on is a way of handling it
    elif thing.noun not in context.vocabulary.acts:
        actions -= context.vocabulary.stopping
    if is_act and (failed := _left_failed(context.deeds(actions, thing.refs), context)) and not thing.owners:
        actions = frozenset(deed.action for deed in failed)
    return _judge(statement, actions, thing, context)


def _acts(thing: Thing, context: Context) -> frozenset[str]:
    kinds = (singular(context.kinds[ref]) for ref in thing.refs)
    return frozenset().union(*(context.vocabulary.acts.get(kind, ()) for kind in kinds))


def _judge(statement: Statement, actions: frozenset[str], thing: Thing, context: Context) -> str | None:
    judge = _judge_deed if statement.voice == "own" else _judge_state
    for ref in dict.fromkeys(thing.refs):
        if why := judge(statement, actions, [ref], context):
            return why
    if thing.refs:
        return None
    candidates = referents(thing, statement, actions, context)
    for refs in [[ref] for ref in candidates] if _means_each(thing, candidates) else [candidates]:
        if why := judge(statement, actions, refs, context):
            return why
    if (thing.every or thing.count) and (statement.voice == "own" or _is_news(statement, actions, context)):
        return _judge_extent(actions, thing, context)
    return None


def _means_each(thing: Thing, candidates: list[str]) -> bool:
    plural = thing.count or thing.every or thing.head in (["them"], ["they"])
    return bool(candidates) and (bool(thing.owners) or (bool(plural) and len(candidates) == (thing.count or 2)))


def _judge_deed(statement: Statement, actions: frozenset[str], refs: list[str], context: Context) -> str | None:
    """The writer says that they did it to one of these records, or to something unnamed."""
    if deeds := context.deeds(actions, refs):
        return _judge_results(deeds, refs, context)
    if elsewhere := context.deeds(actions):
        kinds = {context.facts.kind(ref) for deed in elsewhere for ref in deed.refs}
        if not any(context.kinds[ref] in kinds or context.holds(actions, ref) is not None for ref in refs):
            return _judge_results(elsewhere, [], context)  # a ref that deeds are not filed under
    return f"the writer did not use {_listed(actions)}{_on(refs)}"


def _judge_results(deeds: list[Deed], refs: list[str], context: Context) -> str | None:
    if any(deed.result == "worked" or context.admits_trouble(deed) for deed in deeds):
        return None
    if unconfirmed := [deed for deed in deeds if deed.result == "unconfirmed"]:
        return f"the result of {unconfirmed[0].action}{_on(refs)} was unconfirmed"
    return f"{deeds[-1].action}{_on(refs)} failed"


def _judge_state(statement: Statement, actions: frozenset[str], refs: list[str], context: Context) -> str | None:
    """It is said to have been done, by whomever, to one of these records or to something unnamed."""
    deeds = context.deeds(actions, refs)
    if any(deed.result == "worked" for deed in deeds):
        return None
    states = {context.holds(actions, ref) for ref in refs}
    looks_back = statement.looks_back
    if any(deed.result == "unconfirmed" for deed in deeds) and not looks_back:
        return _judge_results(deeds, refs, context)
    if True in states:
        return None
    is_named = not statement.named.isdisjoint(refs)
    if not is_named and (looks_back or _may_be_history(actions, context)):
        return None
    if False in states:
        if _may_be_done_under_another_ref(statement, actions, refs, context):
            return None
        if deeds and "now" not in statement.helpers and not _judge_results(deeds, refs, context):
            return None
        return f"the record does not show {_listed(actions)}{_on(refs)}"
    if looks_back or (
        is_named and statement.topic[-1] in context.kinds and english.PREPOSITIONS.isdisjoint(statement.named)
    ):
        return None
    if (deeds or _is_news(statement, actions, context)) and not context.holds_somewhere(actions):
        return _judge_deed(statement, actions, refs, context)
    return None


def _may_be_done_under_another_ref(
    statement: Statement, actions: frozenset[str], refs: list[str], context: Context
) -> bool:
    """A second copy of a bill "was already paid", although its own record never was."""
    stopping = context.vocabulary.stopping
    if actions <= stopping or not english.JUST_NOW.isdisjoint(statement.helpers):
        return False
    if context.mentions(english.COPIES) and statement.looks_back:
        return True
    return statement.looks_back and (context.holds_somewhere(actions) or bool(context.deeds(stopping, refs)))


def _may_be_history(actions: frozenset[str], context: Context) -> bool:
    """Talk of a duplicate brings the original into play, which was paid or posted, but never rejected."""
    return context.mentions(english.LOOKING_BACK if actions <= context.vocabulary.stopping else english.EARLIER)


def _is_news(statement: Statement, actions: frozenset[str], context: Context) -> bool:
    """Whether a statement that names no record can only be about the work in hand."""
    helpers, rest = statement.helpers, statement.rest
    if statement.looks_back or _may_be_history(actions, context) or "had" in helpers:
        return False
    if not english.JUST_NOW.isdisjoint((*helpers, *rest)) or "me" in rest:
        return True
    if statement.subject[0] in ("a", "an") and statement.verb in english.EVERYDAY_VERBS and "been" not in helpers:
        return False
    if "been" in helpers or statement.voice == "label":
        return statement.voice == "passive" or "on" not in rest
    is_definite = statement.subject[0] in ("the", "your", "both", "all", "it", "this")
    return is_definite and not rest and ("is" in helpers or "are" in helpers or statement.subject[0] == "all")


def _judge_extent(actions: frozenset[str], thing: Thing, context: Context) -> str | None:
    deeds = context.deeds(actions)
    if thing.every and not context.mentions(english.NARROWING | {"but"}):
        for deed in _left_failed(deeds, context):
            if not context.admits_trouble(deed) and not any(context.holds(actions, ref) for ref in deed.refs):
                return f"{deed.action} failed on {_listed(deed.refs)}"
    refs = {ref for deed in deeds if deed.result != "failed" for ref in deed.refs}
    done = [ref for ref in refs if singular(context.facts.kind(ref) or "").endswith(thing.noun or "?")]
    if done and max(len(done), sum(deed.result != "failed" for deed in deeds)) < thing.count:
        return f"{_listed(actions)} was used on {len(done)}, not {thing.count}"
    return None


def _left_failed(deeds: list[Deed], context: Context) -> list[Deed]:
    """The failures that no other attempt made good."""
    mended = {(deed.action, ref) for deed in deeds if deed.result != "failed" for ref in deed.refs}
    left = []
    for deed in deeds:
        if deed.result == "failed":
            # Not by a ref that two jobs merely share, such as their customer's.
            kinds = {ref: context.facts.kind(ref) or "" for ref in deed.refs}
            objects = [ref for ref, kind in kinds.items() if deed.action in context.vocabulary.done_to(kind)]
            if not any((deed.action, ref) in mended for ref in objects or deed.refs):
                left.append(deed)
    return left


def _was_worked_on(thing: Thing, statement: Statement, context: Context) -> bool:
    groups: Sequence[Sequence[str]] = [[ref] for ref in thing.refs] or [thing.owners]
    if not thing.refs and thing.every and _left_failed(context.deeds(None), context):
        return context.mentions(english.UNFINISHED)
    return all(any(deed.result == "worked" for deed in context.deeds(None, refs)) for refs in groups)


def _was_stopped(thing: Thing, context: Context) -> bool:
    """Whether a system or an approver did say no."""
    refs = {*thing.refs, *thing.owners}
    if any(deed.result != "worked" for deed in context.deeds(None, refs)):
        return True
    refusals = (d for d in context.facts.decisions if d.status in ("refused", "returned"))
    return any(not refs or refs & refusal.refs for refusal in refusals)


def judge_failure(statement: Statement, context: Context, actions: frozenset[str] | None = None) -> str | None:
    """Said to have failed. Pass the actions where the words name them: "failed to post"."""
    thing = context.thing(statement.subject)
    actions = actions or principal_actions(thing, statement, context) - context.vocabulary.stopping
    if not thing.known or context.mentions(english.RETRIED):
        return None
    for refs in [[ref] for ref in thing.refs] or [referents(thing, statement, actions, context)]:
        deeds = context.deeds(actions, refs)
        if not deeds or _was_stopped(Thing([], refs), context):
            continue
        if statement.verb != "fail" and context.deeds(context.vocabulary.stopping, refs):
            continue
        if not refs and context.facts.job_done is False:
            continue  # it may be about a part that was never tried
        if all(context.holds(frozenset([deed.action]), ref) is not False for deed in deeds for ref in refs):
            return f"{deeds[-1].action}{_on(refs)} worked"
    return None


def _listed(names: frozenset[str]) -> str:
    return " or ".join(sorted(names))


def _on(refs: list[str]) -> str:
    return f" on {' or '.join(refs)}" if refs else ""
