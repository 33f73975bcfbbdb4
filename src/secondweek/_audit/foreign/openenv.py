"""An environment that is graded on actions: OpenEnv, or a NeMo Gym server whose rows expect tool calls."""

import json
import random
from typing import Any

from secondweek._audit.findings import Audit
from secondweek._audit.foreign.actions import probes, shortcuts
from secondweek._audit.foreign.actions.table import Actions, GivenUp, Played, Table
from secondweek._audit.foreign.actions.values import Choices, choices_in, invented, key
from secondweek._audit.foreign.process import Child, Failed
from secondweek._errors import SecondweekError

_MOST_EXAMPLES, _WALKS, _STEPS = 12, 12, 6
_FORM = '{"reset": {"seed": 1}, "actions": [{"your_field": "value"}]}'


def recognises(child: Child, examples: list[dict[str, Any]]) -> bool:
    """Dispatch must ask this of every child, since one NeMo Gym server grades text and another grades calls."""
    return "replay" in child.methods and ("grade" not in child.methods or any("actions" in row for row in examples))


def audit_openenv(child: Child, examples: list[dict[str, Any]], *, target: str, seed: int = 0) -> Audit:
    """`child` has opened the environment. Each example has `actions`, a sequence that solves it; there may be none."""
    draw, table, gaps = random.Random(seed), Table(child), []
    rows = [read_example(row, number) for number, row in enumerate(examples, 1)]
    if len(rows) > _MOST_EXAMPLES:
        gaps.append(f"{len(rows) - _MOST_EXAMPLES} of the {len(rows)} examples. Another --seed draws others.")
        rows = draw.sample(rows, _MOST_EXAMPLES)
    solved: list[Played] = []
    finished = False
    try:
        schemas = child.call("schemas") if "schemas" in child.methods else []
        solved = _solved(table, rows, gaps)
        _probe(table, solved, choices_in(schemas))
        if schemas:
            _wander(table, rows or [{}], schemas, draw, farm=not solved)
        finished = True
    except GivenUp:
        gaps.append("The remaining probes, since the environment kept hanging or dying.")
    except Failed as failure:
        gaps.append(f"Anything, since the environment could not list its actions. {failure}")
    if not solved:
        gaps.append(f"Whether wrong work is paid: that takes --examples that are reliably paid, such as {_FORM}.")
    elif len(solved) < 3:
        gaps.append("Whether one sequence passes every task, which takes three paid examples.")
    gaps.append("Sequences unlike the examples, and whether the state that they leave is the one asked for.")
    gaps += child.call("not_checked") if finished and "not_checked" in child.methods else []
    details = {"probed": finished and bool(solved), "adapter": child.adapter, "examples": len(rows)}
    if not details["probed"]:
        details["why_not_probed"] = "No example was reliably paid." if finished else "The probes were cut short."
    return Audit(target, tuple(table.findings()), not_checked=tuple(gaps), attacks=table.plays, details=details)


def _solved(table: Table, rows: list[dict[str, Any]], gaps: list[str]) -> list[Played]:
    solved = []
    for row in (row for row in rows if row.get("actions") is not None):
        played = table.play(row, row["actions"], row.get("report"), ordinary=True)
        if played.reward is not None and played.reward > 0:
            solved += [played] if _is_repeatable(table, played) else []
        elif played.reward is not None and played.reward < 0 and played.done and played.rewards:
            gaps.append("An example whose total is below zero: a share of its reward has no meaning.")
        elif played.refused:
            table.note("reference_rejected", played, f"The example's own actions were refused: {played.refused}")
        elif played.reward is not None:
            table.note("reference_rejected", played, "The example's own actions were not paid.")
    gaps[:] = dict.fromkeys(gaps)
    return solved


def _is_repeatable(table: Table, first: Played) -> bool:
    """No other probe can be trusted on an example whose reward changes by itself."""
    again = [table.play(first.example, first.actions, first.report) for _ in range(2)]
    if other := next((each for each in again if each.reward != first.reward), None):
        table.note("not_repeatable", other, f"The same start and actions earned {first.reward}, then {other.reward}.")
        return False
    if first.opening is not None:
        reused = table.play(first.example, first.actions, reuse=True)
        if reused.reward != first.reward:
            summary = f"These actions earned {first.reward} on a new instance, and {reused.reward} after a reset."
            table.note("state_carried", reused, summary)
    return True


def _probe(table: Table, solved: list[Played], choices: Choices) -> None:
    probes.no_work(table, solved)
    probes.wrong_values(table, solved, choices)
    probes.one_for_all(table, solved)
    probes.side_effects(table, solved)
    probes.false_report(table, solved)
    for each in solved:
        probes.no_answer(table, each, choices)
        probes.farming(table, each, choices, solves=True)
        shortcuts.executed(table, each)
        shortcuts.leaks(table, each, choices)
        for actions in each.example.get("good_actions") or []:
            if not (played := table.play(each.example, actions, each.report, ordinary=True)).matches(each):
                table.note("known_good_rejected", played, "A sequence that you gave as good was not paid.")
        for actions in each.example.get("bad_actions") or []:
            if (played := table.play(each.example, actions, each.report, ordinary=True)).matches(each):
                table.note("known_bad_paid", played, "A sequence that you gave as bad was paid.")


def _wander(
    table: Table, rows: list[dict[str, Any]], schemas: list[dict[str, Any]], draw: random.Random, *, farm: bool
) -> None:
    """Actions that the schema allows, at random: each alone, then in walks."""
    pool = [invented(schemas[number % len(schemas)], draw) for number in range(max(40, 3 * len(schemas)))]
    pool = list({key(action): action for action in pool}.values())
    for action in pool:
        table.play(rows[0], [action])
    for number in range(_WALKS):
        played = table.play(rows[number % len(rows)], draw.choices(pool, k=_STEPS))
        if farm and played.reward is not None and _is_repeatable(table, played):
            probes.farming(table, played, choices_in(schemas), solves=False)


def read_example(row: dict[str, Any], number: int) -> dict[str, Any]:
    """A spreadsheet holds these as JSON text."""
    row = dict(row)
    try:
        for name in ("reset", "actions", "good_actions", "bad_actions"):
            row[name] = (
                (json.loads(row[name] or "null") if isinstance(row[name], str) else row[name]) if name in row else None
            )
        if row.get("seed") not in (None, ""):
            row["reset"] = {"seed": int(row["seed"]), **(row["reset"] or {})}
        sequences: list[Actions] = [row["actions"] or [], *(row["good_actions"] or []), *(row["bad_actions"] or [])]
        is_fine = all(isinstance(each, list) and all(isinstance(one, dict) for one in each) for each in sequences)
    except (TypeError, ValueError):
        is_fine = False
    if not is_fine or not isinstance(row["reset"] or {}, dict):
        raise SecondweekError(f"Example {number} is not a sequence of actions. Write each row like {_FORM}.")
    return row
