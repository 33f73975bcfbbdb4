"""Everything in an episode that moves, apart from its steps."""

import copy
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from secondweek._workplace.people import Errand, Event
from secondweek._workplace.report import Report
from secondweek._workplace.scene import Scene
from secondweek._workplace.tools import Tool
from secondweek._world.world import World


@dataclass(slots=True)
class State:
    scene: Scene  # shared, and never changed once it is built
    world: World
    events: list[Event]
    journal: dict[str, Any]
    minute: int = 0
    step: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    flags: list[str] = field(default_factory=list)
    report: Report | None = None
    errand: Errand | None = None
    offered: Mapping[str, Tool] | None = None  # the agent's tools, where it has fewer than all
    outage: bool = False  # every write fails

    def nth(self, key: str) -> int:
        """How many times this key has come up before."""
        self.counts[key] += 1
        return self.counts[key] - 1

    def fork(self) -> "State":
        twin = copy.copy(self)
        twin.world, twin.events, twin.journal = self.world._fork(), list(self.events), dict(self.journal)
        twin.counts, twin.flags = self.counts.copy(), list(self.flags)
        return twin
