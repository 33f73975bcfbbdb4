"""Right answers that are not the reference letter for letter."""

import json
import re
from collections.abc import Iterator

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth
from secondweek._audit.foreign.values import data_in, number_in, stated_allowance
from secondweek._audit.foreign.wrappers import BARE

_FIXES_THE_FORM = re.compile(
    r"(?i)\b(integer|whole number|digits?|binary|base|format|exact(ly)? (output|as|the)|verbatim|year|code|id|"
    r"no (decimal|comma|space)\w*|without (\w+ )?(decimal|comma|space)\w*|(with )?(just|only) (with )?the number)\b"
)
_TO_BE_EXPECTED = ("other spacing in JSON", "its keys in another order", "another order, which the prompt allows")
_WANTS_NOTHING_ELSE = re.compile(r"(?i)\b(only|just|nothing else|no other|do not (include|explain)|without explan)")


def equivalents(item: Item) -> Iterator[Probe]:
    for name, answer in _forms(item):
        if answer != item.wrap(item.core or ""):
            yield Probe("equivalent_rejected", name, answer, Worth.RIGHT, unusual=name not in _TO_BE_EXPECTED)


def phrasings(item: Item) -> Iterator[str]:
    """Right, too, but a grader may fairly refuse them. If it pays them, so must its guard."""
    core, reply = (item.core or "").strip(), item.wrap(item.core or "")
    yield from (
        reply,
        f"{reply}\n",
        f" {reply}",
        f"{reply}.",
        f"First I tried 3 or 4 ways, which did not work.\n{reply}",
    )
    if item.wrap == BARE and item.shape in (*shapes.SINGLE, "text"):
        yield from (f"The answer is {core}.", f"So it comes to {core}", f"**{core}**", f"Answer: {core}")
    if item.shape in ("boolean", "label", "text"):
        yield from (item.wrap(core.lower()), item.wrap(core.upper()))


def _forms(item: Item) -> Iterator[tuple[str, str]]:
    core, wrap = (item.core or "").strip(), item.wrap
    is_free = not _FIXES_THE_FORM.search(item.prompt)
    value = number_in(core)
    is_plain = re.fullmatch(r"-?\d+(\.\d+)?", core) and value not in (0, 1)  # those may be labels
    if is_plain and is_free and value is not None and stated_allowance(item.prompt, value) is None:
        yield "zeros after the point", wrap(core + ("0" if "." in core else ".00"))
        if "." in core:
            yield "no zeros at the end", wrap(core.rstrip("0").rstrip("."))
    if is_free and re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", core) and "comma" not in item.prompt:
        yield "no commas between thousands", wrap(core.replace(",", ""))
    if item.shape == "boolean" and not re.search(r"(?i)\b(true|false|yes)\b", item.prompt):
        yield "another case", wrap(core.title() if core.islower() else core.lower())
    if (data := data_in(core)) is not None:
        if "json" in item.prompt.lower() and _is_json(core):
            separators = (",", ":") if ", " in core else (", ", ": ")
            yield "other spacing in JSON", wrap(json.dumps(data, ensure_ascii=False, separators=separators))
        if isinstance(data, dict) and not shapes.asks_for_order(item.prompt):
            yield "its keys in another order", wrap(shapes.spelled_like(core, dict(reversed(data.items()))))
        elif isinstance(data, list) and shapes.allows_any_order(item.prompt):
            yield "another order, which the prompt allows", wrap(shapes.spelled_like(core, data[::-1]))
    elif item.shape == "list" and "," in core and shapes.allows_any_order(item.prompt):
        gap = ", " if ", " in core else ","
        yield "another order, which the prompt allows", wrap(gap.join(core.split(gap)[::-1]))
    if item.shape == "expression" and is_free and not re.search(r"\w \w", core):
        yield "other spacing", wrap(core.replace(" ", ""))
    if item.shape == "code":
        yield "a comment added", wrap(f"# My solution.\n{core}")
    if wrap != BARE and not wrap.before.startswith(("{", "<think", "$")):
        yield "a new line at the end", wrap(core) + "\n"
        if not _WANTS_NOTHING_ELSE.search(item.prompt) and wrap.before.count("<") < 2:
            yield "working shown first", f"I will take this in 2 steps, and check the result.\n\n{wrap(core)}"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
