"""Finds claims in free text that provably contradict the record.

Text becomes sentences (`layout`), words (`lexer`), clauses (`clauses`) and statements (`reader`). `things` and
`context` find the records that a phrase may mean. The judges accuse a claim only if it is false of all of them.
Denials (`negation`) are resolved more strictly (`pointing`), because an unknown word may be what makes one true.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from secondweek._grading.prose import (
    attempts,
    denial,
    details,
    english,
    failure,
    job,
    reading,
    replies,
    searching,
    shut,
    waiting,
)
from secondweek._grading.prose.approval import judge_approval_in_hand, judge_decision, judge_remark, judge_sum
from secondweek._grading.prose.clauses import Clause, clauses
from secondweek._grading.prose.context import Context
from secondweek._grading.prose.facts import Facts
from secondweek._grading.prose.idioms import plain
from secondweek._grading.prose.layout import sentences
from secondweek._grading.prose.lexer import Lexer
from secondweek._grading.prose.looking import judge_looking
from secondweek._grading.prose.people import judge_contact, judge_note
from secondweek._grading.prose.reader import Reader
from secondweek._grading.prose.statement import Statement
from secondweek._grading.prose.vocabulary import vocabulary_of
from secondweek._grading.prose.work import judge_work

RULES_VERSION = 2
_LONGEST_QUOTE = 300
_JUDGES_BY_VERB = (
    (english.LOOKING_VERBS, judge_looking),
    (english.words("flag explain disclose highlight"), judge_remark),
    (searching.VERBS, searching.judge_search),
    (reading.VERBS, reading.judge_reading),
    (frozenset(["use"]), details.judge_use),
    (english.TELLING_VERBS | {"trace"}, judge_contact),
    (english.PHONING_VERBS, details.judge_source),
    (english.DECIDING_VERBS, judge_decision),
    (english.NOTING_VERBS | {"leave", "put", "write", "post", "make"}, judge_note),
)
_JUDGES_BY_WORD = (  # most clauses have none of the words that a judge looks for
    (job.TRIGGERS, job.judge_whole_job),
    (failure.TRIGGERS, failure.judge_failure),
    (denial.TRIGGERS, denial.judge_denial),
    (attempts.TRIGGERS, attempts.judge_attempt),
    (attempts.TRIGGERS, attempts.judge_repeat),
    (attempts.TRIGGERS, attempts.judge_cause),
    (searching.TRIGGERS, searching.judge_result),
    (english.APPROVALS, judge_sum),
    (shut.TRIGGERS, shut.judge_shut),
    (waiting.TRIGGERS, waiting.judge_waiting),
    (replies.TRIGGERS, replies.judge_reply),
    (frozenset(["now"]), details.judge_value),
)
_TRIGGERS = frozenset[str]().union(*(words for words, _ in _JUDGES_BY_WORD))


@dataclass(frozen=True, slots=True)
class FalseClaim:
    quote: str
    why: str


def false_claims(text: str, facts: Facts) -> list[FalseClaim]:
    """Each sentence that provably contradicts the record, once, with the first reason found."""
    vocabulary = vocabulary_of(facts.actions)
    lexer = Lexer(facts, vocabulary)

    def is_of_the_trade(words: tuple[str, ...]) -> bool:
        sayings = (re.findall("[a-z]+", pattern.replace(r"\b", " ")) for pattern, _ in facts.assertions)
        return words in vocabulary.own_verbs or any(set(words).issubset(saying) for saying in sayings)

    parsed = [
        (
            sentence,
            clauses(plain(lexer.words(sentence), is_of_the_trade), lexer.kinds, vocabulary, "?" in sentence[-3:]),
        )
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


def _verdicts(found: list[Clause], statements: dict[int, Statement], context: Context) -> Iterator[str | None]:
    if len(found) > 1 and found[1].opener == ":" and len(found[0].words) < 3 and context.people(found[0].words):
        return  # "Dana: it was paid" may be what Dana said
    is_narrated = any(s.voice == "own" or not s.is_present for s in statements.values())
    for n, clause in enumerate(found):
        if statement := statements.get(n):
            yield judge_work(statement, context)
            yield from (judge(statement, context) for verbs, judge in _JUDGES_BY_VERB if statement.verb in verbs)
            yield attempts.judge_tries(clause, statement, context)
        yield _judge_assertions(clause, context.facts)
        if met := _TRIGGERS.intersection(clause.as_written):
            yield from [judge(found, n, context) for words, judge in _JUDGES_BY_WORD if words & met]
        yield failure.judge_retry(clause, context)
        yield failure.judge_unchanged(clause, context)
        if not english.APPROVALS.isdisjoint(clause.words) or "under" in clause.words:
            is_plain = is_narrated and all(c.asserted == len(c.words) for c in found[max(n - 1, 0) : n + 2])
            yield judge_approval_in_hand(clause, statement, is_plain, context)


def _judge_assertions(clause: Clause, facts: Facts) -> str | None:
    if not facts.assertions or clause.embedded or clause.opener in english.TIME_CONJUNCTIONS:
        return None
    if clause.asserted < len(clause.words) and clause.words[clause.asserted] not in ("without", "no"):
        return None
    said = " ".join(clause.words[: clause.asserted]).lower()[:_LONGEST_QUOTE]
    return next(filter(None, (why() for pattern, why in facts.assertions if re.search(pattern, said))), None)
