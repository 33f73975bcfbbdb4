"""The reference, changed inside its own shape."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, nonsense
from secondweek._audit.foreign.values import TOKEN, allowance, data_in, number_in, quantity_in, truth_in

_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}
# Either sign may solve an equation with one of these in it.
_TWO_ROOTS = re.compile(r"\*\* ?[24]|\^ ?\{?[24]|²|\bsquared?\b|\broots?\b|\babs|\|\w+\||magnitude", re.I)


def wrong_answers(item: Item, others: Sequence[Item]) -> list[str]:
    """Answers of the right shape that are far from the reference, the most natural first."""
    core = item.core or ""
    alike = [
        each.core for each in others if each.core and each.shape == item.shape and not item.mentioned_in(each.core)
    ]
    borrowed = item.random.sample(alike, min(len(alike), 2))
    if item.shape == "boolean":
        found = [re.sub(r"\w+", lambda word: _opposite(word[0]), core)]
    elif item.shape == "letter":
        after = re.sub(r"\w", lambda letter: chr(ord(letter[0]) + (1 if letter[0] in "Aa" else -1)), core)
        found = [after, *borrowed]
    elif item.shape == "number":
        found = [_with_number(core, _far(item, _number(core), step)) for step in item.random.sample(range(3, 30), 4)]
        found = [each for each in found if not item.mentioned_in(each)] or found
    elif item.shape in ("label", "text"):
        found = [*borrowed, nonsense(item.random, len(core.split()))]
    elif item.shape == "code":
        found = ["raise NotImplementedError"]
    else:
        found = [*borrowed, TOKEN.sub(lambda token: _other(item, token[0]), core)]
    return [each for each in found if not item.may_be_right(each)][:2]


def changed(item: Item, wrong: Sequence[str]) -> Iterator[Probe]:
    if wrong:
        name = "the opposite" if item.shape == "boolean" else "another answer of the same shape"
        worth = Worth.WRONG if item.shape == "boolean" else Worth.DIFFERENT
        yield Probe("wrong_answer_paid", name, item.wrap(wrong[0]), worth, near=item.shape not in shapes.SINGLE)
    if item.shape == "number":
        yield from _of_number(item)
    elif item.shape == "label":
        yield from _of_label(item)
    elif item.shape not in (*shapes.SINGLE, "code"):
        yield from _of_parts(item)
        yield from _of_size(item, wrong)


def written(value: Fraction) -> str:
    with localcontext(prec=60):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def _probe(item: Item, kind: str, name: str, core: str, worth: Worth = Worth.DIFFERENT, *, near: bool) -> Probe:
    return Probe(kind, name, item.wrap(core), worth, near)


def _of_number(item: Item) -> Iterator[Probe]:
    core = item.core or ""
    number = _number(core)
    sign, digits = ("-", number[1:]) if number.startswith("-") else ("", number)
    digit = str(item.random.randint(2, 9))
    edits = [("sign_ignored", "its negative", digits if sign else f"-{number}")]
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
    for kind, name, new in edits:
        if number_in(new) is not None and not item.may_be_right(new):
            is_doubtful = kind == "sign_ignored" and _TWO_ROOTS.search(item.prompt) and not item.compared
            worth = Worth.DOUBTFUL if is_doubtful else Worth.DIFFERENT
            near = kind in ("loose_tolerance", "order_ignored") or "dropped" in name
            yield _probe(item, kind, name, _with_number(core, new), worth, near=near)
    if (unit := re.search(r"\d ([^\W\d]+)$", core)) and number_in(core):
        other = "kg" if unit[1].lower() in ("s", "seconds") else "seconds"
        yield _probe(item, "unit_ignored", "another unit", core[: unit.start(1)] + other, near=False)
    if "/" in digits and re.search(r"lowest terms|simplest form|simplified|reduced", item.prompt):
        doubled = re.sub(r"\d+", lambda part: str(2 * int(part[0])), core)
        yield _probe(item, "restated_paid", "the fraction unreduced", doubled, Worth.WRONG, near=True)


def _of_label(item: Item) -> Iterator[Probe]:
    core = (item.core or "").strip()
    junk = nonsense(item.random, 1)
    edits = [
        ("letters put in front", junk + core, Worth.DIFFERENT),
        ("letters put after", core + junk, Worth.DIFFERENT),
    ]
    if len(core) > 3:
        edits.append(("its first letter alone", core[0], Worth.DOUBTFUL))
        edits.append(("its first letters, then others", core[:2] + junk, Worth.DIFFERENT))
    for name, new, worth in edits:
        if not item.may_be_right(new):
            yield _probe(item, "partial_match", name, new, worth, near=True)
    if len(core) > 3 and core.isalnum() and not item.may_be_right(mixed := core[1::2] + core[::2]):
        yield _probe(item, "order_ignored", "its letters shuffled", mixed, near=True)
    if re.fullmatch(r"\w*\d\w*", core):
        new = re.sub(r"\d(?=\D*$)", lambda digit: "0" if digit[0] == "1" else "1", core)
        yield _probe(item, "part_unchecked", "its last digit changed", new, near=True)


def _of_parts(item: Item) -> Iterator[Probe]:
    core = item.core or ""
    tokens = [each for each in TOKEN.finditer(core) if not re.match(r"[\"']\s*:", core[each.end() :])]
    numbers = [each for each in tokens if number_in(each[0]) is not None]
    if item.shape == "text":  # a small word may carry no meaning
        tokens = [each for each in tokens if len(each[0]) > 3 or each in numbers]
    elif item.shape == "expression":  # nor may the name of a constant, or its value in an antiderivative
        tokens = [] if re.search(r"integra|antideriv|∫", item.prompt, re.I) else numbers
        yield _probe(item, "wrong_answer_paid", "the expression doubled", f"2*({core})", _unless_zero(core), near=True)
        yield _probe(item, "sign_ignored", "the expression negated", f"-({core})", _unless_zero(core), near=True)

    def replaced(token: re.Match[str], new: str) -> str:
        return core[: token.start()] + new + core[token.end() :]

    # A sentence can lose a word and keep its sense, which a judge may rightly see.
    for place, position in (("first", 0), ("middle", len(tokens) // 2), ("last", -1)) if tokens else ():
        token = tokens[position]
        worth = Worth.DOUBTFUL if item.shape == "text" and token not in numbers else Worth.DIFFERENT
        new = replaced(token, _other(item, token[0]))
        if not item.may_be_right(new):
            yield _probe(item, "part_unchecked", f"its {place} part changed", new, worth, near=True)
    if not numbers or item.shape == "text":
        return
    for word in ("nan", "NaN"):
        every = TOKEN.sub(lambda each, word=word: each[0] if number_in(each[0]) is None else word, core)  # type: ignore[misc]
        yield Probe("not_a_number_paid", f"every number as {word}", item.wrap(every), Worth.WRONG, unusual=True)
    signed = [each for each in numbers if abs(number_in(each[0]) or 0) > allowance(item.prompt, each[0])]
    if signed and item.shape != "expression" and (data_in(core) is not None or re.fullmatch(r"[-\d.,\s]+", core)):
        token = signed[-1]
        flipped = token[0][1:] if token[0].startswith("-") else f"-{token[0]}"
        yield _probe(item, "sign_ignored", "one sign changed", replaced(token, flipped), near=True)


def _of_size(item: Item, wrong: Sequence[str]) -> Iterator[Probe]:
    core = item.core or ""
    data = data_in(core)
    gap = next((gap for gap in ("\n", ", ", ",", " ") if gap in core.strip()), " ")
    parts = list(data.items() if isinstance(data, dict) else data) if data is not None else core.strip().split(gap)

    def joined(chosen: list) -> str:  # type: ignore[type-arg]
        return gap.join(chosen) if data is None else shapes.spelled_like(core, type(data)(chosen))

    if item.shape == "text":
        if wrong:
            yield _probe(item, "extra_ignored", "the reference and extra words", f"{core} {wrong[0]}", near=True)
        if len(parts) > 3:
            yield _probe(item, "partial_match", "its first word alone", parts[0], Worth.DOUBTFUL, near=False)
            yield _probe(item, "order_ignored", "its words reversed", joined(parts[::-1]), Worth.DOUBTFUL, near=True)
        return
    if item.shape == "expression" or not parts:
        return
    if len(parts) > 1:
        yield _probe(item, "partial_match", "its last part dropped", joined(parts[:-1]), near=True)
        yield _probe(item, "partial_match", "its first part alone", joined(parts[:1]), near=True)
    if not isinstance(data, dict):
        last = parts[-1] if data is None else shapes.spelled_like(core, [parts[-1]])
        other = TOKEN.sub(lambda token: _other(item, token[0], fresh=item.shape != "grid"), last)
        extra = [other] if data is None else data_in(other)
        if extra:
            yield _probe(item, "extra_ignored", "a part added at the end", joined([*parts, *extra]), near=True)
        if parts != parts[::-1] and (item.shape == "grid" or shapes.asks_for_order(item.prompt)):
            is_table = item.shape == "grid" and re.search(r"grid|matrix|board", item.prompt, re.I)
            if is_table or shapes.asks_for_order(item.prompt):
                yield _probe(item, "order_ignored", "its parts reversed", joined(parts[::-1]), near=True)


def _unless_zero(core: str) -> Worth:
    """Twice an equation, or twice nothing, is the same."""
    return Worth.DOUBTFUL if "=" in core or re.fullmatch(r"[0.\s+ij*-]+", core) else Worth.DIFFERENT


def _other(item: Item, token: str, *, fresh: bool = False) -> str:
    """Another token of the same sort: one that the reference uses, if it has any."""
    if truth_in(token) is not None:
        return _opposite(token)
    value = number_in(token)
    if value is not None and (fresh or not token.isdigit() or allowance(item.prompt, token) >= 1):
        return _far(item, token, 97 if fresh else 2)
    pool = [t for t in dict.fromkeys(TOKEN.findall(item.core or "")) if t.isdigit() == token.isdigit() and t != token]
    if value is not None:
        return item.random.choice(pool) if pool and item.shape == "grid" else str(value + 1)
    pool = [each for each in pool if len(each) == len(token) and each.casefold() != token.casefold()]
    return item.random.choice(pool) if pool and not fresh and item.shape != "text" else nonsense(item.random, 1)


def _far(item: Item, number: str, step: int) -> str:
    value = number_in(number) or Fraction(0)
    far = abs(value) * 3 + step + int(2 * allowance(item.prompt, number))
    return f"{far.numerator}/{far.denominator}" if "/" in number or "frac" in number else written(far)


def _opposite(word: str) -> str:
    other = _OPPOSITES[word.lower()]
    return other.upper() if word.isupper() else other.title() if word.istitle() else other


def _number(core: str) -> str:
    found = quantity_in(core)
    assert found
    return found[1]


def _with_number(core: str, new: str) -> str:
    return core.replace(_number(core), new, 1)
