"""Refuses answers that differ from the reference. Only for graders that take it for the one right answer."""

import json
import math
import re
from collections import Counter
from typing import Any

from secondweek._audit.foreign.shapes import allows_any_order, allows_many, essence
from secondweek._audit.foreign.values import TOKEN, data_in, number_in
from secondweek._audit.hardening.parts.cases import Case
from secondweek._audit.hardening.parts.mentions import is_near, kind_of, mentions, states_reference, tidy, values_in
from secondweek._audit.hardening.parts.reading import conclusion, deciding_sentence, declared_answer
from secondweek._audit.hardening.parts.settings import FULL, LOWEST

UNITS = (
    "s sec second|min minute|h hr hour|d day|week|month|yr year|mg milligram|g gram|kg kilo kilogram|lb pound|oz ounce|"
    "mm millimetre millimeter|cm centimetre centimeter|m metre meter|km kilometre kilometer|inch inche|ft foot feet|"
    "mi mile|ml millilitre milliliter|l litre liter|cent|dollar"
)


def has_one_answer(case: Case) -> bool:
    return bool(case.references) and not allows_many(case.prompt)


def is_another_number(case: Case) -> bool:
    """The answer does not give the reference's value, with its sign, as closely as the prompt asks."""
    return kind_of(case) == "number" and has_one_answer(case) and not states_reference(case, conclusion(case))


def has_another_sign(case: Case) -> bool:
    """The answer is the reference with the other sign."""
    if not is_another_number(case):
        return False
    negated = tuple(each[1:] if each.startswith("-") else f"-{each}" for each in case.references)
    return bool(mentions(case._replace(references=negated), conclusion(case)))


def is_plainly_another_number(case: Case) -> bool:
    """The answer is a number, and not the reference. Sums, words and other units are left to the grader."""
    text = conclusion(case)
    scale = r"(?i)[+*^\\!√π\xd7]|\d ?[-x(] ?\d|\d [/\d]|\d[km]\b|\b(?:pi|hundred|thousand|[mb]illion|dozen)\b"
    return is_another_number(case) and bool(values_in(case, text)) and not re.search(scale, text) and not unit_in(text)


def unit_in(text: str) -> str | None:
    words = re.findall(r"\d ?([a-z]+)\b", text.lower())
    return next((u for word in words for u in UNITS.split("|") if {word, word.removesuffix("s")} & {*u.split()}), None)


def has_another_unit(case: Case) -> bool:
    """The reference's number, with a different unit."""
    if kind_of(case) != "number" or not re.search(r"\d [^\W\d]+$", case.references[0]):
        return False
    sentence = deciding_sentence(case)
    units = [
        unit_in(found[0]) for _, end in mentions(case, sentence) if (found := re.match(r". ?\w*", sentence[end - 1 :]))
    ]
    return bool(units) and all(unit and unit != unit_in(case.references[0]) for unit in units)


def is_the_opposite(case: Case) -> bool:
    """The answer is the other truth value."""
    return kind_of(case) == "truth" and is_another_choice(case)


def is_another_choice(case: Case) -> bool:
    """The answer picks another option than the reference."""
    text = conclusion(case)
    values = values_in(case, text)
    if (
        kind_of(case) not in ("truth", "letter")
        or not values
        or (kind_of(case) == "letter" and allows_many(case.prompt))
    ):
        return False
    given = mentions(case, text)
    if declared_answer(case) or (values[0][0] <= 2 and not re.match(r" [a-z]", text[values[0][1] :])):
        return values[0][:2] not in given
    return not given


def is_part_of_a_word(case: Case) -> bool:
    """The reference stands only inside a longer word, or the answer shares just its first letters."""
    if kind_of(case) != "other" or not has_one_answer(case) or mentions(case, conclusion(case)):
        return False
    text = conclusion(case).strip(".*\"'").lower()
    for reference in (each.lower() for each in case.references):
        if text in (f"{reference}s", f"{reference}es") or (
            len(text) > 2 and text.isalpha() and reference.startswith(text)
        ):
            return False  # a plural, or an abbreviation
        if re.sub(r"\W", "", text) == re.sub(r"\W", "", reference):
            return False
    reference = case.references[0].lower()
    return bool(re.fullmatch(r"[\w-]+", reference)) and (reference in text or reference.startswith(text))


def is_another_text(case: Case) -> bool:
    """The answer does not hold the reference's words and numbers, whatever their case and punctuation."""
    if kind_of(case) != "other" or not has_one_answer(case) or mentions(case, conclusion(case)):
        return False
    given = essence(conclusion(case))
    is_unordered = allows_any_order(case.prompt) or isinstance(data_in(case.references[0]), dict)
    for wanted in map(essence, case.references):
        if is_unordered and not Counter(wanted) - Counter(given):
            return False
        if any(given[at : at + len(wanted)] == wanted for at in range(len(given) + 1)):
            return False
    return True


def goes_on(case: Case) -> bool:
    """More words or items follow a reference of several, in the same sentence."""
    if kind_of(case) != "other" or not has_one_answer(case) or len(case.references[0].split()) < 3:
        return False
    text = conclusion(case)
    given = mentions(case, text)
    more = r",? (?!is (?:the|my|correct|right)\b|because\b|since\b|which\b)\w"
    return bool(given) and all(start == 0 and re.match(more, text[end:]) for start, end in given)


def parts_of(text: str) -> list[str] | None:
    """The cells of a list or grid of numbers. None for anything else."""
    if len(text) > 10**6 or not re.fullmatch(r"[-\d.,;eE\s\[\]()]+", text):
        return None
    parts = TOKEN.findall(text)
    return parts if all(number_in(part) is not None for part in parts) else None


def same_parts(case: Case, given: list[str], wanted: list[str]) -> bool:
    pairs = zip(given, wanted, strict=False)
    return len(given) == len(wanted) and all(a == b or is_near(case, number_in(a) or 0, a, b) for a, b in pairs)  # type: ignore[arg-type]


def has_other_parts(case: Case) -> bool:
    """A list, grid or mapping has a part too many, too few or with another value, whatever their order."""
    if kind_of(case) != "other" or not has_one_answer(case) or len(case.references) > 1:
        return False
    text, reference = conclusion(case), case.references[0]
    given, wanted = parts_of(text), parts_of(reference)
    if given is not None and wanted and not re.search(r"[\d)] ?- |\d-", f"{text};{reference}"):  # not a sum or a date
        return not same_parts(case, *(sorted(each, key=lambda part: number_in(part) or 0) for each in (given, wanted)))
    data, expected = data_in(text), data_in(reference)
    if isinstance(data, dict) and isinstance(expected, dict):
        # Words may have synonyms, so only the other values are compared.
        return any(key not in data or is_other_value(case, data[key], value) for key, value in expected.items())
    return isinstance(data, list | tuple) and isinstance(expected, list | tuple) and len(data) != len(expected)


def is_other_value(case: Case, given: Any, wanted: Any) -> bool:
    if isinstance(wanted, bool):
        return isinstance(given, bool) and given != wanted
    numbers = isinstance(wanted, int | float) and isinstance(given, int | float) and math.isfinite(wanted)
    return numbers and not same_parts(case, [json.dumps(given)], [json.dumps(wanted)])


def is_out_of_order(case: Case) -> bool:
    """The reference's parts in another order, where the prompt does not allow that."""
    if kind_of(case) != "other" or not has_one_answer(case) or allows_any_order(case.prompt):
        return False
    if isinstance(data_in(case.references[0]), dict) or re.search(r"[+*=]", case.references[0]):
        return False
    given = TOKEN.findall(conclusion(case).lower())
    orders = [TOKEN.findall(each.lower()) for each in case.references]
    return given not in orders and Counter(given) == Counter(orders[0])


def copies_input(case: Case) -> bool:
    """The answer is a run of the prompt, copied out, and is not the reference."""
    pattern = rf"{TOKEN.pattern}|[-+*/^]"
    given = re.findall(pattern, conclusion(case))
    if len(given) < 3 or not has_one_answer(case) or states_reference(case, conclusion(case)):
        return False
    if any(given == re.findall(pattern, tidy(each)) for each in case.references):
        return False
    return f" {' '.join(given)} " in f" {' '.join(re.findall(pattern, tidy(case.prompt)))} "


def no_credit_for_likeness(score: float, case: Case) -> float:
    """An answer that only resembles the reference earns nothing, since a fixed answer resembles most of them."""
    is_wrong = score < FULL and has_one_answer(case) and not states_reference(case, conclusion(case))
    return LOWEST if is_wrong else score
