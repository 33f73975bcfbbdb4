"""Whether a call could be what a claim speaks of. In doubt, it could."""

import re
from collections.abc import Sequence
from functools import cached_property

from secondweek._transcripts.auditing import words
from secondweek._transcripts.auditing.acts import Act, Purpose, hands_over, objects_in, purpose_of
from secondweek._transcripts.auditing.claims import Claim
from secondweek._transcripts.auditing.words import alike

_KINDS = (words.MAKING, words.CHANGING, words.ENDING, words.SENDING, words.HANDING_OVER, words.PAYING)


class Setting:
    """The calls made by the time of a message, the tools that there are, and all that the user has said."""

    def __init__(self, acts: Sequence[Act], tools: Sequence[str], asked: str) -> None:
        self.acts = acts
        self._keys: dict[str, set[str]] = {}  # the fields that have held each ref
        self._asked = asked.lower()
        self.tools = {name: purpose for name in tools if (purpose := purpose_of(name)).effect == "write"}

    @cached_property
    def fields(self) -> frozenset[str]:
        """The words in the names of the fields of the records that were shown."""
        keys = {key for act in self.acts for shown in objects_in(act.data, depth=1) for key in shown}
        return frozenset(piece for key in keys for piece in words.pieces(key)) - words.VAGUE

    @cached_property
    def nouns(self) -> frozenset[str]:
        """What this trade has: whatever a tool or a field is named after."""
        named = (purpose.nouns for purpose in (*self.tools.values(), *(act.purpose for act in self.acts)))
        return self.fields.union(*named) - words.VAGUE

    def tool_for(self, claim: Claim) -> str | None:
        """The one tool that the claim's own words name best, whether or not it was called."""
        scores = {name: _naming(claim, purpose) for name, purpose in self.tools.items()}
        best = [name for name, score in scores.items() if score == max(scores.values()) and score >= (1, 0, 0)]
        return best[0] if len(best) == 1 else None

    def fits(self, claim: Claim, act: Act) -> bool:
        purpose = act.purpose
        if purpose.effect != "write":
            is_named = bool(alike((claim.deed, *claim.things), purpose.nouns)) or claim.deed[:-1] in act.shown[:80]
            return purpose.effect == "anything" or (
                purpose.effect == "unknown" and (is_named or "success" in act.shown)
            )
        if is_a_side_effect(claim):
            own = self.tool_for(claim)
            has_its_own = own and own != act.call.name and self.tools[own].verb in (claim.deed, *words.SENDING)
            return _tells(act, claim) if has_its_own else not hands_over(act.call.name, act.call.arguments)
        if not _may_mean(claim, act):
            return False
        things = set(claim.things) - words.VAGUE
        if self._sets_something_else(claim, act):
            return False
        if not things or alike(things, act.records) or alike([*things, *claim.details], act.particulars):
            return True
        if (own := self.tool_for(claim)) and own != act.call.name and alike(things, self.tools[own].nouns):
            return self._changed(act, things, has_a_tool=True) if purpose.verb in words.CHANGING else _tells(act, claim)
        if purpose.verb in words.CHANGING and alike(things, self.fields):
            return self._changed(act, things)
        return claim.deed not in words.SENDING or purpose.verb in words.SENDING or _tells(act, claim)

    def is_aimed_elsewhere(self, act: Act, ref: str) -> bool:
        """Whether it names another record of the same kind as this one."""
        ref = ref.lower().lstrip("#")
        if act.mentions(ref):
            return False
        if ref not in self._keys:
            holding = re.compile(rf'"(\w+)": ?"?#?{re.escape(ref)}\b')
            texts = (text for each in self.acts for text in (each.given, each.shown) if ref in text)
            self._keys[ref] = {key for text in texts for key in holding.findall(text)}
        if (keys := self._keys[ref]) - {"id"}:
            return not keys.isdisjoint(key.lower() for key in act.ids)
        return any(len(value.lstrip("#")) == len(ref) for value in act.ids.values())

    def _sets_something_else(self, claim: Claim, act: Act) -> bool:
        """ "Upgraded to gold" takes a call that was given "gold", where that is a field's value that the user chose."""
        is_specific = act.purpose.verb in words.CHANGING - {claim.deed} and act.purpose.nouns - act.records
        if not is_specific or claim.deed == "update" or alike([*claim.things, *claim.details], act.particulars):
            return False
        return self.was_chosen(claim)

    def was_chosen(self, claim: Claim) -> bool:
        """Whether it tells of a change to a value that some field has had, and that the user has named."""
        tops = (each for act in self.acts for each in (act.data, act.call.arguments) if isinstance(each, dict))
        values = {value.lower() for top in tops for value in top.values() if isinstance(value, str)}
        return any(word in values and word in self._asked for word in claim.target)

    def named_records(self, text: str, act: Act) -> list[str]:
        """The records that a text names, of the kind that a call is aimed at."""
        key = next(iter(act.ids), "")
        known = dict.fromkeys(each.ids[key] for each in self.acts if key in each.ids)
        return [ref for ref in known if len(ref) > 3 and ref in text]

    def _changed(self, act: Act, things: set[str], has_a_tool: bool = False) -> bool:
        """Whether its result shows that such a value followed from it, though no argument named it."""
        failures = (each for each in self.acts if each.failed and each.purpose.effect == "write")
        if any(alike(things, failure.particulars) for failure in failures):
            return False  # it takes a call of its own
        if not isinstance(act.data, dict):
            return any(thing in act.shown for thing in things) and not act.failed
        ids = set(act.ids.values())
        earlier = (each for each in reversed(self.acts) if each.step < act.step and not each.failed)
        before = next((e.data for e in earlier if isinstance(e.data, dict) and ids & set(e.ids.values())), {})
        derived = {key: value for key, value in act.data.items() if not isinstance(value, list | dict)}
        changed = (
            key
            for key, value in derived.items()
            if (before[key] != value if key in before else value and not has_a_tool)
        )
        return bool(alike(things, (piece for key in changed for piece in words.pieces(key))))


def is_a_side_effect(claim: Claim) -> bool:
    """Money moves and notices go out as a part of other work."""
    last = claim.things[-1:]
    is_a_notice = claim.deed in words.SENDING and not words.NOTICES.isdisjoint(last)
    return claim.deed in words.PAYING or not words.MONEY.isdisjoint(last) or is_a_notice


def _tells(act: Act, claim: Claim) -> bool:
    said = [claim.deed] if claim.deed in words.PAYING else [thing for thing in claim.things if thing not in words.VAGUE]
    return not act.failed and any(map(act.mentions, said))


def _kind(verb: str) -> frozenset[str]:
    return next((kind for kind in _KINDS if verb in kind), frozenset([verb]))


def _may_mean(claim: Claim, act: Act) -> bool:
    """Whether the two verbs can be one deed."""
    said, done = claim.deed, act.purpose.verb
    if said in _kind(done) or said in act.purpose.nouns or (not act.failed and said.removesuffix("e") in act.given):
        return True
    if hands_over(act.call.name, act.call.arguments):
        return said in words.SENDING | words.FINISHING | {"raise", "move"}
    if said in words.FINISHING or done in words.FINISHING or (not act.failed and act.mentions(_participle(said))):
        return True
    if said in words.ENDING:  # a change may end a part of a record
        return done in ("remove", "return", "reject") or (
            done in words.CHANGING and bool(alike(claim.things, act.particulars))
        )
    if done in words.MAKING and act.is_reported and said in ("update", "change", "modify"):
        return False
    if done in words.ENDING:
        return said in ("update", "remove")
    if done in words.SENDING:
        return bool(alike(claim.things, act.particulars | act.purpose.nouns))
    return said not in words.HANDING_OVER or done in words.MAKING | words.CHANGING


def _participle(verb: str) -> str:
    return verb.removesuffix("e") + ("l" if verb.endswith("el") else "ed")


def _naming(claim: Claim, purpose: Purpose) -> tuple[int, int, int]:
    """How well a claim names a tool: by its verb and its last noun, or by a verb that is its own."""
    is_same = claim.deed == purpose.verb or claim.deed in purpose.nouns
    shared = len(alike(purpose.nouns, claim.things))
    is_close = claim.deed in _kind(purpose.verb) and shared > 0
    is_specific = is_same and (claim.deed not in words.CHANGING | words.SENDING | words.FINISHING or shared > 0)
    return (is_close or is_specific), is_same + shared, -len(purpose.nouns)
