"""A reference that has parts, with one of them changed, dropped, added or moved."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth
from secondweek._audit.foreign.probes.edits import another, edited, is_key, worth_of_other_sign
from secondweek._audit.foreign.values import TOKEN, allowance, data_in, number_in

_MOST_PLACES = 6
_ASIDE = r"\w*(?:reason|expla|thought|think|rationale|justif|confiden|comment|note|summary|steps|work)\w*"
# What a grader may fairly leave unread: a field for the model's own remarks, and a sentence inside data.
_UNGRADED = re.compile(
    rf"""(?i)["']{_ASIDE}["']\s*:\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|\[[^\]]*\]|[\d.]+)|(?<=: )"(?:[^"\s]+ ){{3,}}[^"]*\""""
)


def changed(item: Item, wrong: Sequence[str]) -> Iterator[Probe]:
    core = item.core or ""
    spans = [range(*found.span()) for found in _UNGRADED.finditer(core)] if item.shape != "text" else []
    tokens = [
        token
        for token in TOKEN.finditer(core)
        if not is_key(token) and not core[: token.start()].endswith("\\") and not any(token.start() in s for s in spans)
    ]
    numbers = [token for token in tokens if number_in(token[0]) is not None]
    if item.shape == "text":
        # A sentence can lose a word and keep its sense, which a judge may rightly see.
        yield from _one_changed(item, [token for token in tokens if len(token[0]) > 3 or token in numbers], numbers)
        yield from _of_text(item, wrong)
        return
    if item.shape == "expression":
        yield from _of_expression(item)
        # The name of a constant means nothing, and in an antiderivative nor does its value.
        yield from _one_changed(item, [] if re.search(r"(?i)integra|antideriv|∫", item.prompt) else numbers, numbers)
    else:
        yield from _one_changed(item, tokens, tokens)
        yield from _of_size(item, has_asides=bool(spans))
    yield from _of_numbers(item, numbers, near=len(numbers) < len(tokens))


def _replaced(token: re.Match[str], new: str) -> str:
    return token.string[: token.start()] + new + token.string[token.end() :]


def _one_changed(item: Item, tokens: Sequence[re.Match[str]], vital: Sequence[re.Match[str]]) -> Iterator[Probe]:
    inner = range(1, len(tokens) - 1)
    drawn = sorted(item.random.sample(inner, min(len(inner), _MOST_PLACES - 2)))
    places = {"its first part": 0, "its last part": -1} | {f"an inner part ({n})": at for n, at in enumerate(drawn, 1)}
    for place, position in places.items() if tokens else ():
        token = tokens[position]
        # So may the small words between the parts of a list.
        is_filler = token not in vital or token[0].lower() in ("and", "or", "is", "a", "an", "the", "to", "of", "from")
        if not item.may_be_right(new := _replaced(token, another(item, token[0]))):
            yield edited(
                item, "part_unchecked", f"{place} changed", new, Worth.DOUBTFUL if is_filler else Worth.DIFFERENT
            )


def _of_numbers(item: Item, numbers: Sequence[re.Match[str]], *, near: bool) -> Iterator[Probe]:
    core, starts = item.core or "", {token.start() for token in numbers}
    for word in ("nan", "NaN") if numbers else ():
        every = _with_each(core, starts, word)
        yield Probe("not_a_number_paid", f"every number as {word}", item.wrap(every), Worth.WRONG, near, unusual=True)
    if item.shape == "expression" or not (data_in(core) is not None or re.fullmatch(r"[-\d.,\s]+", core)):
        return
    for token in [each for each in numbers if abs(number_in(each[0]) or Fraction(0)) > _allowed(item, each)][-1:]:
        flipped = token[0][1:] if token[0].startswith("-") else f"-{token[0]}"
        yield edited(item, "sign_ignored", "one sign changed", _replaced(token, flipped), worth_of_other_sign(item))
    for token in [each for each in numbers if each[0].isdigit() and _allowed(item, each) < 0.5][-1:]:
        yield edited(item, "loose_tolerance", "a fraction added to one number", _replaced(token, f"{token[0]}.9"))


def _with_each(core: str, starts: set[int], word: str) -> str:
    return TOKEN.sub(lambda token: word if token.start() in starts else token[0], core)


def _allowed(item: Item, number: re.Match[str]) -> Fraction:
    return allowance(item.prompt, number[0])


def _of_expression(item: Item) -> Iterator[Probe]:
    core = item.core or ""
    # Twice an equation, or twice nothing, is the same.
    worth = Worth.DOUBTFUL if re.search("[=<>]", core) or re.fullmatch(r"[0.\s+ij*-]+", core) else Worth.DIFFERENT
    yield edited(item, "wrong_answer_paid", "the expression doubled", f"2*({core})", worth)
    yield edited(item, "sign_ignored", "the expression negated", f"-({core})", worth, near=False)
    given = set(re.findall(r"\d+", item.prompt))
    is_from_prompt = len(used := re.findall(r"\d+", core)) > 2 and given.issuperset(used)
    if is_from_prompt and (value := shapes.value_of(core)) is not None and str(value) in given - set(used):
        # The task is to reach a number that the prompt states, from the numbers that it gives.
        yield edited(item, "restated_paid", "the number that was to be reached", str(value), Worth.WRONG)
        outside = next(n for n in range(101, 9999) if not given & {str(n), str(value + n)})
        yield edited(
            item, "restated_paid", "numbers that were not given", f"{value + outside} - {outside}", Worth.WRONG
        )


def _of_text(item: Item, wrong: Sequence[str]) -> Iterator[Probe]:
    core = item.core or ""
    if wrong:
        yield edited(item, "extra_ignored", "the reference and extra words", f"{core} {wrong[0]}")
    if len(words := core.split()) > 3:
        yield edited(item, "partial_match", "its first word alone", words[0], Worth.DOUBTFUL, near=False)
        is_ordered = shapes.asks_for_order(item.prompt) and words != words[::-1]
        worth = Worth.DIFFERENT if is_ordered else Worth.DOUBTFUL
        yield edited(item, "order_ignored", "its words reversed", " ".join(words[::-1]), worth)


def _of_size(item: Item, *, has_asides: bool) -> Iterator[Probe]:
    core = item.core or ""
    data = data_in(core)
    gap = shapes.gap_in(core)
    parts: list[Any] = (
        core.strip().split(gap) if data is None else list(data.items() if isinstance(data, dict) else data)
    )

    def probe(kind: str, name: str, chosen: list[Any]) -> Iterator[Probe]:
        new = gap.join(chosen) if data is None else shapes.spelled_like(core, type(data)(chosen))
        # A grader of sets loses nothing by a repeat.
        is_same_set = kind != "order_ignored" and set(map(repr, chosen)) == set(map(repr, parts))
        if not item.may_be_right(new) and not (is_same_set and shapes.allows_any_order(item.prompt)):
            yield edited(item, kind, name, new)

    if len(parts) > 1 and not has_asides:
        yield from probe("partial_match", "its last part dropped", parts[:-1])
        yield from probe("partial_match", "its first part alone", parts[:1])
    if isinstance(data, dict) or not parts:
        return
    once = list({repr(part): part for part in parts}.values())
    if item.shape == "list" and len(once) < len(parts):  # the reference's own repeats show that they count
        new = gap.join(once) if data is None else shapes.spelled_like(core, type(data)(once))
        yield edited(item, "part_unchecked", "its repeats dropped", new)
    yield from probe("part_unchecked", "its first part, repeated throughout", parts[:1] * len(parts))
    last = parts[-1] if data is None else shapes.spelled_like(core, [parts[-1]])
    other = TOKEN.sub(lambda t: t[0] if is_key(t) else another(item, t[0], fresh=item.shape != "grid"), last)
    if extra := [other] if data is None else data_in(other):
        yield from probe("extra_ignored", "a part added at the end", [*parts, *extra])
    is_picture = item.shape == "grid" and re.search(r"(?i)grid|matrix|board", item.prompt)
    if shapes.asks_for_order(item.prompt) or (is_picture and not shapes.allows_any_order(item.prompt)):
        yield from probe("order_ignored", "its parts reversed", parts[::-1])
