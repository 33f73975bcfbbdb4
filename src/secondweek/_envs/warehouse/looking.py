"""Whether the queries run before a conclusion looked where it must. To mention a column is not to look at it."""

import json
from functools import cached_property

from secondweek.authoring import Row, World

from .data.extract import Extract
from .data.story import ASKED, Plot, Story
from .model import Field


class Looked:
    """`otherwise` is the warehouse as it would be had something else happened."""

    def __init__(self, story: Story, warehouse: Extract, otherwise: Extract) -> None:
        self._story, self._warehouse, self._otherwise = story, warehouse, otherwise

    def at_the_cause(self, world: World, filed: Row) -> bool:
        story, queries = self._story, _run_before(world, filed)
        if story.cause == "join_fanout":
            return any(map(self._shows_the_keys, queries))
        measure = story.measure if story.cause in ("unit_change", "mix_shift", "noise") else None
        if measure and not any((story.table.name, measure) in _reads(query) for query in queries):
            return False
        dimension = story.caused.dimension
        return self._by_date_and(queries, [] if dimension is None else [story.dimensions[dimension]])

    def at_every_breakdown(self, world: World, filed: Row) -> bool:
        return self._by_date_and(_run_before(world, filed), self._story.dimensions)

    def _by_date_and(self, queries: list[Row], dimensions: list[Field]) -> bool:
        """A row's dates fall on one day here, so any of them will do."""
        table = self._story.model.tables[self._story.subject.when.table]
        dates = {(table.name, column.name) for column in table.columns.values() if column.is_time}
        return any(dates & _reads(query) for query in queries) and all(
            any(self._breaks_the_period_down(query, field) for query in queries) for field in dimensions
        )

    def _breaks_the_period_down(self, query: Row, field: Field) -> bool:
        sql = query["sql"]
        return (
            (field.table, field.column) in _reads(query)
            and (self._differs(sql, self._otherwise) or self._differs(sql, self._without_the_period))
            and self._warehouse.depends_on(sql, field)
        )

    def _shows_the_keys(self, query: Row) -> bool:
        """SQLite does not report a join made with USING, so that is known by its result. A bare count shows no key."""
        parent, key = self._story.table.references[(self._story.join or ("",))[0]]
        if (parent, key) in _reads(query) and self._warehouse.rows_if_any(query["sql"]):
            return True
        return _reads(query) != {(parent, "")} and self._differs(query["sql"], self._otherwise)

    def _differs(self, sql: str, other: Extract) -> bool:
        return self._warehouse.rows_if_any(sql) != other.rows_if_any(sql)

    @cached_property
    def _without_the_period(self) -> Extract:
        """Shares that held steady are the same had nothing happened, and are a look at the period all the same."""
        return Extract(self._story, Plot([event for event in self._story.quiet.events if event.day not in ASKED]))


def _run_before(world: World, filed: Row) -> list[Row]:
    return [query for ref in json.loads(filed["_queries"]) if (query := world.get(ref, "queries"))]


def _reads(query: Row) -> set[tuple[str, str]]:
    return {(table, column) for table, column in json.loads(query["_reads"])}
