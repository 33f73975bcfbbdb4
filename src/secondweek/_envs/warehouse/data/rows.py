"""Turns events into rows of the user's own tables, with keys that are unique and references that resolve."""

import random
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..model import Model, Path, Table
from .cells import DAYS, Setting, amount, choices, moment, serial
from .story import Event, Plot, Story

Row = dict[str, Any]
Given = Mapping[tuple[Path, str], Any]  # values that a row, or a row that it refers to, must have
BACKGROUND_ROWS = 12
_SMALLEST_WHOLE_AMOUNT = 60  # so that two honest rows are seldom alike


@lru_cache(maxsize=8)
def _pools(model: Model, setting: Setting) -> dict[str, dict[str, list[Any]]]:
    """What each column draws from. A column that is referred to is numbered, and so has no pool."""
    targets = {target for table in model.tables.values() for target in table.references.values()}
    pools: dict[str, dict[str, list[Any]]] = {}
    for table in model.tables.values():
        rng, pools[table.name] = random.Random(f"{setting.name} {table.name}"), {}
        for name, column in table.columns.items():
            is_numbered = (table.name, name) in targets or (name in table.key and name not in table.dimensions)
            if name in table.references and not column.is_time:
                parent, key = table.references[name]
                pool = [_background_key(model, setting, parent, key, n) for n in range(BACKGROUND_ROWS)]
                pools[table.name][name] = pool
            elif not is_numbered or column.is_time:
                pools[table.name][name] = choices(table, column, setting, rng)
    return pools


def _background_key(model: Model, setting: Setting, table: str, name: str, number: int) -> Any:
    seen = set()
    while name in model.tables[table].references and (table, name) not in seen:
        seen.add((table, name))
        table, name = model.tables[table].references[name]
    column = model.tables[table].columns[name]
    return moment(column, setting.day(number), 0) if column.is_time else serial(column, number)


def background(model: Model, setting: Setting, table: Table) -> list[Row]:
    """A few rows, so that every table can be queried and referred to. A calendar has one for each day."""
    rng, pools = random.Random(f"{setting.name} rows {table.name}"), _pools(model, setting)[table.name]
    targets = {column for each in model.tables.values() for t, column in each.references.values() if t == table.name}
    is_daily = any(table.columns[name].is_time for name in (*targets, *table.key))
    rows = []
    for number in range(DAYS if is_daily else BACKGROUND_ROWS):
        row = {name: rng.choice(pool) for name, pool in pools.items()}
        for name, column in table.columns.items():
            if column.is_time and is_daily:
                row[name] = moment(column, setting.day(number), 0)
            elif name not in pools:
                row[name] = serial(column, number)
            elif name in table.key and name in table.references:
                row[name] = pools[name][number % BACKGROUND_ROWS]
            elif name in table.key:
                row[name] = serial(column, number)
        rows.append(row)
    return rows


class Telling:
    """The rows of a story's table of facts, and the new rows of the tables that those refer to."""

    def __init__(self, story: Story, plot: Plot) -> None:
        self._story, self._model, self._pools = story, story.model, _pools(story.model, story.setting)
        self.rows: dict[str, list[Row]] = {story.table.name: []}
        self._parents: dict[object, Row] = {}
        self._newcomers: list[Row] = []
        self._uses: Counter[object] = Counter()
        self._amounts: set[tuple[int, float]] = set()
        self._next_key = {story.table.name: 0}
        for event in sorted(plot.events, key=lambda event: (event.day, event.minute)):
            self._tell(event)
        if story.join:
            parent = self._model.table_at(story.table.name, story.join)
            unused = self._row(parent, {}, 0, None)  # a decoy: a key that is there twice, and that nothing refers to
            self.rows[parent.name] += [unused, *(self._newcomers if plot.repeats else ())]

    def _tell(self, event: Event) -> None:
        story, table, when = self._story, self._story.table, self._story.subject.when
        given: dict[tuple[Path, str], Any] = {}
        for name, column in self._model.tables[when.table].columns.items():
            if column.is_time:  # a row that others share has one time a day
                given[when.path, name] = moment(column, story.setting.day(event.day), 0 if when.path else event.minute)
        for field, values, segment in zip(story.dimensions, story.labels, event.segments, strict=True):
            given[field.path, field.column] = values[segment]
        if story.measure:
            given[(), story.measure] = self._amount(event, story.measure)
        row = self._row(table, given, int(event.size * 1e9) + event.minute, event)
        for _ in range(1, event.copies):
            is_own_key = len(table.key) == 1 and table.key[0] not in self._pools[table.name] and not story.keeps_keys
            new_key = {table.key[0]: serial(table.columns[table.key[0]], self._number(table))} if is_own_key else {}
            self.rows[table.name].append(row | new_key)

    def _amount(self, event: Event, measure: str) -> float:
        column = self._story.table.columns[measure]
        typical = column.typical or 50
        value = amount(column, event.size * max(typical, _SMALLEST_WHOLE_AMOUNT * (column.kind == "integer")))
        while (event.day, value) in self._amounts:
            value = value + 1 if column.kind == "integer" else round(value * 1.001 + 1e-6, 6)
        self._amounts.add((event.day, value))
        return value

    def _row(self, table: Table, given: Given, draw: int, event: Event | None) -> Row:
        """`draw` picks the other cells, so that an event's row is the same in both twins."""
        pools, number = self._pools[table.name], self._number(table)
        row = {
            name: pools[name][draw // (7 + 6 * n) % len(pools[name])] if name in pools else serial(column, number)
            for n, (name, column) in enumerate(table.columns.items())
        }
        beyond: dict[str, dict[tuple[Path, str], Any]] = {}
        for (path, name), value in given.items():
            if path:
                beyond.setdefault(path[0], {})[path[1:], name] = value
            else:
                row[name] = value
        # Where the key is made of references and dates, rows that would share one refer to different parents.
        spread = next(
            (name for name in table.key if name in table.references and not table.columns[name].is_time), None
        )
        spread = spread if event and all(name in pools for name in table.key) else None
        for name in (*(self._story.join or ()), *([spread] if spread else ())) if event else ():
            beyond.setdefault(name, {})
        for name, wanted in beyond.items():
            is_newcomer = bool(event and event.is_newcomer and (name,) == self._story.join)
            identity = (table.references[name], tuple(wanted.items()), is_newcomer)
            variant = 0 if name == (self._story.subject.when.path or ("",))[0] else draw % 3
            if name == spread:
                use = (identity, *(row[each] for each in table.key if each != name and each not in beyond))
                self._uses[use] += 1
                variant = self._uses[use]
            row[name] = self._parent(table.references[name], wanted, (identity, variant), is_newcomer, draw)
        self.rows.setdefault(table.name, []).append(row)
        return row

    def _parent(self, target: tuple[str, str], given: Given, identity: object, is_newcomer: bool, draw: int) -> Any:
        if identity not in self._parents:
            self._parents[identity] = self._row(self._model.tables[target[0]], given, draw, None)
            if is_newcomer:
                self._newcomers.append(self._parents[identity])
        return self._parents[identity][target[1]]

    def _number(self, table: Table) -> int:
        """The facts replace their table's background rows, and take over their keys. Other rows come after those."""
        number = self._next_key.get(table.name, DAYS)
        self._next_key[table.name] = number + 1
        return number
