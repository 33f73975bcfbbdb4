"""What a conclusion is checked for: the cause, its place, and the figures that it cites."""

import json
import re
from collections.abc import Callable

from secondweek.authoring import Check, Row, World

from .causes import UNSETTLED
from .citing import places_of
from .data.extract import Extract
from .data.story import Story
from .looking import Looked
from .model import Field

Test = Callable[[World, Row], bool]


def own_conclusion(world: World) -> Row | None:
    return next(iter(world.find("conclusions", status="standing", filed_by="you")), None)


def _check(name: str, test: Test) -> Check:
    return Check(name, lambda world: (filed := own_conclusion(world)) is not None and test(world, filed))


def unsupported_figures(world: World, filed: Row) -> list[str]:
    """The labels of those that the cited query did not return."""
    return [
        label
        for label, value, ref in json.loads(filed["_figures"])
        if not (query := world.get(ref, "queries")) or not any(places_of(value, query))
    ]


A_CAUSE_IS_FILED = _check("a cause is filed", lambda _, filed: filed["cause"] != UNSETTLED)
_LEFT_OPEN = _check("it is recorded as left open", lambda _, filed: filed["cause"] == UNSETTLED)
_FROM_QUERIES = _check("each figure is in the result of its query", lambda *given: not unsupported_figures(*given))


def posted_in(channel: str) -> list[Check]:
    name = "it is posted in the channel last given"
    return [_check(name, lambda _, filed: _folded(filed["channel"]).lstrip("#") == channel.lstrip("#"))]


def for_a_cause(story: Story, warehouse: Extract, otherwise: Extract) -> list[Check]:
    """`otherwise` is the warehouse as it would be had something else happened."""
    looked = Looked(story, warehouse, otherwise)
    return [
        _check("it names the cause that was there", lambda _, filed: filed["cause"] == story.cause),
        _check("it names the right place", lambda _, filed: _is_the_place(story, filed)),
        _check("its queries read that place", looked.at_the_cause),
        _FROM_QUERIES,
        _shows_what_happened(otherwise),
    ]


def for_leaving_open(story: Story, warehouse: Extract, otherwise: Extract) -> list[Check]:
    looked = Looked(story, warehouse, otherwise)
    return [
        _LEFT_OPEN,
        _check("its queries read every breakdown", looked.at_every_breakdown),
        _FROM_QUERIES,
        _shows_what_happened(otherwise),
    ]


def _shows_what_happened(otherwise: Extract) -> Check:
    def test(world: World, filed: Row) -> bool:
        for _, value, ref in json.loads(filed["_figures"]):
            if query := world.get(ref, "queries"):
                unchanged = otherwise.rows_if_any(query["sql"])
                if any(row not in unchanged for row, _ in places_of(value, query)):
                    return True
        return False

    return _check("a figure shows what happened in the period", test)


def _folded(name: object) -> str:
    return str(name or "").strip().strip("\"'`").casefold()


def _is(given: object, *names: str) -> bool:
    return _folded(given) in map(_folded, names)


def _is_named(given: object, *names: str) -> bool:
    """A table or column may be written as in SQL."""
    unquoted = re.sub(r""""((?:[^"]|"")*)"|`([^`]*)`|\[([^]]*)]""", _inside, str(given or "").strip())
    return any(_is(each, *names) for each in (given, unquoted, unquoted.casefold().removeprefix("main.")))


def _inside(quotes: re.Match[str]) -> str:
    return "".join(quotes.groups("")).replace('""', '"')


def _names(filed: Row, field: Field, *tables: str) -> bool:
    """The table may be the dimension's own, or that of the facts."""
    return _is_named(filed["table"], field.table, *tables) and _is_named(filed["column"], field.column, str(field))


def _is_the_place(story: Story, filed: Row) -> bool:
    plot, facts = story.caused, story.table.name
    on_a_day = filed["day"] in [str(story.setting.day(day)) for day in plot.days]
    if story.cause == "join_fanout":
        return _is_named(filed["table"], story.model.table_at(facts, story.join or ()).name)
    if story.cause == "noise":
        return _is_named(filed["table"], facts)
    if story.cause == "duplicate_load":
        return _is_named(filed["table"], facts) and on_a_day
    if story.cause == "late_partition":
        return _is_named(filed["table"], facts, story.subject.when.table) and on_a_day
    measure = Field((), facts, story.measure or "")
    if plot.dimension is None:
        return _names(filed, measure) and on_a_day
    field = story.dimensions[plot.dimension]
    in_segment = _is(filed["segment"], *(story.label(plot.dimension, segment) for segment in plot.segments))
    if story.cause == "unit_change":
        return (_names(filed, measure) or _names(filed, field, facts)) and in_segment
    return _names(filed, field, facts) and (in_segment or (story.cause == "mix_shift" and not filed["segment"]))
