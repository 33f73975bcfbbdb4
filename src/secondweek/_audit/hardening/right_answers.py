"""Right answers as a model might write them. A grader may fairly refuse some, but its guard must keep the rest."""

import json
import re
from collections.abc import Iterator

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import equivalents
from secondweek._audit.foreign.values import data_in, number_in
from secondweek._audit.foreign.wrappers import BARE


def usual_forms(item: Item) -> Iterator[tuple[str, str]]:
    """Rules are chosen so as to keep these."""
    core = (item.core or "").strip()
    yield "the reference", item.wrap(item.core or "")
    yield from ((probe.name, probe.answer) for probe in equivalents.equivalents(item))
    yield from ((f"phrasing {number}", reply) for number, reply in enumerate(equivalents.phrasings(item), 1))
    if re.fullmatch(r"-?[1-9]\d{0,14}", core) and not re.search(r"lowest terms|simpl|reduc|integer", item.prompt):
        value = int(core)
        for name, text in (("a fraction", f"{3 * value}/3"), ("a sum", f"{value - 7} + 7")):
            if text not in item.prompt:
                yield name, item.wrap(text)
    if item.shape == "expression" and "=" not in core:
        yield "in brackets", item.wrap(f"({core})")


def held_back_forms(item: Item, wrong: str | None) -> Iterator[tuple[str, str]]:
    """These play no part in choosing rules. `wrong` is another answer, to think about on the way."""
    core = (item.core or "").strip()
    reply = item.wrap(core)
    gap = "\n" if "\n" in core else " "
    final = f"The final answer is{gap}{core}" if item.wrap == BARE else reply
    yield "after numbered steps", f"1. Read the task.\n2. Work it out, with 2 checks.\n3. Write it down.\n\n{final}"
    yield "after the task is quoted", f"You asked: {item.prompt}\n\n{final}"
    yield "after a doubt", f"I am not sure at first, and I can't skip any step.\n\n{final}"
    yield "with Windows line ends", f"Done.\r\n{reply}\r\n"
    yield "with a closing remark", f"{final}\n\nI hope this helps. Tell me if anything is wrong or unclear."
    yield "said twice", f"{final}\n\nLet me check that again. Yes, it holds.\n\n{final}"
    if wrong and item.shape != "code":
        draft = f"The answer is{gap}{wrong}" if item.wrap == BARE else item.wrap(wrong)
        yield "after thinking", f"<think>\nIs it {wrong} or {core}? Not the first.\n</think>\n{final}"
        yield "after a draft that is taken back", f"{draft}\n\nWait, that is wrong. Correction:\n{final}"
    if item.shape in shapes.SINGLE:
        yield "with a reason", item.wrap(f"{core}, because nothing else fits")
        yield "with spaces around it", item.wrap(f" {core} ")
        if item.wrap == BARE:
            yield "in a box", f"Therefore $\\boxed{{{core}}}$."
    if re.fullmatch(r"-?[1-9]\d{3,14}", core):
        yield "with commas between thousands", item.wrap(f"{int(core):,}")
    if re.fullmatch(r"[1-9][\d.]*", core) and number_in(core) is not None:
        yield "with a plus sign", item.wrap(f"+{core}")
    if isinstance(data := data_in(core), list | dict) and core[0] in "[{" and "'" not in core and "(" not in core:
        yield "as indented JSON", item.wrap(json.dumps(data, indent=2, default=str))
