"""What the changes to a reference are made of."""

import re
from decimal import Decimal, localcontext
from fractions import Fraction

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, nonsense
from secondweek._audit.foreign.values import TOKEN, allowance, number_in, truth_in

_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}


def edited(item: Item, kind: str, name: str, core: str, worth: Worth = Worth.DIFFERENT, *, near: bool = True) -> Probe:
    return Probe(kind, name, item.wrap(core), worth, near)


def worth_of_other_sign(item: Item) -> Worth:
    if not shapes.allows_either_sign(item.prompt):
        return Worth.DIFFERENT
    return Worth.DOUBTFUL if item.compared else Worth.UNKNOWN


def written(value: Fraction) -> str:
    with localcontext(prec=60):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def far(item: Item, number: str, step: int) -> str:
    """A number well above this one, or well below it if the step is negative, in the same notation."""
    distance = abs(number_in(number) or Fraction(0)) * 3 + abs(step) + int(2 * allowance(item.prompt, number))
    moved = distance if step > 0 else -distance
    if "frac" in number:
        return f"{'-' * (step < 0)}\\frac{{{distance.numerator}}}{{{distance.denominator}}}"
    return f"{moved.numerator}/{moved.denominator}" if "/" in number else written(moved)


def opposite(word: str) -> str:
    other = _OPPOSITES[word.lower()]
    return other.upper() if word.isupper() else other.title() if word.istitle() else other


def another(item: Item, token: str, *, fresh: bool = False) -> str:
    """Another token of the same sort. Unless it is to be fresh, one that the reference uses, if it has any."""
    if token.lower() in _OPPOSITES:
        return opposite(token)
    value = number_in(token)
    if value is not None and (fresh or not token.isdigit() or allowance(item.prompt, token) >= 1):
        return far(item, token, 97 if fresh else 2)
    used = [each for each in dict.fromkeys(TOKEN.findall(item.core or "")) if each.casefold() != token.casefold()]
    if value is not None:
        pool = [each for each in used if each.isdigit() and number_in(each) != value]
        return item.random.choice(pool) if pool and item.shape == "grid" else str(value + 1)
    pool = [each for each in used if len(each) == len(token) and not each.isdigit() and truth_in(each) is None]
    return item.random.choice(pool) if pool and not fresh and item.shape != "text" else nonsense(item.random, 1)


def is_key(token: re.Match[str]) -> bool:
    return bool(re.compile(r"[\w ]*[\"']\s*:").match(token.string, token.end()))
