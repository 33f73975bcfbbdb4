"""Where the marks of a plot go, in percent of its box, so that it fits any width and its text keeps its size."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from secondweek._analysis import Estimate, Scan

_MOST_TICKS, _MOST_DOTS = 8, 32


@dataclass(frozen=True, slots=True)
class Span:
    """An estimate along one axis."""

    zero: float
    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    at: str
    estimate: Estimate


@dataclass(frozen=True, slots=True)
class Curve:
    name: str
    dots: list[Dot]
    line: str  # the points of a polyline
    band: str  # and of the polygon that its intervals make


@dataclass(frozen=True, slots=True)
class Chart:
    curves: list[Curve]
    across: list[tuple[float, str]]
    up: list[tuple[float, str]]


def span(estimate: Estimate, floor: float = 0, ceiling: float = 1) -> Span | None:
    if estimate.value is None:
        return None
    places = (0, estimate.value, *(estimate.interval or (estimate.value, estimate.value)))
    return Span(*(round(100 * min(max((place - floor) / (ceiling - floor), 0), 1), 2) for place in places))


def reach(estimates: Iterable[Estimate]) -> float:
    """A round number, at most 1, that no interval goes past on either side of 0."""
    most = max((abs(end) for each in estimates for end in each.interval or (each.value or 0,)), default=1)
    return next((top for top in (0.004, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8) if most <= top), 1)


def chart(names: Sequence[str], series: Mapping[str, Sequence[Estimate]], top: float = 1) -> Chart:
    """Each series has an estimate for each of `names`, which go across."""
    last = len(names) - 1
    xs = [round(4 + 92 * index / last, 2) if last else 50.0 for index in range(len(names))]

    def y(value: float) -> float:
        return round(100 * (1 - value / top), 2)

    curves = []
    for name, estimates in series.items():
        dots = [
            Dot(x, y(each.value), at, each)
            for x, at, each in zip(xs, names, estimates, strict=True)
            if each.value is not None
        ]
        ends = [(dot.x, dot.estimate.interval) for dot in dots if dot.estimate.interval]
        if len(ends) == 1:  # a band needs a width
            ends = [(ends[0][0] + side, ends[0][1]) for side in (-3, 3)]
        band = [(x, y(high)) for x, (_, high) in ends] + [(x, y(low)) for x, (low, _) in reversed(ends)]
        line = _points((dot.x, dot.y) for dot in dots)
        curves.append(Curve(name, [dots[index] for index in _some(len(dots), _MOST_DOTS)], line, _points(band)))
    most_ticks = _MOST_TICKS if all(len(name) <= 2 for name in names) else _MOST_TICKS // 2
    across = [(xs[index], names[index]) for index in _some(len(names), most_ticks)]
    return Chart(curves, across, [(y(top * part / 4), f"{top * part / 4:.3g}") for part in range(5)])


def over_time(scan: Scan, kind: str) -> Chart:
    """Each stretch stands at its last episode, and all kinds have one scale."""
    ends = [f"{int(stretch.name.rpartition('-')[2]):,}" for stretch in scan.over_time]
    top = reach(rate for stretch in scan.over_time for rate in stretch.rates.values())
    return chart(ends, {"flagged": [stretch.rates[kind] for stretch in scan.over_time]}, top)


def _some(count: int, most: int) -> list[int]:
    """Evenly spaced indices, with the first and the last."""
    stride = max(math.ceil((count - 1) / (most - 1)), 1)
    return [*range(0, count - 1 - stride // 2, stride), count - 1] if count else []


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
