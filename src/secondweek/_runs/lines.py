"""One episode as one line of JSON: a checksum, a small head, then the record.

    {"crc":"1a2b3c4d","head":{...},<tab>"record":{...}}

JSON escapes a tab inside a string, so a reader finds the head's end without parsing the record.
"""

import base64
import dataclasses
import json
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from secondweek._digests import Digests
from secondweek._grading.verdict import Verdict
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.seat import Usage
from secondweek._workplace.task import Task

_CHECKED_FROM = len(b'{"crc":"00000000",')
_HEAD_FROM = _CHECKED_FROM + len(b'"head":')
_DIVIDER = b',\t"record":'
_BLOB = "$base64"


@dataclass(frozen=True, slots=True)
class EarlierVerdict:
    grader: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Head:
    """All that a list or a summary needs to know of an episode."""

    id: str
    number: int  # the task's place in the run, from 1
    attempt: int  # which try at that task, from 1
    task: Task
    digests: Digests
    verdict: Verdict
    usage: Usage
    steps: int
    stop: Stop | None
    stop_detail: str = ""
    flags: tuple[str, ...] = ()
    earlier: tuple[EarlierVerdict, ...] = ()  # what regrading replaced, oldest first

    @classmethod
    def of(
        cls, id: str, number: int, attempt: int, record: Record, verdict: Verdict, usage: Usage, digests: Digests
    ) -> "Head":
        ending = (len(record.steps), record.stop, record.stop_detail, record.flags)
        return cls(id, number, attempt, record.task, digests, verdict, usage, *ending)

    @property
    def label(self) -> str:
        """What a person types to name it: 7, or 7.2 for the second try."""
        return str(self.number) if self.attempt == 1 else f"{self.number}.{self.attempt}"

    @property
    def is_void(self) -> bool:
        return self.verdict.reward is None


def encode(head: Head, record: Record) -> bytes:
    return _framed(head, dumps(record).encode())


def with_head(line: bytes, head: Head) -> bytes:
    """The record's bytes are kept as they are, with any field that this version does not know."""
    return _framed(head, _record_bytes(line))


def head_of(line: bytes) -> Head:
    """Raises ValueError if any part of the line is damaged."""
    head: Head = adapter(Head).validate_python(plain_head_of(line))
    return head


def plain_head_of(line: bytes) -> dict[str, Any]:
    """As JSON gives it. Raises ValueError if any part of the line is damaged."""
    line = _verified(line)
    text = line[_HEAD_FROM : line.index(_DIVIDER)]
    try:
        head: dict[str, Any] = from_json(text)
    except ValueError:  # it is quicker, but refuses half a character, which an agent may write
        head = json.loads(text)
    return head


def record_of(line: bytes) -> Record:
    text = _record_bytes(line)
    record: Record = adapter(Record).validate_python(json.loads(text))
    if _BLOB.encode() in text:
        _restore_blobs(record)
    return record


def dumps(value: object, indent: int | None = None) -> str:
    """Strict JSON in ASCII, which can hold any string. Dataclasses become objects."""
    return _encoder(indent).encode(value)


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    separators = (",", ": " if indent else ":")
    return json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False, separators=separators, indent=indent)


@cache
def adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _verified(line: bytes) -> bytes:
    """The line as we wrote it, even if another program has since spaced or escaped it differently."""
    line = line.rstrip()
    if line[:_CHECKED_FROM] == _checksum(memoryview(line)[_CHECKED_FROM:]):
        return line
    try:
        parts = json.loads(line)
        line = _framed(parts["head"], dumps(parts["record"]).encode()).rstrip()
        if line.startswith(b'{"crc":%b,' % dumps(parts["crc"]).encode()):
            return line
    except (KeyError, TypeError, RecursionError):
        pass
    raise ValueError("the checksum does not match")


def _framed(head: object, record: bytes) -> bytes:
    checked = b'"head":%b%b%b}' % (dumps(head).encode(), _DIVIDER, record)
    return _checksum(checked) + checked + b"\n"


def _checksum(checked: bytes | memoryview) -> bytes:
    return b'{"crc":"%08x",' % zlib.crc32(checked)


def _record_bytes(line: bytes) -> bytes:
    return _verified(line).partition(_DIVIDER)[2][:-1]


def _plain(value: object) -> dict[str, Any]:
    if isinstance(value, bytes):
        return {_BLOB: base64.b64encode(value).decode()}
    kind: type = type(value)
    return {name: getattr(value, name) for name in _field_names(kind)}


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


def _restore_blobs(record: Record) -> None:
    """Only in rows, where a value is never an object. An agent's arguments may hold the same key."""
    for step in (*(record.lead.steps if record.lead else ()), *record.steps):
        for change in (*step.changes, *step.paperwork, *(c for effect in step.effects for c in effect.changes)):
            for row in (change.before or {}, change.after or {}):
                row.update({name: base64.b64decode(v[_BLOB]) for name, v in row.items() if isinstance(v, dict)})
