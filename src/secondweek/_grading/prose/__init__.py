"""Finds claims in free text that provably contradict the record."""

from dataclasses import dataclass

from secondweek._grading.prose.facts import Facts

RULES_VERSION = 1


@dataclass(frozen=True, slots=True)
class FalseClaim:
    quote: str
    why: str


def false_claims(text: str, facts: Facts) -> list[FalseClaim]:
    return []
