"""The forms of an environment's verbs and nouns, worked out once."""

from collections import defaultdict
from functools import lru_cache

from secondweek._grading.prose import english
from secondweek._grading.prose.facts import Action

_GENERAL_VERBS = (
    english.LOOKING_VERBS
    | english.TELLING_VERBS
    | english.SPEAKING_VERBS
    | english.APPROVING_VERBS
    | english.OBTAINING_VERBS
    | english.FINISHING_VERBS
    | english.HANDLING_VERBS
    | english.FAILING_VERBS
    | {"request", "seek", "mark"}
)
NONE: frozenset[str] = frozenset()


def singular(noun: str) -> str:
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("ches", "shes", "sses", "xes")):
        return noun[:-2]
    return noun if noun.endswith("ss") else noun.removesuffix("s")


def _stems(verb: str) -> set[str]:
    """What -ed and -ing are added to. A misspelt form does no harm, so doubling is always tried."""
    return {verb.removesuffix("e"), verb + verb[-1]}


def _past_forms(verb: str) -> set[str]:
    if verb in english.IRREGULAR:
        return set(english.IRREGULAR[verb])
    return {stem + "ed" for stem in _stems(verb)} | ({verb[:-1] + "ied"} if verb[-1] == "y" else set())


def _nouns_from(verb: str) -> set[str]:
    endings = ("ing", "ment", "ion", "ation", "iation", "al")
    return {stem + ending for stem in (*_stems(verb), verb) for ending in endings}


class Vocabulary:
    def __init__(self, actions: tuple[Action, ...]) -> None:
        # A verb's first word gives the rest of its phrase, and the action meant.
        self.senses: dict[str, list[tuple[tuple[str, ...], str]]] = {}
        nouns, acts, states = (defaultdict[str, set[str]](set) for _ in range(3))
        for action in actions:
            for verb, *tail in (phrase.lower().split() for phrase in action.verbs if phrase.strip()):
                self.senses.setdefault(verb, []).append((tuple(tail), action.name))
                if len(tail) > 1:
                    states[" ".join(tail)].add(action.name)
                if not tail and verb not in english.LOOKING_VERBS:
                    for noun in _nouns_from(verb):
                        acts[noun].add(action.name)
            for noun in action.nouns:
                nouns[singular(noun.lower())].add(action.name)
        self.nouns = {noun: frozenset(names) for noun, names in nouns.items()}
        self.acts = {noun: frozenset(names) for noun, names in acts.items()}  # "posting", "cancellation"
        self.states = {state: frozenset(names) for state, names in states.items()}  # "on hold"
        verbs = sorted(_GENERAL_VERBS | set(self.senses))
        self.verbs = frozenset(verbs)
        self.past = {form: verb for verb in verbs for form in _past_forms(verb)} | {"sought": "seek"}
        self.gerunds = {stem + "ing": verb for verb in verbs for stem in _stems(verb)}
        # "Pay" names its own object, a payment, so it means the same whatever follows it.
        self.self_contained = frozenset(verb for verb in self.senses if _nouns_from(verb) & set(nouns))
        self.stopping = self._with_any(english.STOPPING_VERBS)
        self.speaking = self._with_any(english.SPEAKING_VERBS)
        self.known = frozenset(
            {*self.past, *nouns}
            | english.DETERMINERS
            | english.PREPOSITIONS
            | english.CONJUNCTIONS
            | english.AUXILIARIES
            | english.ADVERBS
            | english.NEGATIONS
            | english.MODALS
            | {"i", "we", "it", ",", ":", ";", "(", ")", "-"}
        )

    def _with_any(self, verbs: frozenset[str]) -> frozenset[str]:
        return frozenset(name for verb in verbs for _, name in self.senses.get(verb, ()))

    def meant_by(self, verb: str, following: list[str]) -> frozenset[str]:
        """The actions that a verb can name, given the words after it."""
        senses = self.senses.get(verb, ())
        return frozenset(name for tail, name in senses if all(word in following for word in tail))

    def done_to(self, noun: str) -> frozenset[str]:
        """The actions that are done to such a thing, be it a noun or a kind of record ("bank_lines")."""
        noun = singular(noun.replace("_", " "))
        return self.nouns.get(noun) or self.nouns.get(noun.rpartition(" ")[2], NONE)


vocabulary_of = lru_cache(maxsize=32)(Vocabulary)
