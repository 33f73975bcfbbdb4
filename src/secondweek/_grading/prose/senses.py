"""Works out which actions a statement can mean, and which records. Any everyday reading leaves none."""

from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.context import Context
from secondweek._grading.prose.phrases import Thing
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import NONE, singular

_HANDED_ON = english.APPROVALS | {"review", "you", "decision", "attention", "follow-up", "investigation"}


def actions_meant(statement: Statement, context: Context) -> tuple[frozenset[str], Thing]:
    verb, rest, vocabulary = statement.verb, statement.rest, context.vocabulary
    actions = vocabulary.meant_by(verb, rest) or vocabulary.states.get(verb, NONE)
    words = statement.topic
    speaks = verb in english.SPEAKING_VERBS or (verb in english.LOOKING_VERBS and "with" in rest)
    if speaks:
        actions = vocabulary.speaking
        if words is rest and (marker := next((w for w in rest[:6] if w in ("with", "to")), None)):
            words = rest[rest.index(marker) + 1 :] if marker == rest[0] or verb in english.LOOKING_VERBS else rest
    elif verb == "mark":
        actions, words = _marking(statement, actions, context)
    elif verb in english.LOOKING_VERBS:
        actions = NONE
    if words and words is rest and words[0] in ("out", "off", "up", "back"):
        words = words[1:]
    elif words[:1] == ["a"] and words[2:3] == ["on"] and f"on {words[1]}" in vocabulary.states:
        words = words[3:]  # "put a hold on it"
    if not actions:
        return NONE, Thing([])
    thing = context.thing(words)
    if statement.voice == "own" and not words and verb not in english.EVERYDAY_VERBS:
        thing.pronoun = True
    if _has_another_reading(statement, thing, context):
        return NONE, thing
    if speaks:
        return _spoken_to(statement, thing, actions, context), thing
    return _fitting(statement, thing, actions, context), thing


def _marking(statement: Statement, actions: frozenset[str], context: Context) -> tuple[frozenset[str], list[str]]:
    """ "Marked it as paid" is true if it was paid, or marked so. "Marked it for review" is neither."""
    rest, is_own = statement.rest, statement.voice == "own"
    if not is_own and ("in" in rest or "on" in rest):
        return NONE, rest  # on whatever document that is
    for at, word in enumerate(rest[:12]):
        if word in context.vocabulary.past and (at or not is_own):
            state = context.vocabulary.meant_by(context.vocabulary.past[word], rest)
            return (actions | state if state else NONE), rest[:at] if statement.topic is rest else statement.topic
    role = context.thing(rest[rest.index("as") + 1 :]).noun if "as" in rest else ""
    return actions & context.done_to(role), statement.topic


def _has_another_reading(statement: Statement, thing: Thing, context: Context) -> bool:
    verb, rest = statement.verb, statement.rest
    if not english.NEGATIONS.isdisjoint(thing.head):
        return True
    if statement.voice == "active" and statement.subject != ["we"]:
        return not (thing.refs and context.people(statement.subject)) or verb in english.EVERYDAY_VERBS
    if statement.voice == "label" and verb in english.SELF_MOVING_VERBS and rest and rest[0] != "to":
        return rest[0] not in ("successfully", "as", "against")  # "the line cleared on Monday"
    if verb.startswith("un") and statement.voice != "own" and "been" not in statement.helpers:
        return True  # "is unmatched": nobody has matched it
    if verb == "match" and "against" in rest and not thing.refs:
        return True  # compared
    if verb in context.vocabulary.states:
        # "It is on hold" may only mean that it waits, unless the writer has moved it along.
        return "now" not in statement.helpers and not (thing.refs and context.deeds(None, thing.refs))
    if verb in english.EVERYDAY_VERBS and verb not in english.SPEAKING_VERBS:
        for marker, word in pairwise(rest):
            if marker in ("for", "to", "with") and word in _HANDED_ON and marker + word != "withapproval":
                return True
        return bool(context.people_after(("to", "with"), rest)) and "'s" not in rest
    return False


def _spoken_to(statement: Statement, thing: Thing, actions: frozenset[str], context: Context) -> frozenset[str]:
    if statement.voice in ("active", "label") or context.people(thing.head):
        return NONE
    if "'s" in thing.head[1:]:
        return actions & context.done_to(thing.head[thing.head.index("'s", 1) - 1]) if "team" in thing.head else NONE
    if thing.noun:
        return actions & context.done_to(thing.noun)
    if thing.refs:
        return actions & context.done_to(thing.refs[0])
    is_phoned = statement.verb in ("call", "phone", "ring", "telephone", "speak")
    if not is_phoned or not _is_name(thing, context):
        return NONE
    is_department = any(thing.head[0] in title.lower().split() for _, title in context.facts.people)
    return NONE if is_department else actions


def _is_name(thing: Thing, context: Context) -> bool:
    return not context.capitalised.isdisjoint(thing.head[:2])


def _fitting(statement: Statement, thing: Thing, actions: frozenset[str], context: Context) -> frozenset[str]:
    """Those of a verb's actions that are done to such a thing."""
    verb, rest, vocabulary = statement.verb, statement.rest, context.vocabulary
    is_plain = verb not in english.EVERYDAY_VERBS
    if "as" in rest or ("to" in rest and thing.noun and verb in english.SELF_MOVING_VERBS):
        role = context.thing(rest[rest.index("as" if "as" in rest else "to") + 1 :]).noun
        if thing.head and (fitting := actions & context.done_to(role)):
            return fitting  # "carried it as a timing difference", "switched them to the new account"
    if thing.refs:
        thing.refs = [ref for ref in thing.refs if _suits(verb, actions, ref, context)]
        if not thing.refs:
            return NONE
        fitting = actions & context.done_to(thing.noun or thing.refs[0])
        return actions if is_plain or verb in english.BROAD_VERBS else fitting or actions
    if thing.noun:
        fitting = actions & context.done_to(thing.noun)
        return fitting or (actions if verb in vocabulary.self_contained else NONE)
    if thing.pronoun:
        if not english.WRITINGS.isdisjoint(statement.recalled) and verb not in vocabulary.self_contained:
            return NONE
        suited = any(_suits(verb, actions, word, context) for word in statement.recalled)
        return actions if suited or (is_plain and not statement.recalled) or verb in vocabulary.self_contained else NONE
    if thing.head and is_plain and not context.people(thing.head):
        is_figure = all(not word.isalpha() or word in ("the", "usd", "eur", "gbp") for word in thing.head)
        if is_figure or (verb in vocabulary.self_contained and _is_name(thing, context)):
            return actions  # "wired $4,200", "paid Acme"
    return NONE


def _suits(verb: str, actions: frozenset[str], word: str, context: Context) -> bool:
    if actions & context.done_to(word) or verb in context.vocabulary.self_contained:
        return True
    if word not in context.kinds or (verb in english.EVERYDAY_VERBS and verb != "mark"):
        return False
    return context.holds(actions, word) is not None


def principal_actions(thing: Thing, statement: Statement, context: Context) -> frozenset[str]:
    """What doing a thing means: a payment is done by paying, an invoice by whatever is done to invoices."""
    if thing.pronoun and not english.WRITINGS.isdisjoint(statement.recalled):
        return NONE
    names = [thing.noun] if thing.noun else statement.recalled if thing.pronoun else thing.refs
    actions = NONE
    for name in names:
        noun = singular(context.kinds.get(name, name))
        actions |= context.vocabulary.acts.get(noun) or context.done_to(name)
    return actions


def referents(thing: Thing, statement: Statement, actions: frozenset[str], context: Context) -> list[str]:
    """The records that a phrase with no ref of its own may be about."""
    if thing.owners:
        return list(dict.fromkeys(thing.owners))
    if not thing.pronoun:
        return []
    refs = dict.fromkeys(word for word in statement.recalled if word in context.kinds)
    return [ref for ref in refs if actions & context.done_to(ref) or context.holds(actions, ref) is not None]
