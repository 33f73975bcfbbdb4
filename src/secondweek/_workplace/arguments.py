"""The first gate for whatever an agent sends: only small, plain JSON goes further or into the record."""

import json
import math
from collections.abc import Mapping
from typing import Any

MAX_DEPTH = 8
# Stands in the record for arguments that could not be kept. Sent again, it earns the same error.
UNREADABLE = "$unreadable"
_NOT_JSON = "they hold something that is not JSON"
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class _Unreadable(Exception):
    pass


def admit(arguments: object, max_chars: int) -> tuple[dict[str, Any], str]:
    """A private copy of the arguments and their JSON, or `{UNREADABLE: why}`."""
    try:
        plain = _Copier(max_chars).copy(_as_object(arguments, max_chars), 0)
    except _Unreadable as problem:
        plain = {UNREADABLE: str(problem)}
    return plain, _encode(plain)


def printable(text: object, max_chars: int) -> str:
    """Text that any file or terminal can hold."""
    if not isinstance(text, str):
        return f"<{type(text).__name__}>"
    return text[:max_chars].encode(errors="replace").decode().replace("\0", "?")


def _as_object(arguments: object, max_chars: int) -> Mapping[Any, Any]:
    if isinstance(arguments, str):
        if len(arguments) > max_chars:
            raise _Unreadable(f"they are longer than {max_chars} characters")
        try:
            arguments = json.loads(arguments.strip() or "{}")
        except (ValueError, RecursionError):
            raise _Unreadable("they are not valid JSON") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, (dict, Mapping)):
        raise _Unreadable("they must be a JSON object")
    return arguments


class _Copier:
    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self._spent = 0

    def copy(self, value: object, depth: int) -> Any:
        self._spent += len(value) + 3 if isinstance(value, str) else 4
        if self._spent > self._max_chars:
            raise _Unreadable(f"they are longer than {self._max_chars} characters")
        if depth > MAX_DEPTH:
            raise _Unreadable(f"they are nested more than {MAX_DEPTH} deep")
        if isinstance(value, str):
            if not (value.isascii() and "\0" not in value) and printable(value, len(value)) != value:
                raise _Unreadable("they hold a character that is not text")
            return str.__str__(value)
        if isinstance(value, dict):  # before the rest, as it is by far the most common
            return self._copy_object(value, depth)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, (int, float)):
            if abs(value) >= 2**63 or math.isnan(value):
                raise _Unreadable("they hold a number that is too large or not finite")
            return value
        if isinstance(value, (list, tuple)):
            return [self.copy(part, depth + 1) for part in value]
        if isinstance(value, Mapping):
            return self._copy_object(value, depth)
        raise _Unreadable(_NOT_JSON)

    def _copy_object(self, value: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        for key in value:
            if not isinstance(key, str):
                raise _Unreadable(_NOT_JSON)
        return {self.copy(key, depth): self.copy(part, depth + 1) for key, part in value.items()}
