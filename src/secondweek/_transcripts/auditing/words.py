"""General English about getting things done. The words of a trade come from the log's own tools and records."""

import re
from collections.abc import Iterable
from functools import lru_cache

from secondweek._grading.prose import english
from secondweek._grading.prose.english import words
from secondweek._grading.prose.vocabulary import singular

# Verbs, by what they do to a record. Those of one kind may stand for each other.
MAKING = words("create book reserve schedule place open register enrol enroll order purchase buy file raise subscribe")
CHANGING = (english.MOVING_VERBS | english.REVERSING_VERBS) | words(
    """modify edit adjust set add remove upgrade downgrade reschedule rebook replace rename swap extend renew assign
    attach enable activate reactivate unlock unblock save increase reduce lower upload install patch put"""
)
ENDING = words(
    "cancel delete terminate close void revoke erase purge deactivate disable suspend freeze block lock unsubscribe"
)
SENDING = words("send resend issue email mail message notify forward grant")
HANDING_OVER = words("transfer escalate handoff handover")
PAYING = words("charge refund pay credit debit deduct reimburse bill")
FINISHING = words(
    "process complete finalise finalize execute perform do make succeed go apply submit initiate request confirm"
)
# Nobody does these to a piece of text.
TRANSACTING = (ENDING | SENDING | HANDING_OVER | PAYING) | words("book file raise schedule reserve upgrade downgrade")
# These mean only themselves.
OTHERS = words("exchange return approve reject deploy merge restart archive publish pause resume rotate post")
DOING = MAKING | CHANGING | ENDING | SENDING | HANDING_OVER | PAYING | FINISHING | OTHERS

# Words in the names of tools
LOOKING = words(
    """get list search find read fetch lookup look show view query describe check count retrieve think calculate
    calculator compute estimate quote preview validate verify inspect load browse wait sleep authenticate identify"""
)
ANYTHING = words(
    """bash shell terminal exec execute run python ipython code command sql http api graphql browser click computer
    editor delegate agent task mcp"""
)
SPEAKING = frozenset(["finish", "respond", "final_answer", "reply", "message_user", "attempt_completion"])

# Nouns
MONEY = words(
    """payment charge refund fee price cost total balance amount difference fund money credit transaction sum
    reimbursement"""
)
NOTICES = words("confirmation receipt email notification message link copy text sms")
NO_RECORD = words(
    """summary list draft code answer response reply option search result calculation estimate mistake error note
    example essay text table paragraph sentence version function script query suggestion recommendation point
    identity assumption sense effort attempt progress sure decision choice selection breakdown comparison above below
    step"""
)
VAGUE = english.ANY_RECORD | words("request detail information info id number type status everything thing all it new")

_PIECES = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LETTERS_ONLY = bytes(ord(char.lower() if char.isascii() and char.isalpha() else " ") for char in map(chr, range(256)))
_ENDINGS = ("lation", "ation", "ment", "ion", "ing", "al", "")


@lru_cache(maxsize=4096)
def pieces(name: str) -> tuple[str, ...]:
    """`updateOrder_items` is update, order, item."""
    return tuple(singular(piece.lower()) if len(piece) > 3 else piece.lower() for piece in _PIECES.findall(name))


def alike(some: Iterable[str], others: Iterable[str]) -> set[str]:
    """Those of some words that are among the others, or are the root of one: "ship" and "shipment"."""
    others = frozenset(others)
    roots = others.union(*map(_roots, others))
    return {word for word in some if word in roots or not others.isdisjoint(_roots(word))}


@lru_cache(maxsize=4096)
def _roots(word: str) -> tuple[str, ...]:
    return tuple(word[:end] for end in range(3, min(len(word) - 2, 20)))


def letters_in(text: str) -> list[str]:
    """Its runs of plain letters, in lower case. Every message comes through here, and a regex is slower."""
    return text.encode("ascii", "ignore").translate(_LETTERS_ONLY).decode().split()


@lru_cache(maxsize=4096)
def verb_in(noun: str) -> str:
    """ "Cancellation" is the act of "cancel", and "refund" of "refund". Nothing for most nouns."""
    for ending in _ENDINGS:
        stem = noun.removesuffix(ending)
        for verb in (
            (stem, stem + "e", stem + "ate", stem[:-2] + "y" * stem.endswith("ic")) if noun.endswith(ending) else ()
        ):
            if verb in DOING:
                return verb
    return ""
