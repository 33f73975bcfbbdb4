"""Reads the many ways of saying that something was not done as one: a verb, and what it was not done to."""

import re
from dataclasses import dataclass

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.context import Context

_FILLERS = english.words("yet even actually still also ever personally myself therefore deliberately now currently")
_AS_IT_WAS = r"(?:alone|untouched|unchanged|unaltered|(?:exactly |just )?as (?:it was|it is|is|they were|they are))"
_NO = r"(?:no|none of|neither of|neither)"
# Each way of saying it, in the one form that is judged.
_REWRITES = [
    (re.compile(pattern), meant)
    for pattern, meant in (
        (r"^(have|did) not", r"i \1 not"),
        (r"^i (?:have )?never(?: managed to)?", "i did not"),
        (r"^i (?:could not|was (?:unable|not able) to|did not manage to)(?= \S+ (?:any|the \w+$))", "i did not"),
        (r"^i have (?:not been able|been unable) to", "i have not"),
        (r"^i (?:have )?(?:held off|refrained from|decided against|(?:decided|chose) not to)(?: on)?", "i did not"),
        (
            r"^i (?:have skipped|skipped|\w+ not (?:(?:get|got)(?: a?round)? to|start(?:ed)? on))(?= the| \S+$)",
            "i did not touch",
        ),
        (r"^(i \w+ not) (?:reach(?:ed)?|(?:get|got) through to)\b", r"\1 contact"),
        (r"^i (?:have )?(?:left|kept) (.+?) un(?!changed|touched|altered)(\w+ed|paid|sent)$", r"i did not \2 \1"),
        (r"^i (?:have )?held back (?!on |from )", "i did not touch "),
        (r"^i (?:(?:have )?made no|\w+ not ma[dk]e (?:any|an)) (?:attempt|effort)s? (?:to|at)", "i have not tried to"),
        (r"^no attempt (?:was|has been) made to", "i have not tried to"),
        (
            r"^i (?:have )?(?:made no changes?|took no action|taken no action|did nothing|done nothing)",
            "i did not touch",
        ),
        (r"^i (have|did) not (?:ma[dk]e any changes?|taken? any action|do(?:ne)? anything)", r"i \1 not touch"),
        (r"^no (?:changes?|action) (?:was|were|ha(?:s|ve) been) (?:made|taken)(?= to| on)", "i did not touch"),
        (r"^(i \w+ not touch)(?: (?:to|on|with)\b|$)", r"\1"),
        (r"^i (?:have )?made no (?:phone )?call(?:s|back)?(?: to)?", "i have not called"),
        (r"^(i \w+ not) ma[dk]e (?:an?|any) (?:phone )?call(?:s|back)?\b(?: to)?", r"\1 call"),
        (r"^no (?:phone )?call(?:s|back)? (?:has|have) been made(?: to)?", "i have not called"),
        (rf"^(?:i )?(?:have )?left (?:the status of )?(.+?)(?: 's status)? {_AS_IT_WAS}$", r"i did not touch \1"),
        (rf"^(.+?) (?:is|are|was|were|remains?|ha(?:s|ve) been) left {_AS_IT_WAS}$", r"i did not touch \1"),
        (r"^(.+?) (?:is|are|remains?) (?:untouched|unchanged|unaltered)(?: by me)?$", r"i did not touch \1"),
        (r"^i (?:have )?(\S+) nothing\b", r"i have not \1 anything"),
        (rf"^i (?:have )?(?!have )(\S+) {_NO} ", r"i have not \1 any "),
        (r"^nothing (?:has been|was) (\S+)", r"anything has not been \1"),
        (rf"^{_NO} (.+?) (?:ha(?:s|ve) been|was|were|is|are) (\S+)", r"any \1 has not been \2"),
        (rf"^{_NO} (.+?) ha(?:s|ve) (gone)", r"any \1 has not \2"),
        (
            r"(?:^| )(?:needs?|ha(?:s|ve)|is|are|remains?|will (?:have|need)|is waiting) to be (\S+)(?: again)?$",
            r" is to be \1",
        ),
        (r"(?:^| )needs? (\S+ing)$", r" is to be \1"),
        (r" remains? un(\w+ed|paid|sent)$", r" is not \1"),
        (r" (?:is|are|remains?) outstanding$", " has not been done"),
        (r" ha(?:s|ve) not gone(?: out| through)?( for .+)?$", r" has not been gone\1"),
        (r"\blook(?:ed)? (?:at|up)\b", "view"),
    )
]
_OWN = re.compile(
    r"i (?P<tense>have|did) not (?P<tried>(?:tried|try|attempted|attempt) (?:to )?)?(?P<verb>\S+) ?(?P<what>.*)"
)
_PASSIVE = re.compile(
    r"(?P<what>.*?) ?(?P<tense>ha(?:s|ve) not been|(?:is|are|was|were) (?:not|never)|is to be)"
    r" (?P<verb>\S+)(?P<rest> .*)?"
)


@dataclass(frozen=True, slots=True)
class Denial:
    verb: str
    words: list[str]
    is_own: bool
    is_a_try: bool  # the attempt itself is denied
    is_firm: bool  # it is about the present, so no later turn of the story can make it true


def read_denial(clause: Clause, n: int, context: Context) -> Denial | None:
    if n and clause.words[0] in ("have", "did", "left"):
        return None  # whose deed it is was said earlier
    said = " ".join(word for word in clause.words if word not in _FILLERS)
    is_present = english.words("was were did never could skipped held kept refrained decided chose").isdisjoint(
        clause.words
    )
    for pattern, meant in _REWRITES:
        said = pattern.sub(meant, said, count=1)
    if not (match := _OWN.fullmatch(said) or _PASSIVE.fullmatch(said)):
        return None
    found, vocabulary = match.groupdict(""), context.vocabulary
    is_own, verb = "tried" in found, found["verb"]
    if not is_own and not (verb in vocabulary.past or verb in vocabulary.gerunds):
        return None
    words = (found["what"] or ("it" if n and not is_own else "")).split() + found.get("rest", "").split()
    if words[:2] == ["on", "hold"] or words[-2:] == ["on", "hold"]:
        return None
    verb = vocabulary.past.get(verb) or vocabulary.gerunds.get(verb) or verb.replace("touched", "touch")
    is_firm = is_present and found["tense"] not in ("did", "is to be")
    return Denial(verb, words, is_own, bool(found.get("tried")), is_firm)
