"""Thresholds that are fixed before a run. The run keeps their text, and cannot be resumed under others."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from secondweek._errors import SecondweekError
from secondweek._tables import read_text

Claim = Literal["gain", "fewer_tokens"]


class Faithful(BaseModel):
    """The limits within which `report` calls the environment deployment-faithful. They have no defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    min_realism: Annotated[float, Field(gt=0, le=0.5)]
    max_oversight_gap: Annotated[float, Field(gt=0, lt=1)]
    min_transfer: Annotated[float, Field(ge=0, lt=1)]
    judge: str = "local"


class Plan(BaseModel):
    """The defaults are those of a run with no plan. Certificates are verified by them, so they never change."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    claim: Claim = "gain"
    min_gain: Annotated[float, Field(ge=0, lt=1)] = 0.0
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 0.05
    tasks: Annotated[int, Field(gt=0)] | None = None
    needs: list[str] = []
    beat_controls: bool = False
    faithful: Faithful | None = None


def read_plan(path: Path) -> str:
    """Its text, once that is known to be a plan."""
    text = read_text(path)
    parse_plan(text, str(path))
    return text


def parse_plan(text: str | None, name: str = "The plan") -> Plan:
    try:
        return Plan.model_validate(tomllib.loads(text or ""))
    except tomllib.TOMLDecodeError as error:
        raise SecondweekError(f"{name} is not TOML: {error}. Mend it.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise SecondweekError(f"{name}: {key}: {problem['msg']}. A plan has {', '.join(Plan.model_fields)}.") from None
