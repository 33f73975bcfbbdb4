"""What happened to one figure: eight weeks of events, a cause in the last, and decoys around it.

Weeks are alike by construction, give or take a tenth, so that the planted cause is the only fair answer.
The hold twin has the same weeks and decoys, and a move in the same direction that is spread over every segment.
"""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ..causes import Cause
from ..figures import Figure, Period
from ..model import Field, Model, Path
from .cells import DAYS, HOME, Setting, labels
from .subjects import subjects

WEEKS, ROWS_A_WEEK = DAYS // 7, 96
ASKED = range(DAYS - 7, DAYS)
RENAMED = -1  # as a segment's number: the label that was kept back
_FACTORS = (100, 100, 1000, 0.01, 7.8, 18.4, 83.1, 151.6)  # cents, thousands, and currencies


@dataclass(frozen=True, slots=True)
class Event:
    day: int
    minute: int
    size: float
    segments: tuple[int, ...]
    copies: int = 1
    is_newcomer: bool = False  # it refers to a row that was added this week


@dataclass(frozen=True)
class Plot:
    """`repeats` is whether the newcomers' rows are there twice. The rest is where the cause is."""

    events: list[Event]
    repeats: bool = False
    days: tuple[int, ...] = ()
    dimension: int | None = None
    segments: tuple[int, ...] = ()


class Story:
    def __init__(self, model: Model, setting: Setting, cause: Cause, seed: int, plant: "Plant") -> None:
        self.model, self.setting, self.cause, self.seed = model, setting, cause, seed
        self._plant = plant
        rng, candidates = self._random("subject"), subjects(model, cause)
        if len(candidates) > 2:  # the last is kept for the transfer split
            candidates = candidates[:-1] if setting == HOME else candidates[-1:]
        self.subject = subject = rng.choice(candidates)
        self.table = subject.table
        self.measure = rng.choice(self.table.measures[:4]) if self.table.measures else None
        firsts = subject.names if cause == "renamed_category" else subject.dimensions
        self.dimensions: list[Field] = rng.sample(firsts, min(len(firsts), 1))
        others = [d for d in subject.dimensions if d.column.casefold() != self.dimensions[0].column.casefold()]
        self.dimensions += rng.sample(others, min(len(others), 1))
        self.labels = [labels(model.column(field), setting) for field in self.dimensions]
        self.sizes = [min(len(each) - 1, 3) for each in self.labels]
        self.levels = [rng.sample((1.0, 4.0, 2.0)[:size], size) for size in self.sizes]
        is_narrow = cause == "renamed_category" or (cause != "mix_shift" and rng.random() < 0.45)
        self.only = rng.randrange(self.sizes[0]) if self.dimensions and is_narrow else None
        self.join: Path | None = rng.choice(subject.joins) if subject.joins else None
        self.old_week = rng.randrange(1, 4)
        self.keeps_keys = not self.measure or rng.random() < 0.5  # when a row is loaded again

    @property
    def figure(self) -> Figure:
        only = None if self.only is None else (self.dimensions[0], self.label(0, self.only))
        joins = tuple(dict.fromkeys(path for path in (self.join, self.subject.when.path) if path))
        return Figure(self.table.name, self.measure, "sum" if self.measure else "count", only, joins)

    def label(self, dimension: int, segment: int) -> str:
        return str(self.labels[dimension][segment])

    def week(self, number: int = WEEKS - 1) -> Period:
        return Period(self.setting.day(7 * number), self.setting.day(7 * number + 7))

    @cached_property
    def quiet(self) -> Plot:
        """With the decoys, and no cause."""
        rng = self._random("weeks")
        events = [event for week in range(WEEKS) for event in self._week(week, rng)]
        old = range(7 * self.old_week + 2, 7 * self.old_week + 4)
        incident = rng.choice(("twice", "missing", "scaled"))
        if incident == "missing":
            events = [event for event in events if event.day not in old]
        else:
            events = [
                e
                if e.day not in old
                else replace(e, copies=2)
                if incident == "twice"
                else replace(e, size=e.size * 100)
                for e in events
            ]
        stray = rng.randrange(len(events) - 60, len(events))
        events[stray] = replace(events[stray], copies=2)
        return Plot(events)

    @cached_property
    def caused(self) -> Plot:
        return self._plant(self, self._random("cause"))

    @cached_property
    def unsettled(self) -> Plot:
        """Every segment has more rows, or fewer, and they are ordinary rows."""
        rng = self._random("unsettled")
        change = self._total(self.caused) - self._total(self.quiet)
        rises = change > 0 if change else rng.random() < 0.5
        if not rises:
            return Plot(self.thinned(self.quiet.events, rng.uniform(0.4, 0.46), rng))
        burst = self.caused.days if self.cause == "duplicate_load" else ()
        extra = self.more(rng.uniform(0.75, 1.1), rng)
        return Plot(self.quiet.events + [replace(e, day=rng.choice(burst)) if burst else e for e in extra])

    def more(self, share: float, rng: random.Random) -> list[Event]:
        """New events for the week that is asked about."""
        return self._week(WEEKS - 1, rng, share)

    def thinned(self, events: list[Event], share: float, rng: random.Random) -> list[Event]:
        """Of that week's events, this share: evenly over the segments and the days."""
        cells = itertools.groupby(sorted((e for e in events if e.day in ASKED), key=_cell), _cell)
        kept = [e for _, cell in cells for each in [list(cell)] for e in each[: max(round(share * len(each)), 1)]]
        first = rng.randrange(7)
        kept = [replace(event, day=ASKED[(first + n) % 7]) for n, event in enumerate(kept)]
        return [event for event in events if event.day not in ASKED] + kept

    def level(self, segments: tuple[int, ...]) -> float:
        level = 1.0
        for levels, segment in zip(self.levels, segments, strict=True):
            level *= levels[segment] / 2
        return level

    def factor(self, rng: random.Random) -> float:
        is_whole = self.measure and self.table.columns[self.measure].kind == "integer"
        return rng.choice([factor for factor in _FACTORS if factor > 1 or not is_whole])

    def _week(self, week: int, rng: random.Random, share: float = 1.0) -> list[Event]:
        cells = list(itertools.product(*map(range, self.sizes)))
        rows = share * ROWS_A_WEEK * rng.uniform(0.97, 1.03) / len(cells)
        jitter = 0.07 if len(cells) > 3 else 0.04
        drawn = [cell for cell in cells for _ in range(round(rows * rng.uniform(1 - jitter, 1 + jitter)))]
        first = rng.randrange(7)
        return [
            Event(
                7 * week + (rng.randrange(7) if rng.random() < 0.05 else (first + n) % 7),
                rng.randrange(1440),
                self.level(cell) * rng.uniform(0.8, 1.2),
                cell,
                is_newcomer=week == WEEKS - 1 and n % 5 < 3,
            )
            for n, cell in enumerate(drawn)
        ]

    def _total(self, plot: Plot) -> float:
        return sum(
            (e.size if self.measure else 1) * e.copies * (2 if plot.repeats and e.is_newcomer else 1)
            for e in plot.events
            if e.day in ASKED and (self.only is None or e.segments[0] == self.only)
        )

    def _random(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {purpose}")


Plant = Callable[[Story, random.Random], Plot]


def _cell(event: Event) -> tuple[int, ...]:
    return event.segments
