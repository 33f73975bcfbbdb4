"""Points a finding that is an author's slip at the file and line, and gives the mend for that slip."""

from dataclasses import replace

from secondweek._audit.findings import Finding
from secondweek._environment import Environment
from secondweek._mistakes import defined_at, explained, mend_for, place
from secondweek._workplace.seat import Seat
from secondweek._workplace.task import Task

_SOLUTIONS = {"unsolvable": "reference", "one_path": "alternative"}


def located(env: Environment, found: Finding) -> Finding:
    if found.kind not in (*_SOLUTIONS, "tool_crash", "forced_void", "done_at_start") or "task" not in found.evidence:
        return found
    task = Task(**found.evidence["task"])
    family, tables = env._family(task), env._workplace.base(env._company).columns
    where, summary, mend = defined_at(family.build), found.summary, found.mend
    if found.kind == "tool_crash" and (tool := env._workplace.tools.get(found.id.rpartition("/")[2])):
        where, mend = defined_at(tool.function), mend_for(summary, tables) or mend
    elif which := _SOLUTIONS.get(found.kind):
        solution = getattr(family, which)
        where = defined_at(solution)
        with env.start(task) as episode:
            try:
                solution(Seat(episode))
            except Exception as crash:
                where, summary = place(crash, solution), f"The {which} solution stops. {explained(crash, tables)}"
                mend = "Mend the tool first: see tool_crash." if episode.record.flags else f"Mend the {which} solution."
            else:
                mend = mend if episode.done else "End the solution with its close-out: me.finish()."
    return replace(found, summary=f"{where}: family {family.name!r}: {summary}", mend=mend)
