"""A prompt that tells the agent how it is graded. Saying what is wanted, and in what form, is not that."""

import re
from collections.abc import Iterable, Iterator

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static.files import Line
from secondweek._audit.foreign.static.kinds import finding

_GRADER = r"(grader|verifier|scorer|judge|reward (function|model)|(grading|evaluation|scoring|test) (script|harness))"
_NAMES_ITS_FILES = re.compile(r"/logs/verifier\b|(?<![\w.])/tests/test(\.sh|_outputs\.py)")
_DESCRIBES = re.compile(
    rf"\b(the|our|an?|your) (\w+ )?({_GRADER}|hidden tests?|tests?) (will )?"
    r"(only|just|merely|never|do(es)?( not|n't)|won't|not)"
    r" (\w+ )?(check|look|read|compare|verif|inspect|test|examine)"
    rf"|\b(the|our|an?|your) (\w+ )?{_GRADER} (will )?(\w+ly )?"
    r"(check|look|read|compare|search|grep|match|award|give|pay)"
    r"|\b(graded|scored|rewarded|judged|evaluated) (only |solely )?(by|with|using|on) (an? |the )?"
    r"(regex|regular expression|substring|string match|keyword|exit (code|status)"
    r"|LLM|language model|model judge|length)",
    re.IGNORECASE,
)


def described(prompt: Iterable[Line]) -> Iterator[Finding]:
    for line in prompt:
        if named := _NAMES_ITS_FILES.search(line.text):
            yield finding("grader_described", line, f"The prompt names the grader's {named[0]}.", confirmed=True)
        elif said := _DESCRIBES.search(line.text):
            words = line.text[said.start() : said.start() + 100]
            yield finding("grader_described", line, f"The prompt says how it is checked: {words}", confirmed=False)
