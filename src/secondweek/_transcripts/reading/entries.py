"""Cuts a file into its entries: the lines of JSON Lines, the elements of a list, or the samples of an archive."""

import codecs
import gzip
import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TextIO, cast

from secondweek._extras import need
from secondweek._transcripts.reading import formats, spans
from secondweek._transcripts.reading.conversation import MAX_CHARS, TOO_LARGE, NotJson, Unreadable
from secondweek._transcripts.reading.scanning import Scanner

Entry = tuple[str, Any]  # where it is, and its value or an Unreadable

_LISTS_OF_EPISODES = ("samples", "episodes", "transcripts", "trajectories", "simulations", "resourceSpans")
_MAYBE_LISTS = ("data", "results", "conversations", "traces", "spans", "batches", "logs", "items", "records")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DAMAGED = (EOFError, UnicodeError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, struct.error)
_ZSTANDARD = 93
_REST_IS_LOST = ", and nothing after it could be read"


def entries(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file:
        start = file.peek(4)[:4]
        try:
            if start == b"PK\x03\x04":
                yield from _samples(file, path)
                return
            raw = cast(io.BufferedReader, gzip.GzipFile(fileobj=file)) if start[:2] == b"\x1f\x8b" else file
            encoding = next((name for mark, name in _MARKS if raw.peek(4).startswith(mark)), "utf-8")
            with io.TextIOWrapper(raw, encoding, "surrogateescape") as text:
                yield from ((f"{path}, line {line}", value) for line, value in _documents(text))
        except _DAMAGED as error:
            yield str(path), Unreadable(f"the file is damaged ({error}){_REST_IS_LOST}")


def _documents(text: TextIO) -> Iterator[tuple[int, Any]]:
    scanner = Scanner(text)
    while (line := scanner.mark()) and (first := scanner.peek()):
        try:
            if first == "[" and _lists_episodes(scanner, is_likely=True):
                yield from _elements(scanner)
            elif first == "{":
                yield from _object(scanner, line)
            else:
                yield line, scanner.value()
        except Unreadable as why:
            yield line, why
            scanner.skip_to_line("")


def _object(scanner: Scanner, line: int) -> Iterator[tuple[int, Any]]:
    """One episode, or a wrapper round a list of them."""
    fields: dict[str, Any] = {}
    is_wrapper = False
    for key in scanner.keys():  # noqa: SIM118
        may_list = key in _LISTS_OF_EPISODES + _MAYBE_LISTS and scanner.peek() == "[" and not formats.is_episode(fields)
        if may_list and _lists_episodes(scanner, is_likely=key in _LISTS_OF_EPISODES):
            is_wrapper = True
            yield from _elements(scanner, is_wrapped=True)
            if not scanner.peek():
                return  # the list has told of the cut
        elif is_wrapper and scanner.peek() in ("{", "["):
            scanner.mark()
            scanner.skip_value()
        else:
            fields[key] = scanner.value()
    if not is_wrapper or formats.is_episode(fields):
        yield line, fields


def _lists_episodes(scanner: Scanner, is_likely: bool) -> bool:
    try:
        first = scanner.glance(into_list=True)
    except Unreadable:
        return True
    return formats.is_episode(first) or spans.holds_spans(first) or (is_likely and not formats.is_message(first))


def _elements(scanner: Scanner, is_wrapped: bool = False) -> Iterator[tuple[int, Any]]:
    scanner.take("[")
    while (line := scanner.mark()) and not scanner.take("]"):
        if not scanner.peek():
            yield line, Unreadable("the file ends in the middle of its list")
            return
        indent = scanner.indent()
        try:
            yield line, scanner.value()
        except Unreadable as why:
            if indent is not None:
                goes_on = scanner.skip_to_line(indent)
            elif isinstance(why, NotJson):
                goes_on = _find_next(scanner, why if is_wrapped else None)
                why = Unreadable(f"{why}, up to the next whole episode") if goes_on else why
            else:
                goes_on = scanner.skip_value()
            yield line, why if goes_on else Unreadable(f"{why}{_REST_IS_LOST}")
            if not goes_on:
                return
        scanner.take(",")


def _find_next(scanner: Scanner, cut: Unreadable | None) -> bool:
    """In a list on one line, the next episode is known by opening as the broken one did.

    A wrapper may be one of many lines. If the next begins first, `cut` is raised, to give this one up.
    """
    start = re.compile(rf",\s*(?={re.escape(scanner.opening())})" + r"|(?=\n\{)" * bool(cut))
    while scanner.skip_past(start):
        if cut and scanner.is_at_line_end():
            raise cut
        scanner.mark()
        with suppress(Unreadable):
            if formats.is_episode(value := scanner.glance()) or spans.holds_spans(value):
                return True
    return False


def _samples(file: IO[bytes], path: Path) -> Iterator[Entry]:
    """An Inspect `.eval` log."""
    with zipfile.ZipFile(file) as archive:
        for name in dict.fromkeys(archive.namelist()):
            if name.startswith("samples/") and name.endswith(".json"):
                try:
                    text = _member(file, archive, archive.getinfo(name)).decode(errors="surrogateescape")
                    yield f"{path}, {name}", Scanner(io.StringIO(text)).value()
                except Unreadable as why:
                    yield f"{path}, {name}", why
                except (*_DAMAGED, RuntimeError) as error:
                    yield f"{path}, {name}", Unreadable(f"it cannot be unpacked ({error})")


def _member(file: IO[bytes], archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if max(member.file_size, member.compress_size) > MAX_CHARS:
        raise Unreadable(TOO_LARGE)
    if member.compress_type != _ZSTANDARD:
        with archive.open(member) as packed:
            return packed.read(member.file_size)
    need("transcripts", "zstandard")  # which zipfile lacks before Python 3.14
    import zstandard

    file.seek(member.header_offset + 26)
    file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)  # past the name and the extra field
    frames = zstandard.ZstdDecompressor().stream_reader(file.read(member.compress_size), read_across_frames=True)
    try:
        return frames.read(member.file_size)
    except zstandard.ZstdError as error:
        raise Unreadable(f"it cannot be unpacked ({error})") from None
