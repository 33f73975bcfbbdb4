"""Splits a sentence into clauses of lower-case words, and finds how much of each is asserted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from secondweek._grading.prose import english
from secondweek._grading.prose.vocabulary import Vocabulary, singular

_BREAKS = english.CONJUNCTIONS | {",", ":", ";"}
_ALSO_ADVERBS = ("since", "then", "yet", "once")
_BLOCKERS = english.NEGATIONS | english.PLANS | english.REPORTING
_VOUCHING = re.compile(
    r"(?:please (?:note|be advised)|it is (?:recorded|noted|confirmed|certified)|note|"
    r"(?:i |we )?(?:can |have |am |are |also |just )*"
    r"(?:(?:happy|pleased|glad|writing|wanted) )?(?:(?<=.)to |^to (?=let))?"
    r"(?:(?<=.)confirm|confirmed|confirming|verified|report|let you know|letting you know))(?: that)? "
)
_VOUCHING_WORDS = frozenset(
    [
        "note",
        "noted",
        "recorded",
        "certified",
        "advised",
        "confirm",
        "confirmed",
        "confirming",
        "verified",
        "report",
        "know",
    ]
)
_TELLING = frozenset(["told", "wrote", "replied", "reported", "mentioned", "explained"])
_LIMITING = english.CONDITIONS | english.TIME_CONJUNCTIONS | {"while", "except", "since", "which"}
_NOT_ATTRIBUTING = english.words("please expected recommended notes noted why how what where risk")
_LIST_TAILS = frozenset(["for", "against", "from", "in", "today", "successfully", "as", "to", "with"])


@dataclass(slots=True)
class Clause:
    opener: str  # the conjunction or mark before it
    words: list[str]
    asserted: int = 0  # how many of its first words the writer vouches for
    embedded: bool = False  # part of a condition, a request, or someone else's words
    recalled: Sequence[str] = ()  # the refs and nouns that "it" may stand for
    as_written: Sequence[str] = ()  # with any "I can confirm that"


def clauses(words: list[str], kinds: dict[str, str], vocabulary: Vocabulary, question: bool) -> list[Clause]:
    words, asides = _without_asides(words, kinds, vocabulary)
    found = _with_lists_rejoined(_split(words, vocabulary), kinds)
    if "both" in words:
        _drop_pairing(found, kinds, vocabulary)
    _mark_assertions(found, kinds, vocabulary, question)
    if asides and not any(clause.embedded for clause in found):
        extra = _with_lists_rejoined(_split(asides, vocabulary), kinds)
        _mark_assertions(extra, kinds, vocabulary, question)
        found += extra
    return found


def stands_alone(found: list[Clause], n: int) -> bool:
    """Whether a clause is the writer's own, and nothing beside it limits it to a time, a condition or a part."""
    clause, following = found[n], found[n + 1 : n + 2]
    if (
        clause.embedded
        or len(clause.words) > 24
        or clause.opener in _LIMITING
        or clause.opener in ("that", "or", "nor")
    ):
        return False
    if n and clause.words[0] != "i" and (clause.opener == ":" or found[n - 1].words[0] in english.PREPOSITIONS):
        return False  # "Their complaint: ...", "At the start, ..."
    if n and clause.opener == ",":
        lead = found[n - 1]
        if lead.opener in _LIMITING or lead.words[0] in english.PREPOSITIONS | english.NARROWING:
            return False
    is_limited = any(
        other.opener in _LIMITING
        or not english.NARROWING.isdisjoint(other.words[:2])
        or other.words[0] in ("just", "not")
        for other in following
    )
    return not is_limited


def _without_asides(words: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> tuple[list[str], list[str]]:
    if "(" not in words:
        return words, []
    main: list[str] = []
    asides: list[str] = []
    inside: list[str] | None = None
    for word in (*words, ")"):
        if word == "(":
            inside = inside or []
        elif word != ")":
            (main if inside is None else inside).append(word)
        elif inside is not None:
            after_ref = bool(main) and main[-1] in kinds
            if not main or (not after_ref and all(w in kinds or w in (",", "and") for w in inside)):
                main += ["under"] * (bool(main) and main[-1] in vocabulary.past) + inside  # "the invoice (INV-1)"
            elif after_ref and len(inside) == 1 and inside[0] in vocabulary.past:
                asides += [";", main[-1], ":", *inside]  # "INV-1 (posted)"
            else:
                asides += [";", "aside", ":", *inside]
            inside = None
    return main, asides


def _split(words: list[str], vocabulary: Vocabulary) -> list[Clause]:
    found = [Clause("", [])]
    for word in words:
        current = found[-1]
        if word in _BREAKS and not (
            word in _ALSO_ADVERBS and current.words and current.words[-1] in (*english.AUXILIARIES, "i", "not")
        ):
            if current.words:
                found.append(Clause(word, []))
            elif word not in (",", "then") and current.opener not in english.CONDITIONS:
                current.opener = word
        elif word == "i" and len(current.words) > 1 and _is_introduction(current):
            found.append(Clause("that" if current.words[-1] in _BLOCKERS else ",", [word]))
        elif word in vocabulary.gerunds and len(current.words) > 1 and current.words[-1] == "by":
            current.words.pop()
            found.append(Clause("after", [word]))  # "verified it by calling" says that a call was made
        else:
            current.words.append(word)
    if len(found) > 1 and not found[-1].words and found[-1].opener in ("before", "once"):
        found[-2].words.append(found[-1].opener)
    return found if found[-1].words else found[:-1]


def _drop_pairing(found: list[Clause], kinds: dict[str, str], vocabulary: Vocabulary) -> None:
    """In "both the Acme and the Bolt payments", "both" counts the two names, and not two of the first."""
    for clause, following in pairwise(found):
        if following.opener != "and" or "both" not in clause.words[:-1]:
            continue
        at = clause.words.index("both")
        after = clause.words[at + 1 :]
        nouns = (word for word in after if word != singular(word))
        is_counted = any(singular(word) in vocabulary.nouns or word in vocabulary.readable for word in nouns)
        is_whole = after[0] == "of" or not english.FINITE.isdisjoint(after) or sum(w in kinds for w in after) > 1
        is_named = after[0] in kinds or after[0] in english.DETERMINERS or after[0] not in vocabulary.common
        is_paired = after[0] == following.words[0] and after[0] in english.DETERMINERS
        is_whole |= after[0] in kinds and following.words[0] in kinds
        if is_named and not is_whole and (is_paired or not is_counted):
            del clause.words[at]


def _is_introduction(clause: Clause) -> bool:
    first = clause.words[0]
    return first in english.INTRODUCTIONS or first.endswith("ing") or clause.opener in ("after", "since")


def _is_order(words: list[str], kinds: dict[str, str], vocabulary: Vocabulary) -> bool:
    """ "Check INV-1 was posted", "get it approved"."""
    verb = words[0]
    if (
        verb not in vocabulary.verbs
        or verb in english.ADVERBS
        or verb in vocabulary.past
        or verb in vocabulary.nouns
        or len(words) < 2
    ):
        return False
    return words[1] in kinds or words[1] in english.DETERMINERS or words[1] in english.PRONOUNS


def _after_ref(words: list[str], kinds: dict[str, str]) -> list[str] | None:
    """What follows the ref that these words open with, as in "INV-1" or "invoice INV-1"."""
    if words[0] in kinds:
        return words[1:]
    if len(words) > 1 and words[1] in kinds and singular(kinds[words[1]]).endswith(singular(words[0]) or "s"):
        return words[2:]
    return None


def _with_lists_rejoined(pieces: list[Clause], kinds: dict[str, str]) -> list[Clause]:
    """A comma or "and" between refs joins a list, unless the second ref starts a statement of its own."""
    joined: list[Clause] = []
    is_subject = False
    for n, piece in enumerate(pieces):
        tail = _after_ref(piece.words, kinds)
        if tail is not None and joined and piece.opener in (",", "and") and _may_join(joined[-1], tail, kinds):
            following = pieces[n + 1] if n + 1 < len(pieces) else None
            if is_subject or _ends_a_list(piece, tail, following, kinds):
                is_gloss = joined[-1].words[-1].endswith("ed") and piece.opener == ","  # "fee posted, JE-1"
                joined[-1].words += ["under"] * is_gloss + piece.words
                is_subject = is_subject and not tail
                continue
        joined.append(piece)
        words = piece.words
        is_subject = tail == [] or (len(words) > 1 and _awaits_its_verb(words, kinds)) or words[-2:-1] == ["that"]
    return joined


def _may_join(last: Clause, tail: list[str], kinds: dict[str, str]) -> bool:
    """Not in "matched BL-1 to PAY-1 and BL-2 to PAY-2"."""
    return not tail or (last.words[-1] in kinds and tail[0] not in last.words[-2:])


def _awaits_its_verb(words: list[str], kinds: dict[str, str]) -> bool:
    """ "The invoice INV-1", "payments for INV-1", "one of INV-1"."""
    if words[0] in english.DETERMINERS:
        words = words[1:]
    return _after_ref(words, kinds) == [] or (len(words) == 3 and words[1] in ("for", "of") and words[0][-2:] != "ed")


def _ends_a_list(piece: Clause, tail: list[str], following: Clause | None, kinds: dict[str, str]) -> bool:
    if tail:
        continues = piece.opener == "and" and (tail[0] in _LIST_TAILS or tail[0] == "on")
        is_to_come = tail[0] == "to" and tail[1:2] != ["the"] and kinds.keys().isdisjoint(tail)
        return continues and not is_to_come and english.FINITE.isdisjoint(tail)
    if following is None:
        return True
    if following.opener == ":":
        return piece.opener == "and"
    if following.words[0] in english.FINITE and following.opener in (",", "however", "though"):
        return False
    next_tail = _after_ref(following.words, kinds)
    return not (following.opener == "and" and next_tail and next_tail[0] in ("are", "were", "have", "remain"))


def _mark_assertions(found: list[Clause], kinds: dict[str, str], vocabulary: Vocabulary, question: bool) -> None:
    """What a condition, request or report opens stays open until the sentence turns, or the writer speaks."""
    scope = ""
    for n, clause in enumerate(found):
        clause.as_written = clause.words
        words = clause.words = _without_vouching(clause.words, vocabulary)
        if clause.opener in english.TURNS or (scope == "report" and words[0] == "i" and clause.opener != "that"):
            scope = ""
        if clause.opener in english.CONDITIONS or words[0] in english.CONDITIONS or _is_inverted(clause):
            scope = "report" if clause.opener in ("before", "until") else "condition"
        elif (
            (words[0] == "per" and not {"your", "policy", "request", "instructions"} & set(words))
            or clause.opener in ("nor", "or")
            or _is_order(words, kinds, vocabulary)
        ):
            scope = scope or "report"
        if scope or (question and (words[0] != "i" or n + 1 == len(found))):
            clause.embedded = True
            continue
        clause.asserted = len(words)
        labels = n + 1 < len(found) and found[n + 1].opener == ":"
        if not _BLOCKERS.isdisjoint(words):
            clause.asserted = next(at for at, word in enumerate(words) if word in _BLOCKERS)
            clause.asserted += words[clause.asserted] in _TELLING  # the telling is asserted
            if (
                "that" in words
                or not english.REPORTING.isdisjoint(words)
                or (labels and n == 0 and words[0] not in ("no", "thanks"))
            ):
                scope = "report"
        elif labels and len(words) < 8 and not english.PLAN_HEADINGS.isdisjoint(words):
            scope = "report"
    if found and _attributes(found[-1].words):
        for clause in found:
            if clause.words[0] != "i":
                clause.asserted, clause.embedded = 0, True


def _is_inverted(clause: Clause) -> bool:
    """A condition with no "if": "had Dana approved it", "in case it was paid"."""
    return clause.words[:2] == ["in", "case"] or (not clause.opener and clause.words[0] in ("had", "were"))


def _attributes(words: list[str]) -> bool:
    """Whether a last clause hands what came before to someone else, or takes it back."""
    if words[-1] in english.REPORTING and words[-1] not in _NOT_ATTRIBUTING:
        return {"like", "as"}.isdisjoint(words[-4:]) and words[-3:-1] != ["to", "be"] and "what" not in words[-3:]
    return "according" in words and "policy" not in words


def _without_vouching(words: list[str], vocabulary: Vocabulary) -> list[str]:
    """ "I can confirm that it was paid" says that it was paid. So does "the bank confirmed that", of a system."""
    if (
        words[2:4] == ["confirmed", "that"]
        and words[4:]
        and vocabulary.done_to(words[1]) & vocabulary.speaking - vocabulary.phoning
    ):
        return words[4:]
    if _VOUCHING_WORDS.isdisjoint(words) or not (match := _VOUCHING.match(" ".join(words))):
        return words
    rest = words[match[0].count(" ") :]
    says_something = not english.AUXILIARIES.isdisjoint(rest) or "went" in rest
    return rest if says_something and rest[0] not in english.PREPOSITIONS else words
