"""What a conclusion is checked for: the cause, its place, and the figures that it cites."""

import json
from collections.abc import Callable, Iterable

from secondweek.authoring import Check, Row, World

from .causes import UNSETTLED
from .citing import places_of
from .data.extract import Extract
from .data.story import Story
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


def for_a_cause(story: Story, otherwise: Extract) -> list[Check]:
    """`otherwise` is the warehouse as it would be had something else happened."""
    return [
        _check("it names the cause that was there", lambda _, filed: filed["cause"] == story.cause),
        _check("it names the right place", lambda _, filed: _is_the_place(story, filed)),
        _check("its queries read that place", lambda _, filed: _has_read(story, filed, _to_read(story))),
        _FROM_QUERIES,
        _shows_what_happened(otherwise),
    ]


def for_leaving_open(story: Story, otherwise: Extract) -> list[Check]:
    fields = [story.subject.when, *story.dimensions]
    return [
        _LEFT_OPEN,
        _check("its queries read every breakdown", lambda _, filed: _has_read(story, filed, fields)),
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


def _names(filed: Row, field: Field, *tables: str) -> bool:
    """The table may be the dimension's own, or that of the facts."""
    return _is(filed["table"], field.table, *tables) and _is(filed["column"], field.column, str(field))


def _is_the_place(story: Story, filed: Row) -> bool:
    plot, facts = story.caused, story.table.name
    on_a_day = filed["day"] in [str(story.setting.day(day)) for day in plot.days]
    if story.cause == "join_fanout":
        return _is(filed["table"], story.model.table_at(facts, story.join or ()).name)
    if story.cause == "noise":
        return _is(filed["table"], facts)
    if story.cause == "duplicate_load":
        return _is(filed["table"], facts) and on_a_day
    if story.cause == "late_partition":
        return _is(filed["table"], facts, story.subject.when.table) and on_a_day
    measure = Field((), facts, story.measure or "")
    if plot.dimension is None:
        return _names(filed, measure) and on_a_day
    field = story.dimensions[plot.dimension]
    in_segment = _is(filed["segment"], *(story.label(plot.dimension, segment) for segment in plot.segments))
    if story.cause == "unit_change":
        return (_names(filed, measure) or _names(filed, field, facts)) and in_segment
    return _names(filed, field, facts) and (in_segment or (story.cause == "mix_shift" and not filed["segment"]))


def _to_read(story: Story) -> list[Field]:
    plot, facts = story.caused, story.table.name
    if story.cause == "join_fanout":
        return [Field((), *story.table.references[(story.join or ("",))[0]])]
    fields = [story.subject.when]
    if story.cause in ("unit_change", "mix_shift", "noise") and story.measure:
        fields.append(Field((), facts, story.measure))
    return fields + ([] if plot.dimension is None else [story.dimensions[plot.dimension]])


def _has_read(story: Story, filed: Row, fields: Iterable[Field]) -> bool:
    """A row's dates fall on one day here, so any of them will do. SQLite does not report a join made with USING."""
    reads = {tuple(read) for read in json.loads(filed["_reads"])}

    def has_read(field: Field) -> bool:
        table = story.model.tables[field.table]
        is_joined_on = (field.column,) == table.key or field.column not in (*table.dimensions, *table.measures)
        if table.columns[field.column].is_time:
            return any((table.name, c.name) in reads for c in table.columns.values() if c.is_time)
        return (table.name, field.column) in reads or (is_joined_on and any(read[0] == table.name for read in reads))

    return all(map(has_read, fields))
