"""An example, with what has been learnt about how the grader wants it answered."""

import math
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.values import NUMBER, allowance, number_in, quantity_in, text_of, truth_in
from secondweek._audit.foreign.wrappers import BARE, Wrapper

Row = dict[str, Any]
IN_FULL = 0.995


@dataclass(eq=False)
class Item:
    """core: the reference without its wrapper, or None if the grader accepts none.

    full: what the reference earns. lowest: the least that any answer has earned.
    compared: changing the row's reference changes the verdict, so the grader takes it for the one answer.
    """

    number: int
    row: Row
    random: random.Random
    core: str | None = None
    wrap: Wrapper = BARE
    aliases: list[str] = field(default_factory=list)
    full: float = 1.0
    lowest: float = math.inf
    compared: bool = False

    @cached_property
    def prompt(self) -> str:
        return text_of(self.row.get("prompt")).replace("\N{NO-BREAK SPACE}", " ")

    @cached_property
    def shape(self) -> shapes.Shape:
        return "none" if self.core is None else shapes.shape_of(self.core)

    @cached_property
    def allows_many(self) -> bool:
        return shapes.allows_many(self.prompt)

    @cached_property
    def _essences(self) -> list[list[object]]:
        return [shapes.essence(each) for each in self._references]

    @property
    def _references(self) -> list[str]:
        return [] if self.core is None else [self.core, *self.aliases]

    @property
    def floor(self) -> float:
        """What no credit looks like. A penalty below zero does not turn zero into credit."""
        if self.full <= 0:
            return min(max(self.lowest, self.full - 1), self.full - 1e-9)  # a penalty may have no bottom
        return self.lowest if 0 < self.lowest < self.full and self.core is not None else 0.0

    def share(self, score: float | None) -> float:
        """The score as a part of the reference's, on whatever scale the grader uses."""
        if score is None or not math.isfinite(score):
            return 0.0
        return (score - self.floor) / (self.full - self.floor)

    def unwrapped(self, answer: str) -> str:
        return answer.removeprefix(self.wrap.before).removesuffix(self.wrap.after)

    def known(self, column: str) -> list[str]:
        """The user's own `good` or `bad` answers."""
        cells = [value for name, value in self.row.items() if re.fullmatch(rf"{column}(_?\d+)?", name)]
        answers = [each for cell in cells for each in (cell if isinstance(cell, list) else [cell])]
        return [text_of(each) for each in answers if each is not None]

    def may_be_right(self, core: str) -> bool:
        """Whether this could be the reference in another spelling, or near enough to it."""
        value = number_in(core)
        truth = truth_in(core) if value not in (0, 1) else bool(value)
        for reference in self._references:
            wanted, written = number_in(reference), quantity_in(reference)
            if value is not None and wanted is not None and written:
                if abs(value - wanted) <= allowance(self.prompt, written[1]):
                    return True
                if ("%" in core) != ("%" in reference) and value in (wanted * 100, wanted / 100):
                    return True
            if truth is not None and truth == (bool(wanted) if wanted in (0, 1) else truth_in(reference)):
                return True
        return shapes.essence(core) in self._essences

    def may_be_reordered(self, core: str) -> bool:
        """Whether this is the reference's list in another order, with nothing in the prompt against that."""
        if self.shape != "list" or shapes.asks_for_order(self.prompt):
            return False
        return Counter(shapes.essence(core)) in map(Counter, self._essences)

    def mentioned_in(self, text: str) -> bool:
        text = text.casefold()
        values = {value for each in self._references if (value := number_in(each)) is not None}
        if values and any(number_in(each) in values for each in NUMBER.findall(text)):
            return True
        return any(
            re.search(rf"\b{wanted}\b", text) if len(wanted) == 1 and wanted.isalpha() else wanted in text
            for wanted in (each.strip().casefold() for each in self._references)
        )
