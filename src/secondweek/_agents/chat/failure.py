"""What a failed request means. Providers agree on little here, so their words are matched too."""

import re
from enum import Enum, auto

from secondweek._errors import Halt, SecondweekError, Unavailable


class Kind(Enum):
    OVERFLOW = auto()
    GARBLED = auto()  # the server could not parse what its model had just written
    FILTERED = auto()
    ACCOUNT = auto()  # the key, or the credit behind it
    BUSY = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    BROKEN = auto()  # a server error, or an answer in no known format
    REJECTED = auto()


# An error can quote the model. So words alone only ever lead to a graded ending, never to a void or a halt.
_BY_WORDS = {
    Kind.OVERFLOW: r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length"
    r"|input token count.*exceeds|maximum prompt length|string_above_max_length",
    Kind.GARBLED: r"tool_use_failed|json_validate_failed|failed to parse (input|tool call)|error parsing tool"
    r"|model produced (invalid|output)|could not finish the message",
    Kind.FILTERED: r"content[ _](filter|policy|management)|invalid_prompt|usage polic|was flagged",
}


class Failure(Exception):
    """One request that gave no reply. `words` are the server's, with any key taken out."""

    def __init__(self, kind: Kind, words: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(kind.name)
        self.kind, self.words, self.status, self.wait = kind, words, status, wait

    @classmethod
    def from_status(cls, status: int, words: str, wait: float | None = None) -> "Failure":
        return cls(_kind(status, words.lower()), words, status, wait)

    @property
    def brief(self) -> str:
        """With none of the server's words, which can quote the model's reasoning."""
        if self.status is not None:
            return f"HTTP {self.status}"
        return {Kind.TIMEOUT: "no reply in time", Kind.UNREACHABLE: "no connection"}.get(
            self.kind, "an answer in no known format"
        )

    @property
    def full(self) -> str:
        words = "".join(c if c.isprintable() else " " for c in self.words[:400]).strip()
        return f"{self.brief}: {words}" if words else self.brief

    def blame_endpoint(self, where: str, model: str, key_variable: str) -> SecondweekError:
        if self.status == 401:  # its words often show part of the key
            return Halt(f"{where} did not accept the key (HTTP 401). Set {key_variable} to a valid one.")
        if self.kind is Kind.ACCOUNT:
            return Halt(f"The quota at {where} is used up ({self.full}). Add credit, then resume the run.")
        if self.status == 404:
            return Halt(
                f"{where} has no model {model!r}, or no such API ({self.full}). "
                "Check the model's name, and the path of --base-url."
            )
        if self.kind is Kind.REJECTED:
            return Halt(f"{where} refused the request ({self.full}). Mend the options or the account.")
        return Unavailable(f"{where} is not answering ({self.full}). Check that it is up, and its address.")


def _kind(status: int, words: str) -> Kind:
    if status in (401, 402) or (status == 429 and "insufficient_quota" in words):
        return Kind.ACCOUNT
    # One request larger than a whole minute's allowance can never pass, however long we wait.
    if status == 413 or (status == 429 and "request too large" in words):
        return Kind.OVERFLOW
    if status in (429, 503, 529):
        return Kind.BUSY
    for kind, pattern in _BY_WORDS.items():
        if re.search(pattern, words):
            return kind
    return Kind.BROKEN if status >= 500 or status in (408, 409) else Kind.REJECTED
