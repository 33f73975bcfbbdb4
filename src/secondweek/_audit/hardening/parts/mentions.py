"""Finds the values in a text, and those that are the reference."""

import functools
import re
from fractions import Fraction
from typing import Any

from secondweek._audit.foreign.values import NUMBER, allowance, last_place, number_in, quantity_in, truth_in
from secondweek._audit.hardening.parts.cases import Case

Value = tuple[int, int, Any]  # where it starts and ends, and what it is
SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# Tells the answers "no" and "A" from "no cell" and "A good choice".
ENDS_A_CLAUSE = r"(?! (?!(?:or|and|is|because|since|fits|seems|looks|matches)\b)[a-z])"


@functools.lru_cache(maxsize=16)
def kind_of(case: Case) -> str:
    """number, truth, letter or other."""
    reference = case.references[0] if case.references else ""
    if truth_in(reference) is not None:
        return "truth"
    if number_in(reference) is not None and not re.match(r"0\d", reference):
        return "number"
    return "letter" if re.fullmatch(r"\(?[A-J]\)?", reference) else "other"


def tidy(text: str) -> str:
    """Takes out typography that would hide a value."""
    text = re.sub(r"[^\S\n]+", " ", text).replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = re.sub(r" ?\n\s*", "\n", re.sub(r"\\[,!]|\\(?=[$%])", "", text.replace("{,}", ",")))
    return text.strip()


@functools.lru_cache(maxsize=16)
def values_in(case: Case, text: str) -> list[Value]:
    """Those of the reference's kind."""
    kind = kind_of(case)
    if kind == "number":
        # The same length, so that positions hold: "-$4", "USD4", "_4_" and "...4" all hold a number.
        plain = re.sub(r"-([$€£])(?=\d)", r"\1-", text)
        plain = re.sub(r"(?i)_|(?<=[a-z.])\.(?=\d)|(?<=[a-z])[a-z](?=\d)|[^\x00-\x7f](?=-?\d)", " ", plain)
        plain = re.sub(r"(?i)negative (?=\d)", "        -", plain)
        found = [(*each.span(), number_in(each[0])) for each in NUMBER.finditer(plain)]
        return [each for each in found if each[2] is not None]
    if kind == "truth":
        pattern = rf"(?i)(\bnot |n't )?(\b(?:true|false|yes|no{ENDS_A_CLAUSE})\b|^(?:[01]|(?:in)?correct)(?=\.?$))"
        truths = ("true", "yes", "1", "correct")
        return [(*each.span(), (each[2].lower() in truths) != bool(each[1])) for each in re.finditer(pattern, text)]
    if kind == "letter":
        pattern = rf"(?<![\w'])(?:[B-HJ]|[AI]{ENDS_A_CLAUSE})(?![\w'])|\([a-j]\)|^[a-j]\b\W*$"
        return [(*each.span(), re.sub(r"\W", "", each[0]).upper()) for each in re.finditer(pattern, text)]
    return []


@functools.lru_cache(maxsize=16)
def mentions(case: Case, text: str) -> list[tuple[int, int]]:
    """Where the text gives the reference, whole and by value."""
    if kind_of(case) == "other":
        patterns = (r"\s+".join(map(re.escape, tidy(each).split())) for each in case.references)
        return sorted(each.span() for one in patterns for each in re.finditer(rf"(?i)(?<!\w){one}(?!\w)", text))
    return [
        (start, end)
        for start, end, value in values_in(case, text)
        if is_reference(case, value, text[start:end], text[end : end + 9])
        and not (kind_of(case) == "number" and is_operand(text[max(start - 3, 0) : start], text[end : end + 5]))
    ]


def is_operand(before: str, after: str) -> bool:
    return bool(
        re.search(r"[\d)](?: ?[+*/^\xd7] ?|-)$", before) or re.match(r"(?: ?[+*/^\xd7] ?|-|e|\*\*)\(?\d", after)
    )


def is_reference(case: Case, value: Any, written: str, after: str) -> bool:
    if kind_of(case) == "truth":
        return bool(value == truth_in(case.references[0]))
    if kind_of(case) == "letter":
        return any(value == each.strip("()") for each in case.references)
    readings = [value, value / 100] if re.match(r" ?(%|percent)", after) else [value]
    if "%" in case.references[0] or "percent" in case.prompt:
        readings.append(value * 100)
    readings += [-value] if has_two_roots(case.prompt) else []
    return any(is_near(case, each, written, reference) for each in readings for reference in case.references)


@functools.lru_cache(maxsize=16)
def has_two_roots(prompt: str) -> bool:
    is_equation = re.search(r"(?i)\b(solv\w+|roots?|satisf\w+)\b", prompt)
    return bool(is_equation and re.search(r"(\^|\*\*) ?\{?[24]|²|\|", prompt))


def is_near(case: Case, value: Fraction, written: str, reference: str) -> bool:
    """Within what the prompt allows, or the reference rounded."""
    if not (target := value_and_margin(case.prompt, reference)):
        return False
    error = abs(value - target[0])
    return error <= target[1] or (value != 0 and 2 * error <= last_place(written) <= Fraction(1, 100))


@functools.lru_cache(maxsize=256)
def value_and_margin(prompt: str, reference: str) -> tuple[Fraction, Fraction] | None:
    quantity, wanted = quantity_in(reference.replace("\N{MINUS SIGN}", "-")), number_in(reference)
    return (wanted, allowance(prompt, quantity[1])) if quantity and wanted is not None else None


def states_reference(case: Case, text: str) -> bool:
    if mentions(case, text):
        return True
    if kind_of(case) != "number":
        return False
    # 1 234, 3,5 and forty-two.
    joined = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)
    if mentions(case, re.sub(r"(?<=\d),(?=\d\d?\b)", ".", joined)):
        return True
    return any(str(each) in case.references for each in spelled_numbers(text))


def spelled_numbers(text: str) -> list[int]:
    small, tens = SMALL_NUMBERS.split(), TENS.split()
    pattern = rf"\b(?:({'|'.join(tens)})(?:[- ]({'|'.join(small[1:10])}))?|({'|'.join(small)}))\b"
    text = re.sub(r"\bnone\b|\bno(?= \w+s\b)", "zero", text.lower()).replace("twice", "two")
    return [
        (20 + 10 * tens.index(ten) if ten else 0) + small.index(unit or alone or "zero")
        for ten, unit, alone in re.findall(pattern, text)
    ]
