"""Works out which actions a statement can mean, and whether it is about the work in hand at all."""

import re
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context, Group
from secondweek._grading.prose.statement import WRITER, Statement, has_object
from secondweek._grading.prose.things import Thing, days_in, is_figure
from secondweek._grading.prose.vocabulary import NONE, past_forms

_HANDED_ON = english.APPROVALS | {"review", "you", "decision", "attention", "follow-up", "investigation"}
_FORM_STATES = english.words("blocked failed unconfirmed not held outstanding")


def marking(statement: Statement, actions: frozenset[str], context: Context) -> tuple[frozenset[str], list[str]]:
    """ "Marked it as paid" is true if it was paid, or marked so. "Marked it for review" is neither."""
    rest, is_own, vocabulary = statement.rest, statement.voice == "own", context.vocabulary
    if not is_own and ("in" in rest or "on" in rest):
        return NONE, rest  # on whatever document that is
    for at, word in enumerate(rest[:12]):
        if word in vocabulary.past and (at or not is_own):
            state = vocabulary.meant_by(vocabulary.past[word], rest)
            return (actions | state if state else NONE), rest[:at] if is_own else statement.topic
    role = context.thing(rest[rest.index("as") + 1 :]).noun if "as" in rest else ""
    return actions & vocabulary.done_to(role), statement.topic


def has_another_reading(statement: Statement, thing: Thing, context: Context) -> bool:
    verb, rest = statement.verb, statement.rest
    if not english.NEGATIONS.isdisjoint(thing.head) or thing.last in english.WRITINGS:
        return True
    if "close-out" in rest or (
        verb in ("log", "record", "mark") and "as" in rest and not _FORM_STATES.isdisjoint(rest)
    ):
        return True  # on the close-out form
    if statement.subject == WRITER and not statement.helpers and _is_a_title(statement, thing, context):
        return True
    if thing.pronoun and not english.WRITINGS.isdisjoint(statement.recalled):
        return verb not in context.vocabulary.self_contained
    is_a_status = verb in ("block", "park") or (verb == "pause" and verb not in context.vocabulary.senses)
    if (is_a_status and _is_stuck(statement, context)) or _is_from_the_records(statement, thing, context):
        return True
    if statement.voice == "active":
        return not (thing.refs and context.people(statement.subject)) or verb in english.EVERYDAY_VERBS
    is_a_sentence = statement.voice == "label" and statement.subject[0] in english.DETERMINERS
    if is_a_sentence and verb in ("change", "switch", "move") and not rest:
        return True  # "the account changed", and nobody is said to have changed it
    if statement.voice == "label" and verb in english.SELF_MOVING_VERBS and rest and rest[0] != "to":
        return rest[0] not in ("successfully", "as", "against", "for", "by")  # "the line cleared on Monday"
    if verb.startswith("un") and statement.voice != "own" and "been" not in statement.helpers:
        return True  # "is unmatched": nobody has matched it
    if verb == "match" and "against" in rest and not thing.refs:
        return True  # compared
    if verb == "on hold":  # it may only be waiting, unless the writer has moved it along
        return "now" not in statement.helpers and not (
            thing.refs and context.deeds(context.vocabulary.writes, frozenset(thing.refs))
        )
    if verb in english.EVERYDAY_VERBS:
        for marker, word in pairwise(rest):
            if marker in ("for", "to", "with") and word in _HANDED_ON and marker + word != "withapproval":
                return True
        return bool(context.people_after(("to", "with"), rest)) and "'s" not in rest and "approval" not in rest
    return False


def _is_stuck(statement: Statement, context: Context) -> bool:
    """ "Blocked", "INV-1: parked for now" and "it is blocked on a reply" tell how the writer's own work stands."""
    if statement.voice == "own":
        return not has_object(statement.rest) and not context.mentions(frozenset(WRITER))
    if "now" in statement.helpers or "been" in statement.helpers or statement.rest[:2] == ["by", "me"]:
        return False
    is_waiting = statement.rest[:1] in (["on"], ["pending"], ["by"], ["until"])
    return is_waiting or (statement.voice == "label" and (statement.verb != "park" or statement.subject == ["it"]))


def _is_from_the_records(statement: Statement, thing: Thing, context: Context) -> bool:
    """Notes with no doer: "paid 1 April", "February paid", "owner changed to EMP-1" after a colleague wrote so."""
    if statement.helpers or statement.voice not in ("own", "label") or context.mentions(frozenset(WRITER)):
        return False
    if thing.last in english.MONTHS:
        return bool(days_in(thing.head)) or statement.verb in context.vocabulary.self_contained
    if statement.voice == "own" or statement.verb not in english.MOVING_VERBS or statement.rest[:1] != ["to"]:
        return False
    names = {name for name, _ in context.facts.people}
    rows = (row.values() for row in context.facts.records.values() if row.get("sender") in names)
    values = [word for word in statement.rest[1:2] if is_figure(word) and not thing.refs]
    return any(value in text for row in rows for text in row for value in values)


def _is_a_title(statement: Statement, thing: Thing, context: Context) -> bool:
    """ "Closed level fix" repeats what a record is called, "scheduled payment PAY-1" its status."""
    head, records, forms = thing.head, context.facts.records, past_forms(statement.verb)
    if not head or head[0] in context.kinds or head[0] in english.DETERMINERS or context.mentions(frozenset(WRITER)):
        return False
    if statement.verb in english.MOVING_VERBS - english.REVERSING_VERBS and head[0] in context.labels:
        return True  # "changed amount", where a log of changes names that field
    if refs := thing.refs or thing.owners:
        rows = ({ref, *row.values()} for ref, row in records.items() if context.is_a(ref, thing.noun))
        marked = NONE.union(*(row for row in rows if not forms.isdisjoint(row)))
        if marked.issuperset(refs) and not context.deeds(context.vocabulary.writes, frozenset(refs)):
            return True
    named = NONE if thing.refs else context.described(head[:1])
    return any(named & context.answering_to(form) for form in forms)


def is_a_bare_name(statement: Statement, thing: Thing, context: Context) -> bool:
    """ "Reason: cancelled contract" has no doer, no article and no proper name."""
    if statement.voice != "own" or statement.helpers or context.mentions(frozenset(WRITER)):
        return False
    is_common = all(word.isalpha() and word not in context.capitalised for word in thing.head)
    return is_common and english.DETERMINERS.isdisjoint(thing.head)


def fitting_actions(
    statement: Statement, thing: Thing, groups: list[Group], actions: frozenset[str], context: Context
) -> frozenset[str]:
    """Those of a verb's actions that are done to such a thing."""
    verb, rest, vocabulary = statement.verb, statement.rest, context.vocabulary
    is_plain, is_whole = verb not in english.EVERYDAY_VERBS, verb in vocabulary.self_contained
    for marker in ("as", "to"):
        if marker in rest and thing.head and (marker == "as" or ((groups or thing.noun) and verb != "match")):
            role = vocabulary.done_to(context.thing(rest[rest.index(marker) + 1 :]).noun)
            if actions & role and (marker == "as" or verb in english.SELF_MOVING_VERBS):
                return actions & role  # "carried it as a timing difference", "switched them to the new account"
    is_given = statement.voice == "passive" and rest[:1] in (["a"], ["an"], ["its"], ["their"])
    if is_given and (role := actions & vocabulary.done_to(context.thing(rest).noun)):
        return role  # "Acme was sent a receipt"
    if not actions or not (context.is_known(thing) or (is_plain and _is_a_name_or_a_sum(thing, context))):
        return NONE
    if fitting := actions & vocabulary.done_to(thing.noun):
        return actions if is_plain and groups else fitting
    refs = frozenset().union(*groups)
    if is_whole or (thing.noun and not thing.refs and not (refs and verb in english.BROAD_VERBS and is_plain)):
        return actions if is_whole else NONE
    if fitting := actions & frozenset().union(*map(context.done_to, refs)):
        return actions if is_plain else fitting
    if refs:
        return actions if (is_plain or verb == "mark") and context.holds(actions, refs) is not None else NONE
    nouns = [word for word in statement.recalled if vocabulary.done_to(word)]
    is_apt = any(actions & vocabulary.done_to(word) for word in nouns) if nouns else is_plain
    return actions if is_apt and not thing.refs else NONE


def _is_a_name_or_a_sum(thing: Thing, context: Context) -> bool:
    """ "Paid Acme", "wired $4,200"."""
    is_name = not context.capitalised.isdisjoint(thing.head[:2]) and not context.people(thing.head)
    return bool(thing.last) and (is_name or is_figure(thing.last))


def is_a_side_effect(statement: Statement, thing: Thing, groups: list[Group], context: Context) -> bool:
    """Another tool made the record that is spoken of, or was given the value that is said to be new."""
    deeds = context.worked(context.vocabulary.writes)
    made = {ref for deed in deeds for ref in deed.created if deed.action not in context.done_to(ref)}
    if thing.refs or groups:
        return bool(thing.refs) and made.issuperset(thing.refs)
    refs = [word for word in statement.rest[:20] if word in context.kinds and statement.verb in english.MOVING_VERBS]
    is_made = thing.count < 2 and any(context.is_a(ref, thing.noun) for ref in made)
    return is_made or any(not deed.values.isdisjoint(refs) for deed in deeds)


def was_told(statement: Statement, group: Group, context: Context) -> bool:
    """Whether the writer may be passing on what the records say that someone else did."""
    noun, verb = context.thing(statement.topic).noun, statement.verb
    if verb in english.MOVING_VERBS - english.REVERSING_VERBS and {noun, noun.partition(" ")[0]} & context.labels:
        return True  # a log of changes names that field
    if not group and english.JUST_NOW.isdisjoint(statement.helpers):
        if not past_forms(verb).isdisjoint(context.labels) or (statement.is_present and verb in ("lock", "block")):
            return verb not in context.vocabulary.self_contained
        group = frozenset(ref for ref in context.facts.records if noun and context.is_a(ref, noun))
    forms = "|".join(map(re.escape, sorted(past_forms(statement.verb))))
    texts = context.shown_with(re.compile(rf"\b(?:{forms})\b"))
    return any(ref.lower() in text for text in texts for ref in group)


def may_be_done_under_another_ref(
    statement: Statement, actions: frozenset[str], group: Group, context: Context
) -> bool:
    """A second copy of a bill "was already paid", although its own record never was."""
    stopping = context.vocabulary.stopping
    if (
        actions <= stopping
        or not statement.looks_back
        or statement.rest == ["yesterday"]
        or not english.JUST_NOW.isdisjoint(statement.helpers)
    ):
        return False
    return bool(
        context.mentions(english.COPIES) or context.holds(actions, context.in_play) or context.deeds(stopping, group)
    )


def may_be_history(actions: frozenset[str], context: Context) -> bool:
    """Talk of a duplicate brings the original into play, which was paid or posted, but never rejected."""
    is_stopping = bool(actions) and actions <= context.vocabulary.stopping
    return context.mentions(english.LOOKING_BACK if is_stopping else english.EARLIER)


def is_news(statement: Statement, actions: frozenset[str], context: Context) -> bool:
    """Whether a statement of what was done can only be about the work in hand."""
    helpers, rest = statement.helpers, statement.rest
    if statement.looks_back or may_be_history(actions, context) or "had" in helpers or "still" in helpers:
        return False
    if not english.JUST_NOW.isdisjoint((*helpers, *rest)):
        return True
    if statement.subject[0] in ("a", "an") and statement.verb in english.EVERYDAY_VERBS and "been" not in helpers:
        return False
    if "been" in helpers or statement.voice == "label" or (rest[:1] in (["for"], ["this"]) and "was" in helpers):
        return statement.voice == "passive" or "on" not in rest
    is_definite = statement.subject[0] in ("the", "your", "both", "all", "it", "this")
    return is_definite and not rest and ("is" in helpers or "are" in helpers or statement.subject[0] == "all")
