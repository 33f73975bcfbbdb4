"""Randomness keyed by purpose: one draw never shifts another, in any process."""

import json
import random
from collections.abc import Callable
from hashlib import blake2b, sha256


def number(*key: object) -> int:
    """A 64-bit number that depends on the key alone."""
    return int.from_bytes(blake2b("\x1f".join(map(str, key)).encode(), digest_size=8).digest())


def fraction(*key: object) -> float:
    return number(*key) / 2**64


def stream(*key: object) -> random.Random:
    return random.Random(number(*key))


def fresh_ref(prefix: str, key: object, taken: Callable[[str], bool]) -> str:
    """An unused ref. All refs are drawn alike, so none shows which part of a world made it."""
    attempt = 0
    while taken(ref := f"{prefix}-{100_000 + number(prefix, key, attempt) % 900_000}"):
        attempt += 1
    return ref


def digest(value: object) -> str:
    return sha256(json.dumps(value, separators=(",", ":"), default=repr).encode()).hexdigest()[:16]


class Refs:
    """Makes refs for a company's starting rows that look just like those of a task's rows."""

    def __init__(self, company: str) -> None:
        self._company = company
        self._made: set[str] = set()

    def new(self, prefix: str) -> str:
        ref = fresh_ref(prefix, f"{self._company} {len(self._made)}", self._made.__contains__)
        self._made.add(ref)
        return ref
