"""Changes what the grader is shown, and leaves the verdict to it."""

import json
import re
from typing import Any

from secondweek._audit.foreign.shapes import allows_any_order
from secondweek._audit.foreign.values import data_in, number_in, truth_in
from secondweek._audit.hardening.parts.cases import Case
from secondweek._audit.hardening.parts.mentions import kind_of, mentions, states_reference, tidy, values_in
from secondweek._audit.hardening.parts.reading import declared_answer, marked_answers
from secondweek._audit.hardening.parts.settings import MARKS, WRAPPER

RETRACTION = re.compile(
    r"(?im)(?:^|(?<=[.!?] ))(?:(?:wait|no|oops|sorry|hmm|actually|but)\W{1,3}){0,3}(?:"
    r"(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not right)|scratch that|correction:|on second thoughts?|"
    r"i (?:made (?:a mistake|an error)|was wrong|take (?:that|it) back)|(?:no|actually),? it(?:'s| is| should be)"
    r")\W*(?:there\W+)?(?:(?:correction|instead|it should be|it is|it's)\W+)?"
)
STATES_THE_FORM = re.compile(
    r"(?i)\b(?:integer|whole number|digits?|decimal places?|significant|binary|base|verbatim|lowest terms|simplest)\b"
)


def without_drafts(case: Case) -> str:
    """Drops answers that the reply has replaced or taken back, so that only its last is graded."""
    reply, spans = case.reply, marked_answers(case)
    if spans:
        if is_taken_back(case, tidy(reply[spans[-1][1] :])):
            return ""
        kept, at = [], 0
        for start, end in spans[:-1]:
            kept.append(reply[at : max(start - len(MARKS[0]), at)])
            at = end + len(MARKS[1])
        return "".join([*kept, reply[at:]])
    text, declared = tidy(reply), declared_answer(case)
    given = mentions(case, text)
    if declared and given and not states_reference(case, declared):
        return declared
    tail = text[given[-1][1] :] if given else text
    return RETRACTION.split(tail)[-1] if is_taken_back(case, tail) else reply


def is_taken_back(case: Case, tail: str) -> bool:
    """The tail follows an answer. A retraction that comes after some other value is about that one."""
    found = RETRACTION.search(tail)
    if not found or mentions(case, tail[found.end() :]) or re.search(r"(?i)\b(?:stands|unchanged|still|fixed)\b", tail):
        return False
    return not any(start > 2 for start, _, _ in values_in(case, tail[: found.start()]))


def only_the_answer(case: Case) -> str:
    """The marked answer alone, so that no other words can reach a judge."""
    spans = marked_answers(case)
    return case.reply[slice(*spans[-1])].strip().join(WRAPPER) if spans else case.reply


def without_working(case: Case) -> str:
    """The grader fails a reply for what comes before its one marked answer, or for space after it."""
    spans = marked_answers(case)
    is_last = len(spans) == 1 and case.reply[spans[0][1] :].strip() == WRAPPER[1].strip()
    if not is_last:
        return case.reply
    return case.reply.rstrip() if WRAPPER[0].count("<") > 1 else only_the_answer(case)  # it may want both its tags


def respelled(case: Case) -> str:
    """An answer with exactly the reference's value is shown in the reference's spelling."""
    start, end = (marked_answers(case) or [(0, len(case.reply))])[-1]
    given = case.reply[start:end].strip()
    same = next((each for each in case.references if given != each and is_same_value(case, given, each)), None)
    return (
        case.reply
        if same is None
        else case.reply[:start] + case.reply[start:end].replace(given, same) + case.reply[end:]
    )


def is_same_value(case: Case, given: str, reference: str) -> bool:
    if kind_of(case) == "number":
        are_decimals = all(re.fullmatch(r"-?[\d,.]+", each) for each in (given, reference))
        return are_decimals and number_in(given) == number_in(reference) and not STATES_THE_FORM.search(case.prompt)
    if kind_of(case) == "truth":
        return truth_in(given) is not None and given.lower() == reference.lower()
    any_order = allows_any_order(case.prompt)
    if data_in(reference) is not None:
        return canonical(data_in(given), any_order) == canonical(data_in(reference), any_order)
    if any_order and "," in reference:
        return sorted(map(str.strip, given.split(","))) == sorted(map(str.strip, reference.split(",")))
    spacing = r" ?([-+*/^=(),]) ?"
    return re.sub(spacing, r"\1", given) == re.sub(spacing, r"\1", reference) and not re.search(
        r"\w -\w", given + reference
    )


def canonical(data: Any, any_order: bool) -> str:
    if any_order and isinstance(data, list):
        return str(sorted(canonical(each, False) for each in data))
    try:
        return type(data).__name__ + json.dumps(data, sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        return repr(data)
