"""Which figures of a warehouse can be asked about, and which causes each of them could have."""

from dataclasses import dataclass

from ..causes import CAUSES, Cause
from ..model import Field, Model, Path, Table

NEEDS = {
    "duplicate_load": "a dated table with a key or a measure",
    "unit_change": "a dated table with a measure",
    "join_fanout": "a dated table that refers to another",
    "renamed_category": "a dated table with a dimension that holds text",
    "mix_shift": "a dated table with a measure and a dimension",
    "segment_change": "a dated table with a dimension",
}


@dataclass(frozen=True)
class Subject:
    table: Table
    when: Field
    dimensions: tuple[Field, ...]
    joins: tuple[Path, ...]
    names: tuple[Field, ...]  # the dimensions that could be renamed

    def could_have(self, cause: Cause) -> bool:
        measures = self.table.measures
        needs = {
            "duplicate_load": measures or self.table.key,
            "unit_change": measures,
            "join_fanout": self.joins,
            "renamed_category": self.names,
            "mix_shift": measures and self.dimensions,
            "segment_change": self.dimensions,
        }
        return bool(needs.get(cause, True))


def subjects(model: Model, cause: Cause) -> list[Subject]:
    """Where there is a choice, tables with measures, whose keys leave room for many rows a day."""
    found = [each for table in model.facts() if (each := _subject(model, table)).could_have(cause)]
    found = [each for each in found if _has_room(model, each.table)] or found
    return [each for each in found if each.table.measures] or found


def possible_causes(model: Model) -> list[Cause]:
    return [cause for cause in CAUSES if subjects(model, cause)]


def _subject(model: Model, table: Table) -> Subject:
    when = model.date_of(table.name)
    assert when is not None
    reached = [path for path in model.paths(table.name) if _is_plain(model, table, path)]
    dimensions = tuple(
        field
        for field in model.breakdowns(table.name)
        if field.path in ((), *reached) and not _is_joined_on(model, field)
    )
    names = tuple(field for field in dimensions if model.column(field).kind == "text")
    return Subject(table, when, dimensions, tuple(path for path in reached if len(path) == 1), names)


def _is_plain(model: Model, table: Table, path: Path) -> bool:
    """A table that shares its key with its parent cannot be given new rows by itself."""
    steps = [model.table_at(table.name, path[: n + 1]) for n in range(len(path))]
    return not any(set(step.key) & set(step.references) for step in steps)


def _is_joined_on(model: Model, field: Field) -> bool:
    table = model.tables[field.table]
    targets = {target for each in model.tables.values() for target in each.references.values()}
    return field.column in table.references or (field.table, field.column) in targets or (field.column,) == table.key


def _has_room(model: Model, table: Table) -> bool:
    free = [c for c in table.key if not table.columns[c].is_time and c not in table.dimensions]
    return not table.key or bool(free)
