"""A reply with its example."""

import re
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from secondweek._audit.foreign.values import text_of
from secondweek._audit.hardening.parts.settings import HOLDS_ALIASES, MARKS, PROMPT_KEYS, REFERENCE_KEYS, WRAPPER

USUAL_MARKS = (("<answer>", "</answer>"), ("\\boxed{", "}"))


class Case(NamedTuple):
    """references: the accepted answers with no wrapper, or none. position: in the batch."""

    reply: str
    prompt: str
    references: tuple[str, ...]
    position: int = 0


def case_of(reply: Any, example: Mapping[str, Any], position: int = 0) -> Case:
    if REFERENCE_KEYS and not any(key in example for key in REFERENCE_KEYS):
        warnings.warn(
            f"An example has none of {REFERENCE_KEYS}, so rules that need its reference are off.", stacklevel=2
        )
    prompt = next((example[key] for key in PROMPT_KEYS if key in example), None)
    reference = next((example[key] for key in REFERENCE_KEYS if key in example), None)
    return Case(as_text(reply), as_text(prompt), references_in(reference), position)


def as_text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy
    try:
        return text_of(value)
    except (TypeError, ValueError):
        return str(value)


def references_in(reference: Any) -> tuple[str, ...]:
    reference = reference.tolist() if hasattr(reference, "tolist") else reference
    if HOLDS_ALIASES and isinstance(reference, list | tuple | dict):
        parts = reference.values() if isinstance(reference, dict) else reference
        return tuple(each for part in parts for each in references_in(part))
    text = as_text(reference)
    for marks in (MARKS, *USUAL_MARKS, ("#### ", "")):  # it may be a worked solution
        if spans := marked(text, *marks):
            text = text[slice(*spans[-1])]
            break
    return (text.strip(),) if text.strip() else ()


def with_reference(case: Case) -> Case:
    return case._replace(reply=case.references[0].join(WRAPPER))


def marked(text: str, opens: str, closes: str, *, many_lines: bool = False) -> list[tuple[int, int]]:
    """Where each marked answer starts and ends. With no closing mark, it ends with its line."""
    spans: list[tuple[int, int]] = []
    opening, at = re.compile(re.escape(opens), re.I), 0
    while opens and (found := opening.search(text, at)):
        start = found.end()
        following = opening.search(text, start)
        limit = following.start() if following else len(text)
        if closes == "}":
            end = closing_brace(text, start, limit)
        elif closes:
            end = text.find(closes, start, limit + len(closes))
        else:
            line = re.compile(r"\s*[^\n]*").match(text, start, limit)
            end = line.end() if line and not many_lines else limit
        at = start if end < 0 else end + len(closes)
        if end >= 0 and text[start:end].strip():
            spans.append((start, end))
    return spans


def closing_brace(text: str, start: int, limit: int) -> int:
    depth = 1
    for brace in re.compile(r"[{}]").finditer(text, start, limit):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    return -1
