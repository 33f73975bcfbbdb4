"""Investigations of figures that moved, on synthetic data in the shape of a user's own warehouse."""

from functools import partial

from secondweek.authoring import Environment, Family, Goal, Scene

from . import family, office, solutions
from .causes import Cause
from .data.subjects import possible_causes
from .invariant import invariant
from .model import Model
from .tools import make_tools

# The agent is shown the causes' names, and must not be shown the families'.
FAMILY_NAMES: dict[Cause, str] = {
    "duplicate_load": "duplicates",
    "late_partition": "late",
    "unit_change": "units",
    "join_fanout": "fanout",
    "renamed_category": "renamed",
    "mix_shift": "mix",
    "segment_change": "segment",
    "noise": "noise",
}


def build(model: Model) -> Environment:
    return Environment(
        model.name,
        description=f"Why did a figure move? Investigations on synthetic data in {len(model.tables)} tables.",
        schema=office.SCHEMA,
        company=office.home(),
        transfer_company=office.away(),
        role=office.ROLE,
        tools=make_tools(model, partial(family.warehouse_of, model)),
        families=[_family(model, cause) for cause in possible_causes(model)],
        invariant=invariant(model),
        belongs_to=office.BELONGS_TO,
        paperwork=office.PAPERWORK,
        budget=office.BUDGET,
    )


def _family(model: Model, cause: Cause) -> Family:
    def lay_out(scene: Scene) -> Goal:
        return family.build(model, cause, scene)

    reference, alternative = partial(solutions.reference, model), partial(solutions.alternative, model)
    return Family(FAMILY_NAMES[cause], lay_out, reference=reference, alternative=alternative)
