"""What to draw for a finding. Each bar is a number in the result of a query."""

from dataclasses import dataclass
from datetime import timedelta

from secondweek._envs.warehouse.causes import Conclusion
from secondweek._envs.warehouse.figures import Period
from secondweek._envs.warehouse.investigator import Probe
from secondweek._envs.warehouse.investigator.probe import Series


@dataclass(frozen=True)
class Bar:
    """With no rows there is no value."""

    period: Period
    value: float | None
    is_marked: bool


@dataclass(frozen=True)
class Chart:
    title: str
    query: str
    bars: list[Bar]


def _chart(probe: Probe, title: str, series: Series, what: str, periods: list[Period], marked: Period | None) -> Chart:
    what = "average" if what == "total" and probe.figure.aggregate == "avg" else what
    bars = [
        Bar(p, getattr(series[p], what) if series[p].rows else None, bool(marked and p.start in marked))
        for p in periods
    ]
    return Chart(title, series.ref, bars)


def overview(probe: Probe, periods: list[Period] | None = None) -> Chart:
    """The figure, in the probe's periods or in these."""
    marked = None if periods else probe.period
    return _chart(probe, str(probe.figure), probe.totals(), "total", periods or probe.periods, marked)


def charts_for(probe: Probe, conclusion: Conclusion) -> list[Chart]:
    charts = [overview(probe)]
    named = (conclusion.table, conclusion.column)
    field = conclusion.by or next((f for f in probe.question.breakdowns if (f.table, f.column) == named), None)
    what = "total" if conclusion.cause in ("unit_change", "segment_change") and probe.figure.measure else "rows"
    name = (
        f"{'average' if probe.figure.aggregate == 'avg' else 'total'} {probe.figure.measure}"
        if what == "total"
        else "rows"
    )
    if field and (series := probe.segments(field, narrowed=False).get(conclusion.segment)):
        title = f"{name} where {field} is {conclusion.segment}"
        charts.append(_chart(probe, title, series, what, probe.periods, probe.period))
    elif conclusion.days and probe.loads is None:
        around = Period(
            probe.period.start - timedelta(21), min(probe.period.stop, conclusion.days.stop) + timedelta(14)
        )
        days = [Period.covering([day]) for day in around.days[-120:] if day in probe.span or day in probe.period]
        charts.append(_chart(probe, f"{name} by day", probe.days, what, days, conclusion.days))
    return [chart for chart in charts if any(bar.value is not None for bar in chart.bars)]
