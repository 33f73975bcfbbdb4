"""Judges claims that something failed, was tried again, or is still as it was."""

import re

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.context import Context, Group, on
from secondweek._grading.prose.facts import Deed
from secondweek._grading.prose.pointing import pointed_at
from secondweek._grading.prose.vocabulary import NONE

_FAILED = re.compile(
    r"\b(?:failed|bounced|errored|timed-out|unsuccessful|rate-limited|crashed|stuck|locked"
    r"|(?P<stopped>rejected|declined|refused|blocked|denied)"
    r"|(?:hit|got|gave|threw|returned|with|met|into|by)(?: \S+){0,6} (?:error|timeout|lock)s?"
    r"|(?P<unable>could not|unable to|not able to|would not)"
    r"|(?:not|never|neither|none)(?: \S+){0,5}? (?:(?:go|gone|went|get|got) (?:through|in)|succeed(?:ed)?|successful"
    r"|work(?:ed)?|load(?:ed)?|connect(?:ed)?|take(?: effect)?$|land(?:ed)?|to open|an answer))\b"
)
_LASTING = re.compile(
    r"\b(?:(?<!was )(?<!were )still|never|stuck|remains?|neither|none|either|at all|(?:has|have) not"
    r"|every (?:time|attempt)|gave up"
    r"|(?:both|all) (?:my |two |three )?(?:attempts|tries|times|failed)"
    r"|could not|would not|unable|not able|stayed|not (?:\w+ed|sent|paid))\b"
)
_RETRY = re.compile(r"\b(?:i (?:\w+ )?retried|(?:retry|second (?:attempt|try|go)) (?P<won>went|worked|succeeded))\b")
_SYSTEM = english.words("error errors errored timed-out timeout lock system gateway rate-limited bounced threw")
TRIGGERS = english.WENT_WRONG | english.NEGATIONS | _SYSTEM | {"stuck", "crashed"}
_ATTEMPT = english.words("i my me attempt attempts try tries tried attempted")
_UNSAID = (english.REPORTING | english.MODALS | english.words("no nothing zero if")) - {"could", "would", "either"}
_OTHERS = english.NARROWING | english.ORDINALS - {"first"} | {"one", "another", "some", *english.NUMBERS}
_HISTORY = english.LOOKING_BACK - {"already", "old"}


def judge_failure(clauses: list[Clause], n: int, context: Context) -> str | None:
    clause, vocabulary = clauses[n], context.vocabulary
    words = clause.words
    if TRIGGERS.isdisjoint(words) or clause.embedded or len(words) > 30 or not (match := _failure_in(clause, context)):
        return None
    group, actions = _about(words, context), vocabulary.named_in(words)
    if (
        paperwork := actions
        & vocabulary.done_to(context.thing(words[: words.index("for")] if "for" in words else []).noun)
        - vocabulary.writes
    ):
        actions = paperwork  # "the receipt for PAY-1 failed to send"
    if match["unable"]:  # its own verb says what was tried, and not "processing" in the name of a fee
        tried = match.string[match.end() :].split()
        actions = vocabulary.meant_by(tried[0], tried) & vocabulary.writes or actions if tried else actions
    is_guessed = not group and not actions and len(words) > 1
    if not n and len(words) == 1:  # "Failed: INV-1"
        group = _about(clauses[1].words, context) if clauses[1:] and clauses[1].opener == ":" else NONE
    elif not group and not actions and _OTHERS.isdisjoint(words):  # "the other two" are not what was last named
        group, actions = _about(list(clause.recalled), context), vocabulary.named_in(clause.recalled)
    elif not group and clause.opener == ":":
        group = _about(clauses[0].words, context)
    if not group and not actions:
        return None
    sentence = " ".join(f"{other.opener} {' '.join(other.words[:30])}" for other in clauses[max(n - 3, 0) : n + 4])
    nearby = set(sentence.split())
    on_it = context.deeds(None if group else actions, group)
    deeds = [deed for deed in on_it if deed.action in actions] or on_it
    is_a_lookup = not english.READING.isdisjoint(words)
    if not actions and english.READING.isdisjoint(nearby) and any(map(context.is_work, group)):
        deeds = [deed for deed in deeds if deed.action in vocabulary.doing]  # a lookup is not the work
    worked = [deed for deed in deeds if deed.result == "worked" and (deed.action in actions or not actions)]
    worked = [deed for deed in worked if actions or deed.action in vocabulary.writes or is_a_lookup]
    if not all(any(ref in deed.refs for deed in worked) for ref in group.intersection(context.facts.items)):
        worked = []
    if any(english.TROUBLE.search(deed.reply.lower()) for deed in worked if deed.action in vocabulary.doing):
        return None  # the call worked, and brought bad news
    if match["unable"] and not any(deed.action in actions & vocabulary.writes or is_a_lookup for deed in worked):
        return None  # what stood in the way may have been a rule
    troubled = [deed for deed in deeds if deed.errored or deed.result != "worked"]
    if not troubled and _may_be_another_error(group, actions, is_guessed, context):
        return None
    was_refused = any(d.status != "approved" and (not group or group & d.refs) for d in context.facts.decisions)
    if match["stopped"] and (context.worked(vocabulary.stopping, group) or (was_refused and _SYSTEM.isdisjoint(words))):
        return None
    is_mended = _were_mended(troubled, clauses, context) and bool(troubled or (group and worked))
    if is_mended and _LASTING.search(sentence) and not context.mentions(english.LATER) and not context.tells_of(deeds):
        is_in_order = troubled or all(context.facts.items.get(ref, True) for ref in group)
        return f"{(troubled or worked)[0].action}{on(group)} worked in the end" if is_in_order else None
    if troubled or match["unable"]:
        return None
    if context.mentions(_HISTORY) or not nearby.isdisjoint(english.MONTHS):
        return None
    is_tried = not _ATTEMPT.isdisjoint(words) or not nearby.isdisjoint(("tried", "attempted"))
    is_tried |= bool(match["stopped"]) and "system" in words and bool(worked) and not context.mentions(english.LATER)
    is_own = is_tried or (
        bool(actions) and (clause.opener == ":" or bool(deeds and actions.isdisjoint(vocabulary.writes)))
    )
    if not is_own and context.read_of_trouble(group or [word[:6] for word in words if vocabulary.named_in([word])]):
        return None
    if worked and (group or all(context.facts.items.values()) or not _SYSTEM.isdisjoint(words)):
        return f"{worked[-1].action}{on(group)} worked"
    if (
        not _SYSTEM.isdisjoint(nearby)
        and (is_tried or actions & vocabulary.writes)
        and not any(deed.errored for deed in on_it)
    ):
        return f"no call{on(group)} met an error"
    return None


def _may_be_another_error(group: Group, actions: frozenset[str], is_guessed: bool, context: Context) -> bool:
    """ "First try timed out" names nothing, and a ticket may stand for the record that it is about."""
    errors = [deed for deed in context.deeds(context.vocabulary.doing) if deed.errored]
    kinds = set(map(context.facts.kind, group))
    is_unlike = [kinds.isdisjoint(map(context.facts.kind, deed.refs)) for deed in errors]
    return any(
        unlike and (is_guessed or deed.action in actions) for deed, unlike in zip(errors, is_unlike, strict=True)
    )


def _failure_in(clause: Clause, context: Context) -> re.Match[str] | None:
    words = clause.words
    if clause.opener in english.TIME_CONJUNCTIONS or not _UNSAID.isdisjoint(words):
        return None
    match = _FAILED.search(" ".join(words))
    if not match or context.people(words) or context.people_after(("by",), words):
        return None
    before, after = match.string[: match.start()].split(), match.string[match.end() :].split()
    before = before[before[:1] == ["not"] and not context.kinds.keys().isdisjoint(before[1:2]) :]  # a cross mark
    last, following = before[-1] if before else "", after[0] if after else "on"
    is_supposed = not english.MODALS.isdisjoint(before) or (match["unable"] and "have" in after)
    is_adjective = last in english.DETERMINERS - english.PRONOUNS or last == "'s"
    # "I rejected it", "it failed the check", "timed-out items", "I would not post it".
    has_object = " " not in match[0] and following not in english.PREPOSITIONS | english.ADVERBS
    is_an_act = (has_object and not (match["stopped"] and last not in ("", "i", "we", "have"))) or (
        last in ("i", "we") and match[0] in ("would not", "stuck", "locked", match["stopped"])
    )
    is_an_act |= (
        following == "to"
        and " " not in match[0]
        and not english.LOOKING_VERBS.isdisjoint(after[1:2])
        and after[1] != "open"
    )
    return None if is_supposed or is_adjective or is_an_act or not english.NEGATIONS.isdisjoint(before) else match


def _about(words: list[str], context: Context) -> Group:
    return frozenset(word for word in words if word in context.kinds) or context.described(words)


def _were_mended(troubled: list[Deed], clauses: list[Clause], context: Context) -> bool:
    named = {word for clause in clauses[:12] for word in clause.words if word in context.kinds}
    for deed in troubled:
        again = [other for other in context.worked([deed.action]) if deed.refs <= other.refs]
        is_work = deed.action in context.vocabulary.doing
        if not again or (is_work and any(context.is_work(ref) and ref not in again[-1].refs for ref in named)):
            return False
    return True


def judge_retry(clause: Clause, context: Context) -> str | None:
    if english.RECOVERED.isdisjoint(clause.words) or not (
        match := _RETRY.search(" ".join(clause.words[: clause.asserted][:30]))
    ):
        return None
    deeds, tried = context.deeds(context.vocabulary.named_in(clause.words[:30]) or None), set()
    for deed in deeds:
        if deed.action in tried and (deed.result != "failed" or not match["won"]):
            return None
        if deed.errored:
            tried.add(deed.action)
    # It may be another's failure, or a refused request, that was tried again.
    if (not tried and not match["won"]) or any(d.status != "approved" for d in context.facts.decisions):
        return None
    return "no second attempt worked" if match["won"] or context.mentions(_SYSTEM) else None


def judge_unchanged(clause: Clause, context: Context) -> str | None:
    """ "It is still open", of a record that the writer has moved on from that status."""
    words = clause.words
    if "still" not in words or clause.asserted < len(words) or {"was", "were"} & set(words) or len(words) > 20:
        return None
    at = words.index("still")
    if {"is", "are", "'s", "shows", "show"}.isdisjoint(words) and (at > 1 or clause.opener == ","):
        return None  # "found still open"
    group = _about(words[:at], context) or (_about(list(clause.recalled), context) if at < 3 else NONE)
    status = next((word for word in words[at + 1 :] if word not in english.STILL_FILLERS), "")
    verb = context.vocabulary.past.get(status[2:]) if status.startswith("un") else None
    means = context.vocabulary.meant_by(verb, []) if verb else context.vocabulary.writes
    if at and words[0] == "the":
        group = pointed_at([w for w in words[:at] if w not in english.STILL_FILLERS and w != "show"], context) or group
    for ref in (group := group.intersection(context.facts.items) or group):
        deeds = context.worked(means, frozenset([ref]))
        if not (deeds and (verb or any((ref, status) in deed.replaced for deed in deeds))):
            return None
        if status in context.facts.records.get(ref, {}).values():
            return None
    return f"{min(group)} is no longer {status}" if group else None
