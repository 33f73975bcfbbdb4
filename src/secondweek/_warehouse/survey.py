"""With no period named, asks the investigator about every one, from a few queries that they all share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from secondweek._envs.warehouse.causes import FAULTS, Conclusion
from secondweek._envs.warehouse.figures import Figure, Period, Select
from secondweek._envs.warehouse.investigator import Probe, Question, Session, explain
from secondweek._envs.warehouse.model import Field
from secondweek._warehouse.charts import Chart, overview

FEWEST_ROWS, FEWEST_DAYS, MOST_PERIODS = 30, 21, 120
LARGE = 1_000_000  # rows
NOTABLE, MOST_MOVES = 6.0, 5  # a real move is reported if it is this many deviations, and among a table's largest


@dataclass(frozen=True)
class Found:
    """`period` may run on past the probe's, where the same cause was found in the periods that followed."""

    probe: Probe
    conclusion: Conclusion
    period: Period


class _Sweep(Probe):
    expects_the_period_to_be_whole = False  # every extract ends somewhere

    def __init__(self, session: Session, question: Question, calendar: list[Period]) -> None:
        super().__init__(session, question)
        self._calendar = calendar

    @property
    def nearby(self) -> Period:
        return Period(self._calendar[0].start, self._calendar[-1].stop)

    def bucket(self, select: Select) -> tuple[str, list[str]]:
        when = self.model.date_of(self.table.name)
        if (when and self.model.column(when).encoding) or len(self._calendar[0].days) == 7:
            return select.period(self._calendar), []
        if self.rows > LARGE:  # far quicker, but not in SQLite
            return f"date(date_trunc('month', {select.time}))", []
        return f"substr(CAST({select.day} AS TEXT), 1, 7) || '-01'", []


def calendar(span: Period) -> list[Period]:
    """Months or, where there would be too few of those, weeks."""
    if (span.stop - span.start).days >= 240:
        start = span.start.replace(day=1)
        first = Period(start, (start + timedelta(31)).replace(day=1))
    else:
        start = span.start - timedelta(span.start.weekday())
        first = Period(start, start + timedelta(7))
    periods = [first]
    while periods[-1].stop < span.stop:
        periods.append(periods[-1].shifted(1))
    return periods


def whole_history(session: Session, figure: Figure, span: Period) -> Chart:
    every = calendar(span)
    return overview(_Sweep(session, Question(figure, every[-1], ()), every), every[-MOST_PERIODS:])


def survey(
    session: Session, figures: list[Figure], breakdowns: tuple[Field, ...], span: Period, within: Period | None
) -> list[Found]:
    """Every fault in one table, and its largest real moves. The figures are all of that table."""
    every = calendar(span)
    periods = [p for p in every if not within or (p.start < within.stop and within.start < p.stop)][-MOST_PERIODS:]
    found: list[Found] = []
    for figure in figures:
        for each in _sweep(session, figure, breakdowns, periods, every):
            earlier = next((n for n, other in enumerate(found) if _is_more_of(other, each)), None)
            if earlier is None:
                found.append(each)
            elif found[earlier].probe.figure == figure:
                found[earlier] = _extended(found[earlier], each)
    faults = [each for each in found if each.conclusion.cause in FAULTS]
    moves = [each for each in found if each.conclusion.cause not in FAULTS]
    return faults + sorted(moves, key=lambda each: -each.conclusion.strength)[:MOST_MOVES]


def _sweep(
    session: Session, figure: Figure, breakdowns: tuple[Field, ...], periods: list[Period], every: list[Period]
) -> Iterator[Found]:
    for period in periods:
        probe = _Sweep(session, Question(figure, period, breakdowns), every)
        conclusion = explain(probe)
        is_whole = 2 * probe.exposure(period) > len(period.days) or probe.loads is not None
        if conclusion.cause in FAULTS or (conclusion.cause != "noise" and conclusion.strength >= NOTABLE and is_whole):
            yield Found(probe, conclusion, period)


def _is_more_of(earlier: Found, later: Found) -> bool:
    one, other = earlier.conclusion, later.conclusion
    if (one.cause, one.table, one.column, one.segment) != (other.cause, other.table, other.column, other.segment):
        return False
    is_next = earlier.period.start <= later.period.start <= earlier.period.stop
    return is_next or one.cause in ("join_fanout", "renamed_category")


def _extended(earlier: Found, later: Found) -> Found:
    days, more = earlier.conclusion.days, later.conclusion.days
    conclusion = replace(
        earlier.conclusion,
        days=days and more and Period(days.start, more.stop),
        strength=max(earlier.conclusion.strength, later.conclusion.strength),
    )
    return Found(earlier.probe, conclusion, Period(earlier.period.start, later.period.stop))
