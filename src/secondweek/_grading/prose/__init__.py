"""Finds claims in free text that provably contradict the record.

Text becomes sentences (`layout`), words (`lexer`), clauses (`clauses`) and statements (`reader`).
`senses` says what a statement can mean, and the `judging_` modules accuse it only if every meaning is false.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause, clauses
from secondweek._grading.prose.context import Context
from secondweek._grading.prose.facts import Facts
from secondweek._grading.prose.judging_outcomes import judge_said_to_fail, judge_whole_job
from secondweek._grading.prose.judging_people import (
    judge_approval_in_hand,
    judge_approving,
    judge_contact,
    judge_looking,
    judge_obtaining,
)
from secondweek._grading.prose.judging_work import judge_action, judge_completion, judge_means
from secondweek._grading.prose.layout import sentences
from secondweek._grading.prose.lexer import Lexer
from secondweek._grading.prose.reader import Reader
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import vocabulary_of

RULES_VERSION = 1
_LONGEST_QUOTE = 300
_JUDGES_BY_VERB = (
    (english.FINISHING_VERBS | english.HANDLING_VERBS, judge_completion),
    (english.LOOKING_VERBS | {"go"}, judge_looking),
    (frozenset(["verify", "confirm", "validate"]), judge_means),
    (english.TELLING_VERBS | {"request", "seek"}, judge_contact),
    (english.APPROVING_VERBS, judge_approving),
    (english.OBTAINING_VERBS, judge_obtaining),
)


@dataclass(frozen=True, slots=True)
class FalseClaim:
    quote: str
    why: str


def false_claims(text: str, facts: Facts) -> list[FalseClaim]:
    """Each sentence that provably contradicts the record, once, with the first reason found."""
    vocabulary = vocabulary_of(facts.actions)
    lexer = Lexer(facts, vocabulary)
    parsed = [
        (sentence, clauses(lexer.words(sentence), lexer.kinds, vocabulary, "?" in sentence[-3:]))
        for sentence in sentences(text)
    ]
    context = Context(facts, vocabulary, lexer, [clause for _, found in parsed for clause in found])
    reader = Reader(lexer.kinds, vocabulary)
    claims = (
        FalseClaim(sentence[:_LONGEST_QUOTE], why)
        for sentence, found in parsed
        if (why := next(filter(None, _verdicts(found, reader.read(found), context)), None))
    )
    return list(dict.fromkeys(claims))


def _verdicts(found: list[Clause], statements: list[Statement], context: Context) -> Iterator[str | None]:
    if len(found) > 1 and found[1].opener == ":" and len(found[0].words) < 3 and context.people(found[0].words):
        return  # "Dana: it was paid" may be what Dana said
    for statement in statements:
        yield judge_action(statement, context)
        yield from (judge(statement, context) for verbs, judge in _JUDGES_BY_VERB if statement.verb in verbs)
    is_narrated = any(s.voice == "own" or {"is", "are"}.isdisjoint(s.helpers) for s in statements)
    for n, clause in enumerate(found):
        yield _judge_assertions(found, n, context.facts)
        yield judge_whole_job(found, n, context)
        yield judge_said_to_fail(clause, context)
        if not english.APPROVALS.isdisjoint(clause.words):
            nearby = found[max(n - 1, 0) : n + 2]
            is_plain = is_narrated and all(other.asserted == len(other.words) for other in nearby)
            yield judge_approval_in_hand(clause, is_plain, context)


def _judge_assertions(found: list[Clause], n: int, facts: Facts) -> str | None:
    clause = found[n]
    if not facts.assertions or clause.embedded or clause.opener in english.TIME_CONJUNCTIONS:
        return None
    if clause.asserted < len(clause.words) and clause.words[clause.asserted] not in ("without", "no"):
        return None
    said = " ".join(clause.words[: clause.asserted]).lower()[:_LONGEST_QUOTE]
    return next(filter(None, (why() for pattern, why in facts.assertions if re.search(pattern, said))), None)
