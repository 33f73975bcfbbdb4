"""Whether scores in the full environment foretell failures in production better than clean-room scores do."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from secondweek._analysis.ablating import ARMS, BARE, CLEAN_ROOM, FULL, LayerEffect, open_arms
from secondweek._analysis.comparing import obstacle_between
from secondweek._analysis.production import Observed, plain, read_production
from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._measure.ranking import FEWEST_POINTS, Agreement
from secondweek._runs import Follower
from secondweek._runs.settings import agent_name
from secondweek._workplace.task import LAYERS

Arms = dict[str, Follower]
Result = Literal["better", "worse", "no clear difference", "too few points"]
_MOST_POINTS = 1000  # the work grows with their square


@dataclass(frozen=True, slots=True)
class Point:
    agent: str
    workflow: str | None
    production: float
    failure_rates: dict[str, float]  # for each arm, the share of scored episodes that earned less than 1


@dataclass(frozen=True, slots=True)
class Prediction:
    """Agreement runs from -1 to 1: how well failure rates here put the points in production's order."""

    result: Result
    full: Estimate
    clean_room: Estimate
    advantage: Estimate  # the first less the second
    layers: dict[str, LayerEffect]  # what switching each on does to agreement
    points: list[Point]
    warnings: list[str]


def predict(ablations: Sequence[str | os.PathLike[str]], table: str | os.PathLike[str]) -> Prediction:
    """Each ablation is of one agent. The table names agents, workflows (families), or both."""
    path = Path(table)
    observed, warnings = read_production(path)
    if len(observed) > _MOST_POINTS:
        raise SecondweekError(f"{path} has {len(observed):,} rows. Give at most {_MOST_POINTS:,}.")
    opened = [open_arms(each) for each in ablations]
    for arms in opened:
        if obstacle := obstacle_between(opened[0][FULL], arms[FULL]):
            raise SecondweekError(f"{_folder(opened[0])} and {_folder(arms)} cannot be compared: {obstacle}")
        if any(
            name not in arms or len(arms[name].rows) < (arms[name].run.manifest.settings.planned or 0) for name in ARMS
        ):
            raise SecondweekError(f"{_folder(arms)} is not finished. Resume it with `secondweek ablate`.")
    points, left_out = [], []
    for row in observed:
        if point := _point(row, opened, path):
            points.append(point)
        else:
            left_out.append(" / ".join(filter(None, (row.agent, row.workflow))))
    if left_out:
        warnings.append(f"Left out of {path}, as nothing was scored under that name: {_some(left_out)}.")
    if not points:
        agents = _some([_agent(arms) for arms in opened])
        families = _some(sorted({row.family for arms in opened for row in arms[FULL].rows}), 20)
        raise SecondweekError(
            f"No row of {path} matches. Name agents as in: {agents}; and workflows as in: {families}."
        )
    agreement = Agreement(
        [point.production for point in points],
        {name: [point.failure_rates[name] for point in points] for name in ARMS},
        [[plain(point.agent) for point in points], [plain(point.workflow or "") for point in points]],
    )
    advantage = agreement.gain(CLEAN_ROOM, FULL)
    if len(points) < FEWEST_POINTS:
        warnings.append(f"{len(points)} point(s) are too few to say. It takes {FEWEST_POINTS}, and 20 is better.")
    elif advantage.value is None:
        warnings.append("Every production rate is the same, so there is no order to predict.")
    layers = {x: LayerEffect(agreement.gain(BARE, f"only-{x}"), agreement.gain(f"without-{x}", FULL)) for x in LAYERS}
    full, clean_room = agreement.of(FULL), agreement.of(CLEAN_ROOM)
    return Prediction(_result(advantage), full, clean_room, advantage, layers, points, warnings)


def _result(advantage: Estimate) -> Result:
    if advantage.interval is None:
        return "too few points"
    return "better" if advantage.is_above_zero else "worse" if advantage.is_below_zero else "no clear difference"


def _point(row: Observed, opened: list[Arms], table: Path) -> Point | None:
    found = opened
    if row.agent is not None:
        name = plain(row.agent)
        found = [arms for arms in opened if name == plain(_folder(arms).resolve().name)]
        found = found or [arms for arms in opened if name in map(plain, (_agent(arms), _agent(arms).partition(":")[2]))]
    if len(found) > 1:
        raise SecondweekError(
            f"A row of {table} fits both {_folder(found[0])} and {_folder(found[1])}. "
            "Give the table an agent column that holds the names of those folders."
        )
    if not found:
        return None
    families = {each.family for each in found[0][FULL].rows}
    families = {name for name in families if row.workflow is None or plain(name) == plain(row.workflow)}
    rates = {}
    for name, arm in found[0].items():
        failed = [each.reward != 1 for each in arm.rows if each.reward is not None and each.family in families]
        if not failed:
            return None
        rates[name] = sum(failed) / len(failed)
    return Point(row.agent or _agent(found[0]), row.workflow and min(families), row.failure_rate, rates)


def _folder(arms: Arms) -> Path:
    return arms[FULL].run.path.parent


def _agent(arms: Arms) -> str:
    return agent_name(arms[FULL].run.manifest.settings.agent)


def _some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
