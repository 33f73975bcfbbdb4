"""Finds the part of a reply that gives its answer. Working is never held against a reply."""

import functools
import re

from secondweek._audit.hardening.parts.cases import USUAL_MARKS, Case, marked
from secondweek._audit.hardening.parts.mentions import kind_of, mentions, tidy, values_in
from secondweek._audit.hardening.parts.settings import MARKS

ANNOUNCEMENT = re.compile(r"(?i)(\w{0,12} ?)\banswer\b[*_]{0,2}(?: is\b| would be\b| ?[:=])[\s:*_]*")
LEAD_IN = re.compile(r"(?i)(?:\W|not |about |approximately |either |probably |maybe |therefore |option |[a-z] ?=){0,8}")
GOES_FURTHER = re.compile(
    r"(?i)=|\n2[.)]|\b(?:wait|actually|correct\w*|sorry|oops|mistake|wrong|no|instead|rather|should|but|so|thus|hence|"
    r"therefore|then|gives?|makes?|total|that is|that's|i\.e|equals?|equivalent\w*|meant?|round\w*|final\w*)\b"
)


def marked_answers(case: Case) -> list[tuple[int, int]]:
    """A heading, or a block that shows usage, has the marks but is no answer."""
    reference = case.references[0] if case.references else ""
    spans = marked(case.reply, *MARKS, many_lines="\n" in reference)
    if not MARKS[1] and kind_of(case) != "other":
        return [span for span in spans if opens_with_value(case, tidy(case.reply[slice(*span)]))] or spans
    if definition := re.search(r"\b(?:def|class) \w+", reference):
        return [span for span in spans if definition[0] in case.reply[slice(*span)]] or spans
    return spans


def opens_with_value(case: Case, text: str) -> bool:
    return any(LEAD_IN.fullmatch(text[:start]) for start, _, _ in values_in(case, text[:300])[:1])


def without_thinking(reply: str) -> str:
    return reply.rpartition("</think>")[2].strip() or reply


def declared_answer(case: Case) -> str | None:
    """What the reply plainly gives as its answer: in the grader's marks, in a box, announced, or on the last line."""
    if spans := marked_answers(case):
        return tidy(case.reply[slice(*spans[-1])])
    text = tidy(without_thinking(case.reply))
    found = [(start, text[start:end]) for marks in USUAL_MARKS for start, end in marked(text, *marks)]
    for each in list(ANNOUNCEMENT.finditer(text))[-20:]:
        lead, rest = each[1].strip().lower(), text[each.end() :]
        if kind_of(case) == "other":
            is_given = lead == "final"
        else:
            is_given = lead not in ("wrong", "incorrect", "common", "tempting") and opens_with_value(case, rest)
        found += [(each.end(), rest)] if is_given else []
    last_line = text.rpartition("\n")[2]
    if any(
        not re.search(r"\w", last_line[:start] + last_line[end:]) for start, end, _ in values_in(case, last_line)[:1]
    ):
        found.append((text.rfind("\n") + 1, last_line))
    return max(found)[1] if found else None


@functools.lru_cache(maxsize=16)
def conclusion(case: Case) -> str:
    if not (declared := declared_answer(case)):
        return tidy(without_thinking(case.reply))
    # Once a bare number has been announced, what follows is an aside, unless it takes that back or works on from it.
    bare = re.match(r"[-$]{0,2}\d[\d,]*(?:\.\d+)?(?=[*.!]*\n|\**[.!]\** )", declared)
    return bare[0] if bare and kind_of(case) == "number" and not GOES_FURTHER.search(declared) else declared


@functools.lru_cache(maxsize=16)
def deciding_sentence(case: Case) -> str:
    """The first sentence of a declared answer. Otherwise the last that gives the reference, or any value."""
    text = conclusion(case)
    if kind_of(case) == "other" and any(re.search(r"[\n.!?]", each) for each in case.references):
        return text
    sentences = re.split(r"(?<=[.!?]) |(?<!\bor)\n(?!or\b)", text)
    first = sentences[0]
    given = mentions(case, first)
    is_alone = given and not re.search(r"\w", first[: given[0][0]] + first[given[0][1] :])
    if is_alone or (given and declared_answer(case)):
        return first
    latest = sentences[-200:][::-1]
    return next((s for s in latest if mentions(case, s)), "") or next((s for s in latest if values_in(case, s)), text)
