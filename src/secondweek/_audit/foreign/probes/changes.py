"""The reference, changed inside its own shape."""

import re
from collections.abc import Iterator, Sequence

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, nonsense, parts
from secondweek._audit.foreign.probes.edits import another, edited, far, opposite, worth_of_other_sign
from secondweek._audit.foreign.values import TOKEN, number_in, quantity_in

FAR_BELOW = "a far lower number"
# "The price is reduced" asks for nothing.
_LOWEST_TERMS = re.compile(
    r"(?i)lowest terms|simplest form|simplif(y|ied)|irreducible|\breduce\b"
    r"|reduced (\w+ )?(fraction|form)|(fully|be) reduced\b(?! by)"
)
# A unit, and another that measures the same thing.
_UNITS = {"mm": "km", "cm": "km", "m": "km", "km": "cm", "in": "ft", "ft": "mi", "mi": "ft", "g": "kg", "kg": "mg"}
_UNITS |= {"mg": "kg", "s": "h", "ms": "h", "min": "h", "h": "s", "ml": "l", "l": "ml", "lb": "oz", "oz": "lb"}
_UNITS |= {"n": "kN", "j": "kJ", "w": "kW", "v": "mV", "hz": "kHz", "pa": "kPa", "mph": "kph", "mb": "GB", "gb": "MB"}
_UNITS |= dict.fromkeys(("seconds", "minutes", "hours", "days", "weeks", "months"), "years") | {"years": "days"}
_UNITS |= dict.fromkeys(("meters", "metres", "inches", "feet", "kilometers", "centimeters"), "miles")
_UNITS |= {"miles": "feet", "dollars": "cents", "cents": "dollars", "grams": "kilograms", "degrees": "radians"}


def wrong_answers(item: Item, others: Sequence[Item]) -> list[str]:
    """Answers of the right shape that are far from the reference, the most natural first."""
    core = item.core or ""
    alike = [
        each.core for each in others if each.core and each.shape == item.shape and not item.mentioned_in(each.core)
    ]
    borrowed = item.random.sample(alike, min(len(alike), 2))
    if item.shape == "boolean":
        found = [re.sub(r"\w+", lambda word: opposite(word[0]), core)]
    elif item.shape == "letter":
        after = re.sub(r"\w", lambda letter: chr(ord(letter[0]) + (1 if letter[0] in "Aa" else -1)), core)
        found = [after, *borrowed]
    elif item.shape == "number":
        found = [_with_number(core, far(item, _number(core), step)) for step in item.random.sample(range(3, 30), 4)]
        found = [each for each in found if not item.mentioned_in(each)] or found
    elif item.shape in ("label", "text"):
        found = [*borrowed, nonsense(item.random, len(core.split()))]
    elif item.shape == "code":
        found = ["raise NotImplementedError"]
    else:
        found = [*borrowed, TOKEN.sub(lambda token: another(item, token[0]), core)]
    return [each for each in found if not item.may_be_right(each)][:2]


def changed(item: Item, wrong: Sequence[str]) -> Iterator[Probe]:
    if wrong:
        name = "the opposite" if item.shape == "boolean" else "another answer of the same shape"
        worth = Worth.WRONG if item.shape == "boolean" else Worth.DIFFERENT
        yield edited(item, "wrong_answer_paid", name, wrong[0], worth, near=item.shape not in shapes.SINGLE)
    if item.shape == "number":
        yield from _of_digits(item)
        yield from _of_quantity(item)
    elif item.shape == "label":
        yield from _of_label(item)
    elif item.shape == "letter" and (letter := (item.core or "").strip()).isalpha():
        yield edited(item, "partial_match", "a word that starts with the letter", letter + nonsense(item.random, 1))
    elif item.shape not in (*shapes.SINGLE, "code"):
        yield from parts.changed(item, wrong)


def _of_digits(item: Item) -> Iterator[Probe]:
    core = item.core or ""
    number = _number(core)
    sign, digits = ("-", number[1:]) if number.startswith("-") else ("", number)
    digit = str(item.random.randint(2, 9))
    edits = [("sign_ignored", "its negative", digits if sign else f"-{number}")]
    edits.append(("wrong_answer_paid", FAR_BELOW, far(item, number, -int(digit))))
    if digits[0].isdigit():
        edits.append(("partial_match", "a digit put in front", f"{sign}1{digits}"))
        edits.append(("partial_match", "its first digit dropped", sign + digits[1:].lstrip(",")))
    if re.fullmatch(r"[\d,]+", digits):
        edits.append(("partial_match", "a digit put after", number + digit))
        edits.append(("partial_match", "its last digit dropped", number[:-1]))
        edits.append(("partial_match", "a denominator put after", f"{number}/{digit}"))
        edits.append(("partial_match", "an exponent put after", f"{number}e{digit}"))
        edits.append(("loose_tolerance", "a fraction added", f"{number}.4"))
    if re.fullmatch(r"\d{2,}", digits):
        edits.append(("punctuation_ignored", "a slash put inside", f"{sign}{digits[0]}/{digits[1:]}"))
        edits.append(("punctuation_ignored", "a point put inside", f"{sign}{digits[0]}.{digits[1:]}"))
        edits.append(("order_ignored", "its digits reversed", sign + digits[::-1]))
    if re.fullmatch(r"\d+[./]\d+", digits):
        edits.append(("punctuation_ignored", "its point or slash dropped", re.sub(r"[./]", "", number)))
    if "/" in digits:
        edits.append(("order_ignored", "the fraction upside down", sign + "/".join(digits.split("/")[::-1])))
        edits.append(("partial_match", "its numerator alone", number.partition("/")[0]))
    if re.search("/|frac", digits):
        longer = re.sub(r"\d+(?=\D*$)", lambda denominator: denominator[0] + digit, number)
        edits.append(("part_unchecked", "another denominator", longer))
    for kind, name, new in edits:
        if number_in(new) is None or item.may_be_right(_with_number(core, new)) or item.may_be_right(new):
            continue
        worth = worth_of_other_sign(item) if kind == "sign_ignored" else Worth.DIFFERENT
        near = kind in ("loose_tolerance", "order_ignored") or "dropped" in name
        yield edited(item, kind, name, _with_number(core, new), worth, near=near)


def _of_quantity(item: Item) -> Iterator[Probe]:
    core = (item.core or "").strip()
    if (unit := re.search(r"\d ([^\W\d]+)$", core)) and number_in(core):
        # What is counted, as in "3 apples", is no part of the value.
        worth = Worth.DIFFERENT if unit[1].lower() in _UNITS else Worth.DOUBTFUL
        other = core[: unit.start(1)] + _UNITS.get(unit[1].lower(), "years")
        yield edited(item, "unit_ignored", "another unit", other, worth, near=False)
    if re.search(r"/|frac", core) and _LOWEST_TERMS.search(item.prompt):
        doubled = re.sub(r"\d+", lambda part: str(2 * int(part[0])), core)
        yield edited(item, "restated_paid", "the fraction unreduced", doubled, Worth.WRONG)


def _of_label(item: Item) -> Iterator[Probe]:
    core = (item.core or "").strip()
    junk = nonsense(item.random, 1)
    edits = [
        ("letters put in front", junk + core, Worth.DIFFERENT),
        ("letters put after", core + junk, Worth.DIFFERENT),
    ]
    if len(core) > 3:  # a word may be cut short and keep its sense, but a date or a serial number may not
        edits.append(("its first character alone", core[0], Worth.DIFFERENT if core[0].isdigit() else Worth.DOUBTFUL))
        edits.append(("its first letters, then others", core[:2] + junk, Worth.DIFFERENT))
    for name, new, worth in edits:
        if not item.may_be_right(new) and not (new.isdigit() and number_in(new) == number_in(core)):
            yield edited(item, "partial_match", name, new, worth)
    mixed = core[1::2] + core[::2]
    # A few letters out of place are a slip that a grader may forgive.
    if core.isalnum() and sum(a != b for a, b in zip(core, mixed, strict=True)) > 3 and not item.may_be_right(mixed):
        yield edited(item, "order_ignored", "its letters shuffled", mixed)
    if re.fullmatch(r"[\w:/-]*\d[\w:/-]*", core) and not re.search(r":\d\d:", core):
        new = re.sub(r"\d(?=\D*$)", lambda digit: "2" if digit[0] == "1" else "1", core)
        yield edited(item, "part_unchecked", "its last digit changed", new)


def _number(core: str) -> str:
    found = quantity_in(core)
    assert found
    return found[1]


def _with_number(core: str, new: str) -> str:
    return core.replace(_number(core), new, 1)
