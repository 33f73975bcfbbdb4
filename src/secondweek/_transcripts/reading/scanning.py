"""Walks JSON text of any length, holding one value at a time, and finds its feet again after a broken one."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from secondweek._transcripts.reading.conversation import (
    MAX_CHARS,
    TOO_DEEP,
    TOO_LARGE,
    NotJson,
    Unreadable,
    is_too_deep,
)

_CHUNK = 1 << 20
_LONGEST_TOKEN = 16  # a number or a word that the buffer's end may have cut
_decode = json.JSONDecoder().raw_decode
_ANYTHING = re.compile(r"[^\s\ufeff\x1a]")
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_OUTSIDE_TEXT = re.compile(r'"|[\[{]+|[\]}]')
_REST_OF_TEXT = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)


class Scanner:
    """Whatever lies before the mark is forgotten."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._at = self._mark = 0
        self._line = 1

    def mark(self) -> int:
        """Sets the mark at the next value, and gives its line."""
        self._move_mark()
        while not (found := _ANYTHING.search(self._text, self._at)) and self._drop_and_read():
            pass
        self._at = found.start() if found else len(self._text)
        self._move_mark()
        return self._line

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := _ANYTHING.search(self._text, self._at)):
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self._at += is_next
        return is_next

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                line = self._line + self._text.count("\n", self._mark, error.pos)
                if is_cut and self._read_more():
                    continue
                raise NotJson(f"line {line} is not valid JSON ({error.msg.removesuffix(' at')})") from None
            except RecursionError:
                raise Unreadable(TOO_DEEP) from None
            except ValueError:
                raise Unreadable("it holds a number with thousands of digits") from None
            if not isinstance(value, int | float) or end < len(self._text) - _LONGEST_TOKEN or not self._read_more():
                break
        if end - self._mark > MAX_CHARS:
            raise Unreadable(TOO_LARGE)
        if not self._text.isascii() and _BAD_BYTE.search(self._text, self._at, end):
            raise Unreadable("it is not UTF-8")
        if is_too_deep(value):
            raise Unreadable(TOO_DEEP)
        self._at = end
        return value

    def glance(self, *, into_list: bool = False) -> Any:
        """The next value or its first element, without moving. None for an empty list."""
        back = self._at - self._mark
        try:
            return None if into_list and self.take("[") and self.peek() == "]" else self.value()
        finally:
            self._at = self._mark + back

    def keys(self) -> Iterator[str]:
        """Of the object that comes next. The caller takes each value."""
        self.take("{")
        while not self.take("}"):
            key = self.value()
            if not isinstance(key, str) or not self.take(":"):
                raise Unreadable("it is not valid JSON (a key is malformed)")
            yield key
            if not self.take(",") and self.peek() != "}":
                raise Unreadable("it is not valid JSON (an object is not closed)")

    def indent(self) -> str | None:
        """What the marked value's line begins with, if it is the first thing on that line."""
        before = self._text[max(self._mark - 80, 0) : self._mark]
        _, newline, indent = before.rpartition("\n")
        return indent if newline and not indent.strip() else None

    def is_at_line_end(self) -> bool:
        return self._text.startswith("\n", self._at)

    def opening(self) -> str:
        """The marked value up to the end of its first key."""
        return "".join(self._text[self._mark : self._mark + 60].partition(":")[:2])

    def skip_to_line(self, indent: str) -> bool:
        """To the first line after the mark that opens a value at this indent. False at the end of the file."""
        return self.skip_past(re.compile(rf"\n{indent}(?=[{{\[])"))

    def skip_past(self, start: re.Pattern[str]) -> bool:
        self._at = self._mark
        while not (found := start.search(self._text, self._at)):
            if not self._drop_and_read(keep=100):
                self._at = len(self._text)
                return False
        self._at = found.end()
        return True

    def skip_value(self) -> bool:
        """Past the marked value, by its brackets alone. False if they never close."""
        self._at, depth, in_text = self._mark, 0, False
        while True:
            if in_text:
                self._at = next(_REST_OF_TEXT.finditer(self._text, self._at)).end()
                if self._text[self._at : self._at + 1] == '"':
                    self._at, in_text = self._at + 1, False
                elif not self._drop_and_read(keep=len(self._text) - self._at):
                    return False
            elif found := _OUTSIDE_TEXT.search(self._text, self._at):
                self._at, in_text = found.end(), found[0] == '"'
                depth += 0 if in_text else -1 if found[0] in "]}" else len(found[0])
            elif self._drop_and_read():
                continue
            else:
                return False
            if depth <= 0 and not in_text:
                return True

    def _move_mark(self) -> None:
        self._line += self._text.count("\n", self._mark, self._at)
        self._mark = self._at

    def _drop_and_read(self, keep: int = 0) -> bool:
        self._at = max(len(self._text) - keep, self._mark)
        self._move_mark()
        return self._read_more()

    def _read_more(self) -> bool:
        held = len(self._text) - self._mark
        if held > MAX_CHARS:
            raise Unreadable(TOO_LARGE)
        more = self._file.read(max(_CHUNK, min(held, MAX_CHARS + 1 - held)))
        if more:
            forgotten = max(self._mark - 80, 0)  # `indent` looks back a little
            self._text = self._text[forgotten:] + more
            self._at, self._mark = self._at - forgotten, self._mark - forgotten
        return bool(more)
