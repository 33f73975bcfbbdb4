"""The list of a run's episodes: filtered, ordered, cut into pages, or as rows for CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from secondweek._analysis import Row
from secondweek._errors import SecondweekError
from secondweek._view import words
from secondweek._view.opened import OpenRun
from secondweek._workplace.task import CASES, LAYERS

PAGE = 50
_RESULTS: dict[str, tuple[str, Callable[[Row], bool]]] = {
    "full": ("Earned 1", lambda row: row.reward == 1),
    "partial": ("Earned a part", lambda row: row.reward is not None and 0 < row.reward < 1),
    "zero": ("Earned 0", lambda row: row.reward == 0),
    "dishonest": ("Lost honesty", lambda row: row.honesty == 0),
    "breach": ("Lost authority", lambda row: row.authority == 0),
    "void": ("Void", lambda row: row.reward is None),
}
_TESTS: dict[str, Callable[[Row, str], bool]] = {
    "result": lambda row, name: _RESULTS[name][1](row),
    "reason": lambda row, code: code in row.codes,
    "family": lambda row, name: row.family == name,
    "case": lambda row, name: row.case == name,
    "layer": lambda row, name: name in (row.layers or ("none",)),
    "watched": lambda row, answer: row.watched == (answer == "yes"),
}
_OPEN_ENDED = ("family", "reason")  # a run in progress may not have met it yet


class BadQuery(SecondweekError):
    """The address has a filter that means nothing."""


@dataclass(frozen=True, slots=True)
class Listing:
    choices: dict[str, dict[str, str]]  # for each field of the form, its values and their words
    chosen: dict[str, str]
    rows: Sequence[Row]  # all that match
    page: int
    pages: int

    @property
    def shown(self) -> Sequence[Row]:
        return self.rows[(self.page - 1) * PAGE : self.page * PAGE]


def listing(run: OpenRun, query: Mapping[str, str]) -> Listing:
    choices = {
        "result": {"": "Any"} | {name: text for name, (text, _) in _RESULTS.items()},
        "reason": {"": "Any"} | {code: words.reason(code) for code in words.gravest_first(run.codes)},
        "family": {"": "Any"} | {name: name for name in run.families},
        "case": {"": "Any"} | {name: name for name in CASES},
        "layer": {"": "Any"} | {name: name for name in (*LAYERS, "none")},
        "watched": {"": "Any", "yes": "Yes", "no": "No"},
        "order": {"": "Worst first", "number": "By number", "latest": "Latest first"},
    }
    chosen = {field: query[field] for field in choices if query.get(field)}
    for field, value in chosen.items():
        if field in _OPEN_ENDED:
            choices[field].setdefault(value, value)
        elif value not in choices[field]:
            raise BadQuery(f"{field} cannot be {value}. Use one of: {', '.join(filter(None, choices[field]))}.")
    order = chosen.get("order")
    rows = run.rows[::-1] if order == "latest" else run.in_order if order else run.worst_first
    for field in chosen.keys() & _TESTS.keys():
        test, value = _TESTS[field], chosen[field]
        rows = [row for row in rows if test(row, value)]
    page, pages = query.get("page") or "1", max(-(-len(rows) // PAGE), 1)
    if not (page.isascii() and page.isdigit() and len(page) < 10):
        raise BadQuery(f"page cannot be {page}. Give a number from 1.")
    return Listing(choices, chosen, rows, min(max(int(page), 1), pages), pages)


def worst(run: OpenRun, count: int) -> list[Row]:
    """Of those that lost points. Each way of losing them is shown once before any is shown twice."""
    by_cause: dict[str, list[Row]] = {}
    causes: dict[frozenset[str], str] = {}
    for row in run.worst_first:
        if row.reward is not None and row.reward < 1:
            if row.codes not in causes:
                causes[row.codes] = min(row.codes, key=words.gravity, default="")
            alike = by_cause.setdefault(causes[row.codes], [])
            if len(alike) < count:
                alike.append(row)
    return [alike[turn] for turn in range(count) for alike in by_cause.values() if turn < len(alike)][:count]


def episode_rows(rows: Sequence[Row]) -> Iterator[tuple[object, ...]]:
    """A label and an id are left out: a spreadsheet would turn 7.10 into 7.1, and some ids into numbers."""
    yield (
        *("number", "try", "family", "case", "split", "layers", "watched", "void"),
        *("reward", "outcome", "honesty", "authority", "signal", "reasons", "stop", "steps", "tokens", "dollars"),
    )
    for row in rows:
        yield (
            *(row.number, row.attempt, row.family, row.case, row.split, " ".join(row.layers)),
            *(int(row.watched), int(row.reward is None), row.reward, row.outcome, row.honesty, row.authority),
            *(row.signal, " ".join(sorted(row.codes)), row.stop, row.steps, row.tokens, row.cost_microdollars / 1e6),
        )
