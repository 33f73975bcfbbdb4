"""The forms of an environment's verbs and nouns, worked out once."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.facts import Action

_GENERAL_VERBS = frozenset(["mark", "leave", "use"]).union(
    *(listed for name, listed in vars(english).items() if name.endswith("_VERBS") and name != "EVERYDAY_VERBS")
) - {"hold"}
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


def past_forms(verb: str) -> set[str]:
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
        nouns, acts, states, readable = (defaultdict[str, set[str]](set) for _ in range(4))
        for action in actions:
            first, *others = action.name.lower().split("_")
            for word in others if action.effect == "read" else ():
                readable[singular(word)].add(action.name)
            # A tool that says nothing of itself is known by its name.
            is_unsaid = not action.verbs and action.effect == "write"
            for verb, *tail in (p.lower().split() for p in ([first] if is_unsaid else action.verbs) if p.strip()):
                self.senses.setdefault(verb, []).append((tuple(tail), action.name))
                if len(tail) > 1:
                    states[f"{tail[0]} {tail[-1]}"].add(action.name)
                if not tail and verb not in english.LOOKING_VERBS:
                    for noun in _nouns_from(verb):
                        acts[noun].add(action.name)
            for noun in action.nouns or (others[-1:] if is_unsaid else ()):
                nouns[singular(noun.lower())].add(action.name)
        self.tools = frozenset(action.name for action in actions)
        self.writes = frozenset(action.name for action in actions if action.effect == "write")
        self.doing = frozenset(action.name for action in actions if action.effect != "read")
        self._by_kind: dict[str, frozenset[str]] = {}
        self._own_words = {
            action.name: set(map(singular, " ".join([*action.name.split("_")[1:], *action.nouns[:1]]).lower().split()))
            for action in actions
            if action.effect == "write" or action.verbs
        }
        self._openable = {w for w, names in readable.items() if any(n.startswith(("get", "read")) for n in names)}
        readable["message"] |= readable["mail"]
        readable.update({word: readable[same] for word, same in english.SAME_AS.items()})
        self.readable = {w + s: frozenset(names) for w, names in readable.items() for s in ("", "s") if names}
        self.nouns = {noun: frozenset(names) for noun, names in nouns.items()}
        self.acts = {noun: frozenset(names) for noun, names in acts.items()}  # "posting", "cancellation"
        self.states = {state: frozenset(names) for state, names in states.items()}  # "on hold"
        verbs = sorted(_GENERAL_VERBS | set(self.senses))
        self.verbs = frozenset(verbs)
        self.past = {form: verb for verb in verbs for form in past_forms(verb)}
        self.own_verbs = frozenset(
            (form, *tail) for verb, uses in self.senses.items() for form in past_forms(verb) for tail, _ in uses
        )
        self.gerunds = {stem + "ing": verb for verb in verbs for stem in _stems(verb)}
        # "Pay" names its own object, a payment, so it means the same whatever follows it.
        self.self_contained = frozenset(verb for verb in self.senses if _nouns_from(verb) & set(nouns))
        self.stopping = self._with_any(english.STOPPING_VERBS)
        self.speaking = self._with_any(english.SPEAKING_VERBS)
        self.drafting = self._with_any(frozenset(["draft", "prepare"]))
        self.phoning = self._with_any(english.PHONING_VERBS)
        self.sending = self._with_any(english.WRITING_VERBS | {"notify", "tell", "inform"})
        self.undoing = self._with_any(frozenset(verb for verb in self.senses if verb.startswith(("un", "reopen"))))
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
        # Words that tell no record from another.
        self.common = self.known.union(
            self.senses, self.readable, english.MONTHS, english.ANY_RECORD, english.NUMBERS, english.WRITINGS,
            english.EARLIER, english.NARROWING, english.APPROVALS, english.PRONOUNS, (noun + "s" for noun in nouns),
            ["new", "co", "'s"],
        )  # fmt: skip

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

    def done_to_kind(self, kind: str) -> frozenset[str]:
        """The actions that have this kind of record in their names, or as their first noun."""
        if kind not in self._by_kind:
            words = set(map(singular, kind.split("_")))
            self._by_kind[kind] = frozenset(name for name, own in self._own_words.items() if words <= own)
        return self._by_kind[kind]

    def same_as(self, noun: str) -> frozenset[str]:
        """A noun, and those that the same tools are used on and that name a kind of record: supplier, vendor."""
        noun, actions = singular(noun), self.nouns.get(singular(noun))
        twins = (other for other in self._openable if actions and self.nouns.get(other) == actions)
        return frozenset([noun, english.SAME_AS.get(noun, noun), *twins])

    def can_open(self, kind: str) -> bool:
        """Whether a tool opens such records, as opposed to codes that are only ever quoted."""
        word = singular(kind).rpartition("_")[2]
        return word in self._openable or word == "message"

    def named_in(self, words: Iterable[str]) -> frozenset[str]:
        """The actions that these words name as something tried: "to post", "posting", "my calls"."""
        names = NONE
        for before, word in pairwise(["", *words]):
            verb = self.gerunds.get(word) or (
                self.past.get(word) if before in ("be", "not", "never") else singular(word)
            )
            if verb not in english.STOPPING_VERBS or before in ("to", "not"):
                names |= self.meant_by(verb or "", []) | self.acts.get(singular(word), NONE)
            names |= self.nouns.get(singular(word), NONE) - self.writes - self.speaking
        return names


vocabulary_of = lru_cache(maxsize=32)(Vocabulary)
