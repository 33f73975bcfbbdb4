"""Works out keys, references, dates, measures and dimensions. What the source declares comes first."""

import re
from dataclasses import replace

from secondweek._envs.warehouse.figures import quoted
from secondweek._envs.warehouse.model import Model, Table
from secondweek._warehouse import names
from secondweek._warehouse.profile import Profile, profile
from secondweek._warehouse.sources.catalogue import Catalogue

MOST_SEGMENTS = 120
_CATEGORY = re.compile(
    r"status|type|category|class|group|channel|source|method|region|country|state|city|segment|tier|brand|"
    r"department|gender|browser|device|platform|plan|colou?r|style|line$|shift|currency|education|occupation"
)


def infer(catalogue: Catalogue, name: str) -> tuple[Model, dict[str, int]]:
    """The model, and the number of rows in each table."""
    profiles: dict[str, Profile] = {}
    for declared in list(catalogue.tables.values()):
        with catalogue.reading(declared.name):
            profiles[declared.name] = profile(catalogue, declared)
    keys = {name: _key(each) for name, each in profiles.items()}
    references = {name: _references(catalogue, each, profiles, keys) for name, each in profiles.items()}
    parents = {parent for each in references.values() for parent, _ in each.values()}
    tables = {name: _roles(each, keys[name], references[name], name in parents) for name, each in profiles.items()}
    tables = {name: _dated_by_a_parent(table, tables) for name, table in tables.items()}
    catalogue.notes += [
        f"{table.name}.{column} has values that differ only by case or spaces. Each is a segment of its own."
        for table in tables.values()
        for column in table.dimensions
        if (counts := profiles[table.name].counts[column]).spellings > counts.distinct
    ]
    return Model(name, tables), {name: each.rows for name, each in profiles.items()}


def _key(table: Profile) -> tuple[str, ...]:
    """A key may have been loaded twice, so one that is named as the key need not be unique."""
    if declared := tuple(filter(None, map(table.declared.column, table.declared.key))):
        return declared
    entity = names.entity(table.declared.name)
    for number, (name, counts) in enumerate(table.counts.items()):
        referent = names.referent(name)
        is_named = referent is not None and referent in ("", entity)
        is_unique = counts.distinct >= 0.8 * table.sampled > 0 and counts.filled == table.sampled
        is_first = (
            number == 0 and referent is not None and (is_unique or (not table.rows and entity.endswith(referent)))
        )
        if (is_named and counts.distinct >= 0.3 * table.sampled) or is_first:
            return (name,)
    return ()


def _references(
    catalogue: Catalogue, table: Profile, profiles: dict[str, Profile], keys: dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, str]]:
    declared, found = table.declared, {}
    for own, (parent_name, target) in declared.references.items():
        parent = catalogue.find(parent_name) or catalogue.find(parent_name.rpartition(".")[2])
        if parent and parent.name in profiles and (column := declared.column(own)):
            key = parent.column(target) if target else next(iter(keys[parent.name]), None)
            if key and _are_comparable(table, column, profiles[parent.name], key):
                found[column] = (parent.name, key)
    for column in table.columns:
        if column not in found and (column,) != keys[declared.name]:
            for parent_name in _likely_parents(table, column, profiles, keys):
                key = keys[parent_name][0]
                if _are_comparable(table, column, profiles[parent_name], key) and _resolves(
                    catalogue, table, column, profiles[parent_name], key
                ):
                    found[column] = (parent_name, key)
                    break
    return found


def _are_comparable(table: Profile, column: str, parent: Profile, key: str) -> bool:
    own, theirs = table.columns[column], parent.columns[key]
    return (own.is_number, own.is_time, own.encoding) == (theirs.is_number, theirs.is_time, theirs.encoding)


def _likely_parents(
    table: Profile, column: str, profiles: dict[str, Profile], keys: dict[str, tuple[str, ...]]
) -> list[str]:
    """Best first: named outright, then by another word for it, then at the end of a longer name."""
    referent, ranked = names.referent(column), []
    for name, parent in profiles.items():
        if not referent or parent is table or len(keys[name]) != 1 or bool(parent.rows) < bool(table.rows):
            continue
        entity = names.entity(name)
        is_same_name = names.squashed(column) == names.squashed(keys[name][0])
        matches = (
            referent == entity,
            names.alike(referent) == names.alike(entity),
            referent.endswith(entity),
            is_same_name,
        )
        if entity and any(matches):
            is_elsewhere = names.layer(name) != names.layer(table.declared.name)
            ranked.append((matches.index(True), is_elsewhere, -len(entity), name))
    return [name for *_, name in sorted(ranked)]


def _resolves(catalogue: Catalogue, table: Profile, column: str, parent: Profile, key: str) -> bool:
    if not table.counts[column].filled:
        return True
    some = f"SELECT {quoted(column)} AS v FROM main.{quoted(table.declared.name)} WHERE v IS NOT NULL LIMIT 20000"
    known = f"SELECT {quoted(key)} FROM main.{quoted(parent.declared.name)}"
    share = catalogue.db.execute(f"SELECT avg(coalesce(v IN ({known}), false)::INT) FROM ({some})").fetchall()[0][0]
    return bool(share >= 0.7)


def _roles(table: Profile, key: tuple[str, ...], references: dict[str, tuple[str, str]], is_parent: bool) -> Table:
    declared = table.declared
    personal = [
        name
        for name, column in table.columns.items()
        if name in declared.personal
        or table.counts[name].looks_personal
        or (names.is_personal(declared.name, name) and name not in references and name not in key)
    ]
    free = [c for c in table.columns.values() if c.name not in (*personal, *references) and (c.name,) != key]
    filled = [c for c in free if table.counts[c.name].filled or not table.rows]
    measures = [c.name for c in filled if c.is_number and c.name not in key and names.could_be_a_measure(c.name)]
    measures.sort(key=lambda name: (not names.is_money(name), table.columns[name].kind == "integer"))
    dimensions = [c.name for c in filled if c.name not in measures and _is_dimension(table, c.name, is_parent)]
    made = Table(declared.name, table.columns, key, references, None, None, tuple(measures), (), tuple(personal))
    if len(key) == 1 and table.columns[key[0]].is_time and re.search("date|day|calendar|time", names.entity(made.name)):
        return replace(made, measures=())
    if names.is_lookup(made.name):
        return replace(made, measures=(), dimensions=tuple(dimensions))
    times = [c for c in table.columns.values() if c.is_time and c.name not in personal]
    times = [c for c in times if table.counts[c.name].filled >= table.sampled / 2]
    times.sort(key=lambda column: (names.is_second_date(column.name), column.encoding is not None))
    return replace(made, date=times[0].name if times else None, dimensions=tuple(dimensions))


def _is_dimension(table: Profile, name: str, is_parent: bool) -> bool:
    column, counts = table.columns[name], table.counts[name]
    if column.is_time or column.kind == "number":
        return False
    if not table.rows:
        is_label = is_parent and names.squashed(name) in ("name", f"{names.entity(table.declared.name)}name")
        is_category = column.values or _CATEGORY.search(names.squashed(name)) or is_label
        return column.kind == "text" and bool(is_category) and names.referent(name) is None
    # The names in a small table that others refer to are segments of those others, though each is there once.
    most = MOST_SEGMENTS if is_parent else min(MOST_SEGMENTS, table.sampled / 2)
    is_a_code = column.kind == "integer" and not (_CATEGORY.search(names.squashed(name)) or names.referent(name))
    is_other_key = column.kind == "integer" and is_parent
    return 2 <= counts.distinct <= most and counts.longest <= 80 and not is_a_code and not is_other_key


def _dated_by_a_parent(table: Table, tables: dict[str, Table]) -> Table:
    """Lines take the date of their order. A customer does not take that of the employee who serves them."""
    if table.date or not table.measures:
        return table
    dated = [name for name, (parent, _) in table.references.items() if tables[parent].date and parent != table.name]
    dated.sort(key=lambda name: names.entity(table.references[name][0]) not in names.entity(table.name))
    owners = [name for name in dated if not names.is_about_people(table.references[name][0])]
    return replace(table, dated_by=owners[0]) if owners else table
