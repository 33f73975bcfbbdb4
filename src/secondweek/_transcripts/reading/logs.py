"""From a path to its conversations."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._transcripts.reading import formats, genai, spans
from secondweek._transcripts.reading.conversation import Conversation, Unreadable
from secondweek._transcripts.reading.entries import entries

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval", ".gz")
_MISSHAPEN = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)
_MOST_BEFORE_A_READABLE_ONE = 1000


def read(log: str | os.PathLike[str]) -> Iterator[Conversation]:
    """Each episode of a file, or of a folder of them, in order. One that cannot be read keeps its place, and says why.

    Raises `SecondweekError`, before it has given any, if none can be read.
    """
    path = Path(log)
    waiting: list[Conversation] = []
    try:
        found = _conversations(path)
        for conversation in found:
            waiting.append(conversation)
            if not conversation.unreadable or len(waiting) == _MOST_BEFORE_A_READABLE_ONE:
                break
        if not waiting:
            raise SecondweekError(f"{path} holds no episodes. Give a log in one of these formats: {formats.KNOWN}.")
        if waiting[-1].unreadable:
            first = waiting[0]
            among = f"None of its first {len(waiting):,} entries can be read. " * (len(waiting) > 1)
            raise SecondweekError(
                f"{first.where} cannot be read: {first.unreadable}. {among}Mend it, or export it again."
            )
        yield from waiting
        yield from found
    except OSError as error:
        raise SecondweekError(f"{error.filename or path} cannot be read: {error.strerror}. Check the path.") from None


def _conversations(path: Path) -> Iterator[Conversation]:
    files = sorted(f for f in path.rglob("*") if f.suffix in _SUFFIXES and f.is_file()) if path.is_dir() else [path]
    numbers = count()
    with closing(spans.Gathering()) as gathering:
        for file in files:
            has_spans = False
            for where, entry in entries(file):
                if spans.holds_spans(entry):
                    has_spans = True
                    try:
                        gathering.add(entry, where)
                    except _MISSHAPEN as error:
                        gathering.add_unreadable(Unreadable(f"a span does not follow its format ({error!r})"), where)
                elif has_spans and isinstance(entry, Unreadable):
                    gathering.add_unreadable(entry, where)
                else:
                    blank = Conversation(next(numbers), where, id=formats.name_of(entry))
                    yield _attempt(formats.conversation_of, entry, blank)
        for where, name, found in gathering.conversations():
            yield _attempt(genai.conversation_of, found, Conversation(next(numbers), where, id=name[:100]))


def _attempt(reader: Callable[[Any, Conversation], Conversation], entry: Any, blank: Conversation) -> Conversation:
    if isinstance(entry, Unreadable):
        return replace(blank, unreadable=str(entry))
    try:
        conversation = reader(entry, blank)
    except Unreadable as why:
        return replace(blank, unreadable=str(why))
    except _MISSHAPEN as error:
        return replace(blank, unreadable=f"it does not follow its format ({repr(error)[:200]})")
    return conversation if conversation.messages else replace(blank, unreadable="it has no messages")
