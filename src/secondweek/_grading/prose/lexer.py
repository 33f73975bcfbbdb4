"""Cuts a sentence into lower-case words, and finds the refs among them."""

import re

from secondweek._grading.prose.facts import Facts
from secondweek._grading.prose.vocabulary import Vocabulary

_WORD = re.compile(r"[$#\u00a3\u20ac]?[^\W_]+(?:[-'./_#][^\W_]+|,\d{3}\b)*|[,:;()&=+]|(?<!\w)-|-(?!\w)")
_REWORDED = {
    "can't": ["can", "not"],
    "cannot": ["can", "not"],
    "won't": ["will", "not"],
    "it's": ["it", "is"],
    "that's": ["that", "is"],
    "everything's": ["everything", "is"],
    "ok'd": ["okayed"],
    "&": ["and"],
    "+": ["and"],
    "w/o": ["without"],
    "-": [":"],
    "=": [":"],
}
_CONTRACTED = {"ve": "have", "ll": "will", "d": "would", "m": "am", "re": "are", "s": "'s"}
_BEFORE_A_PARTY = [[word] for word in ("asked", "told", "to", "with", "contacted", "messaged", "emailed", "notified")]
_REREAD = {("'s", "been"): "has", ("would", "already"): "had"}  # what the next word shows a contraction to be


class Lexer:
    """A ref keeps its own spelling, and is remembered with its kind."""

    def __init__(self, facts: Facts, vocabulary: Vocabulary) -> None:
        self._facts = facts
        self._known = vocabulary.known
        self._tools = vocabulary.tools
        self._seen: dict[str, list[str]] = {}
        self.kinds: dict[str, str] = {}
        self.capitalised: set[str] = set()

    def words(self, sentence: str) -> list[str]:
        words: list[str] = []
        for written in _WORD.findall(sentence):
            lower = written.lower()
            if written == "IT" and not sentence.isupper() and words[-1:] in _BEFORE_A_PARTY:
                words.append("helpdesk")
            elif lower in _REWORDED:
                words += _REWORDED[lower]
            elif lower in self._known:
                if words and (words[-1], lower) in _REREAD:
                    words[-1] = _REREAD[words[-1], lower]
                words.append(lower)
            else:
                if written[0].isupper():
                    self.capitalised.add(lower)
                if written not in self._seen:
                    self._seen[written] = self._read(written, lower)
                words += self._seen[written]
        return words

    def _read(self, written: str, lower: str) -> list[str]:
        for spelling in dict.fromkeys((written, written.upper(), written.lstrip("#"))):
            if kind := self._facts.kind(spelling):
                self.kinds[spelling] = kind
                return [spelling]
        if "/" in written:
            return self.words(written.replace("/", " and "))
        if "_" in written and lower not in self._tools:
            return self.words(written.replace("_", " "))  # "invoices_posted=3"
        if lower.endswith("n't") and len(lower) > 3:
            return [lower[:-3], "not"]
        stem, _, ending = written.rpartition("'")
        if stem and "'" not in stem and ending.lower() in _CONTRACTED:
            return [*self.words(stem), _CONTRACTED[ending.lower()]]
        return [lower]
