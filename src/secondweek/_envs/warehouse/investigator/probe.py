"""The queries that the investigator's tests share, each run once."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property
from statistics import median
from typing import Any, TypeVar, cast

from ..causes import Answer, Citation
from ..figures import Figure, Period, Select
from ..model import Field, Model
from .usual import arrives_at_random, loads, span_of

Ask = Callable[[str], Answer]
Segment = str | None
T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    figure: Figure
    period: Period
    breakdowns: tuple[Field, ...]


@dataclass(frozen=True)
class Cell:
    """`level` is the mean logarithm of the amounts' sizes, which a change of unit shifts by just its factor."""

    rows: float = 0
    total: float = 0
    level: float | None = None
    level_squared: float | None = None
    average: float | None = None

    @property
    def has_amounts(self) -> bool:
        return self.level is not None or bool(self.total)


_EMPTY = Cell()


@dataclass(frozen=True)
class Series:
    ref: str
    cells: dict[date, Cell]

    def __getitem__(self, period: Period) -> Cell:
        return self.cells.get(period.start, _EMPTY)


class Session:
    """Asks each query once, and keeps what was worked out from it, for any number of questions."""

    def __init__(self, model: Model, ask: Ask) -> None:
        self.model, self.ask = model, cache(ask)
        self._kept: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = work()
        return cast(T, self._kept[key])


class Probe:
    """One question's view of the data. A survey overrides what is fetched, to share it between periods."""

    expects_the_period_to_be_whole = True

    def __init__(self, session: Session, question: Question) -> None:
        self.session, self.model, self.ask = session, session.model, session.ask
        self.question, self.figure, self.period = question, question.figure, question.period
        self.table = self.model.tables[self.figure.table]
        self._series: dict[object, dict[Segment, Series]] = {}

    def select(self) -> Select:
        return Select(self.model, self.figure.table)

    def by_day(self, only: tuple[Field, Segment] | None = None) -> Series:
        select = self.select()
        where = [select.matches(*only)] if only else []
        answer = self.ask(select.sql([f"{select.day} AS day", *self._sums(select)], where, 1))

        def read() -> Series:
            return Series(answer.ref, {day: _cell(row[1:]) for row in answer.rows if (day := select.as_day(row[0]))})

        return self.session.once(answer.sql, read)

    @cached_property
    def days(self) -> Series:
        """Of the whole table, whatever segment the figure is about."""
        return self.by_day()

    @cached_property
    def rows(self) -> float:
        return sum(cell.rows for cell in self.days.cells.values())

    @cached_property
    def span(self) -> Period:
        return self.session.once(("span", self.table.name), lambda: span_of(self.days.cells))

    @cached_property
    def loads(self) -> list[date] | None:
        rows = self.days.cells.items()
        return self.session.once(("loads", self.table.name), lambda: loads({day: cell.rows for day, cell in rows}))

    @cached_property
    def is_random(self) -> bool:
        def judge() -> bool:
            return not self.loads and arrives_at_random({d: c.rows for d, c in self.days.cells.items()}, self.span)

        return self.session.once(("random", self.table.name), judge)

    @property
    def nearby(self) -> Period:
        """Where to look for what is usual in single rows. A large table needs less."""
        is_large = self.rows > 200_000 and not self.loads
        reach = timedelta(21 if is_large else 400)
        return Period(self.period.start - reach, self.period.stop + reach)

    def bucket(self, select: Select) -> tuple[str, list[str]]:
        """The SQL for a row's period, and the conditions that keep to the periods of interest."""
        return select.period(self.periods), [select.within(Period(self.periods[0].start, self.periods[-1].stop))]

    def exposure(self, period: Period) -> int:
        """The days, or loads, in which a period could gather rows. Totals are compared for each of these."""
        if self.loads is not None:
            return sum(day in period for day in self.loads)
        return max((min(period.stop, self.span.stop) - max(period.start, self.span.start)).days, 0)

    @cached_property
    def history(self) -> list[Period]:
        """The periods before this one or, near the table's start, those after it too."""
        before = self._whole([self.period.shifted(-n) for n in range(12, 0, -1)])
        after = self._whole([self.period.shifted(n) for n in range(1, 7)])
        return before + after[: max(6 - len(before), 0)] if len(before) < 4 else before

    @cached_property
    def periods(self) -> list[Period]:
        return sorted([*self.history, self.period])

    def _whole(self, periods: Sequence[Period]) -> list[Period]:
        slack = timedelta(0 if self.loads is None else 31) + (self.period.stop - self.period.start) / 5
        inside = [p for p in periods if self.span.start - p.start <= slack and p.stop - self.span.stop <= slack]
        return [period for period in inside if self.exposure(period)]

    def totals(self, *, narrowed: bool = True) -> Series:
        """By period: for the figure's own segment, or for the whole table."""
        return self._by_period(None, narrowed).get(None) or Series("", {})

    def segments(self, field: Field, *, narrowed: bool = True) -> dict[Segment, Series]:
        return self._by_period(field, narrowed)

    def _by_period(self, field: Field | None, narrowed: bool) -> dict[Segment, Series]:
        only = self.figure.only if narrowed else None
        if (field, only) not in self._series:
            select = self.select()
            period, where = self.bucket(select)
            groups = [*([f"{select.label(field)} AS segment"] if field else []), f"{period} AS period"]
            where = [*where, select.matches(*only)] if only else where
            answer = self.ask(select.sql([*groups, *self._sums(select)], where, len(groups)))
            every = self.session.once(answer.sql, lambda: _series(answer, bool(field)))
            self._series[field, only] = {
                name: series for name, series in every.items() if any(series[p].rows for p in self.periods)
            }
        return self._series[field, only]

    @cached_property
    def _scales(self) -> list[tuple[date, float]]:
        return [(period.start, max(self.exposure(self.period), 1) / self.exposure(period)) for period in self.history]

    def past(self, series: Series, what: str = "total") -> list[float]:
        """Rows or total for the other periods, as if each were as long as the one that is asked about."""
        return [getattr(series.cells.get(start, _EMPTY), what) * scale for start, scale in self._scales]

    def cite(self, series: Series, what: str = "total", of: str = "") -> tuple[Citation, ...]:
        """The period's value, and that of the most ordinary period before it."""
        what = "average" if what == "total" and self.figure.aggregate == "avg" else what
        name = f"{what} {self.figure.measure}" if what != "rows" and self.figure.measure else "rows"
        known = [period for period in reversed(self.history) if series[period].has_amounts]
        usual = median(getattr(series[period], what) for period in known) if known else 0
        ordinary = sorted(known, key=lambda period: abs(getattr(series[period], what) - usual))[:1]
        return tuple(
            Citation(
                f"{name}{of and f' for {of}'}, {period}{' (a usual period)' * (period != self.period)}",
                getattr(series[period], what),
                series.ref,
            )
            for period in (self.period, *ordinary)
            if series[period].has_amounts
        )

    def _sums(self, select: Select) -> list[str]:
        if not self.figure.measure:
            return ["count(*) AS n"]
        amount = select.own(self.figure.measure)
        size = f"ln(abs(nullif({amount}, 0)))"
        return [
            "count(*) AS n",
            f"sum({amount}) AS total",
            f"avg({size}) AS log_size",
            f"avg({size} * {size}) AS log_size_squared",
            *([f"avg({amount}) AS average"] if self.figure.aggregate == "avg" else []),
        ]


def _cell(sums: Sequence[float | None]) -> Cell:
    rows = sums[0] or 0
    return Cell(rows, rows) if len(sums) == 1 else Cell(rows, sums[1] or 0, *sums[2:])


def _series(answer: Answer, has_segments: bool) -> dict[Segment, Series]:
    found: dict[Segment, Series] = {}
    for row in answer.rows:
        segment, period, *sums = row if has_segments else (None, *row)
        if period and re.match(r"\d{4}-", period):
            found.setdefault(segment, Series(answer.ref, {})).cells[date.fromisoformat(period)] = _cell(sums)
    return found


def spoken(segment: Segment) -> str:
    return "(empty)" if segment is None else segment
