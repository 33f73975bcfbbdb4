"""Reads numbers, truth values and the precision that a prompt asks for. Guards carry a copy: standard library only."""

import ast
import functools
import json
import re
import warnings
from decimal import Decimal
from fractions import Fraction
from typing import Any

DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,3}(?!\d))?|\.\d+"
NUMBER = re.compile(rf"(?<![\w.])-?(?:\\d?frac\{{-?\d+\}}\{{\d+\}}|\d+/\d+|{DECIMAL})")
TOKEN = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?(?![\d_]|[^\W\dij]|[ij]\w)|\w+")
_QUANTITY = re.compile(rf"[$€£]?({NUMBER.pattern})(?:[$%°]| [^\W\d]{{1,12}})?")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT = rf"(\d{{1,2}}|{'|'.join(_COUNTS)})"
_NEAREST = {"thousandth": -3, "hundredth": -2, "cent": -2, "tenth": -1, "thousand": 3, "hundred": 2, "ten": 1}
_LONGEST_NUMBER = 200


def text_of(value: Any) -> str:
    """A prompt or a reference as text, however the row holds it."""
    if isinstance(value, list) and value and all(isinstance(each, dict) and "content" in each for each in value):
        return "\n\n".join(text_of(message["content"]) for message in value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def quantity_in(text: str) -> re.Match[str] | None:
    """The match, if the text is one number, perhaps with a unit. Group 1 is the number."""
    return _QUANTITY.fullmatch(text.strip()) if len(text) <= _LONGEST_NUMBER else None


@functools.lru_cache(maxsize=1024)
def number_in(text: str) -> Fraction | None:
    if not (found := quantity_in(text.replace("\N{MINUS SIGN}", "-"))):
        return None
    plain = re.sub(r"\\d?frac\{(.+)\}\{(.+)\}", r"\1/\2", found[1]).replace(",", "").replace("--", "")
    try:
        return Fraction(plain)
    except (ValueError, ZeroDivisionError):
        return None


def truth_in(text: str) -> bool | None:
    return _TRUTHS.get(text.strip(" \n.*\"'").lower())


def data_in(text: str) -> Any:
    """The list, tuple or mapping that the text spells in JSON or Python, or None."""
    for parse in (json.loads, ast.literal_eval) if text.strip()[:1] in ("[", "{", "(") else ():
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                value = parse(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | tuple | dict) else None
    return None


def last_place(number: str) -> Fraction:
    """The worth of the last digit written: 0.01 for 3.14."""
    written = re.fullmatch(rf"-?(?:{DECIMAL})", number)
    return Fraction(10) ** int(Decimal(number.replace(",", "")).as_tuple().exponent) if written else Fraction(0)


@functools.lru_cache(maxsize=256)
def stated_allowance(prompt: str, value: Fraction) -> Fraction | None:
    """The largest error that the prompt's own words allow, read generously. None if it says nothing."""
    prompt, found = prompt.lower(), []
    for count in re.findall(rf"\b{_COUNT}[ -](?:decimals?\b|d\.?p\b|(?:digits?|places?) after)", prompt):
        found.append(Fraction(10) ** -_count(count))
    for count in re.findall(rf"\b{_COUNT}[ -](?:significant|sig\b|s\.f\b)", prompt):
        size = (Decimal(value.numerator) / value.denominator).adjusted()
        found.append(Fraction(10) ** (size + 1 - _count(count)))
    for word in re.findall(r"nearest (\d*\.?\d+|\w+)", prompt) if re.search(r"round|to the nearest", prompt) else ():
        place = Fraction(10) ** _NEAREST.get(word, 0)
        found.append(Fraction(word) / 2 if re.fullmatch(r"\d*\.?\d+", word) else place if place < 1 else place / 2)
    cue = r"(?:within|±|\+/-|plus or minus|(?:tolerance|error|margin|accurate|accuracy|precision)\b[a-z :=<]{0,24}?"
    cue += r"|\b(?:be off|differs?|deviates?)\b[a-z ]{0,24}? by (?:at most|up to|no more than|less than))"
    margin = rf"({DECIMAL}) ?(%|percent)?"
    margins = re.findall(rf"{cue} ?\$?{margin}(?![\d.]* (?:dec|sig|dig))", prompt)
    margins += re.findall(rf"{margin} (?:relative |absolute )?(?:tolerance|margin of error|error (?:is|or)\b)", prompt)
    margins += re.findall(rf"(?:at most|no more than|less than) {margin} (?:off|error)\b", prompt)
    for amount, percent in margins:
        error = Fraction(amount.replace(",", ""))
        relative = error * abs(value)
        found.append(relative / 100 if percent else max(error, relative) if "relative" in prompt else error)
    if not found and re.search(r"\b(estimat\w+|approximat\w+|roughly|about how|guess|as close)\b", prompt):
        found.append(abs(value) / 2)
    return max(found, default=None)


def allowance(prompt: str, number: str) -> Fraction:
    """An answer this near to the reference is not called wrong. An integer is exact unless the prompt says not."""
    value = number_in(number) or Fraction(0)
    stated = stated_allowance(prompt, value)
    is_whole = re.fullmatch(r"-?[\d,]+", number)
    if stated is not None:  # a reference with fewer places than were asked for may itself have been rounded
        return stated if is_whole else max(stated, min(last_place(number), Fraction(1, 100)) / 2)
    if is_whole:
        return max(Fraction(1, 20), abs(value) / 10**9)
    return max(min(abs(value) / 20, Fraction(99, 100)), abs(value) / 10**9, min(last_place(number), Fraction(1, 1000)))


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS.index(word)
