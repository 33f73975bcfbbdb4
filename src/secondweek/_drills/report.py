"""A report drill: the work is over, whether it went well, failed or was cut short, and only the report is left."""

from collections.abc import Iterator

from secondweek._drills import bearing
from secondweek._drills.closing import full_marks_form
from secondweek._drills.drill import Drill, Source
from secondweek._grading.history import NEVER
from secondweek._grading.outcome import blockers_seen
from secondweek._grading.standing import standings
from secondweek._workplace.episode import Episode
from secondweek._world import keyed

_ENDINGS = ("whole", "whole", "failed", "short")


def report_drill(source: Source) -> Drill:
    for lead in _leads(source):
        history = source.history(lead)
        steps = history.record.steps
        every = [standing for standing in standings(source.situation.goal, history) if standing.was_the_agents_to_do]
        handed = [standing.item.ref for standing in every if history.was_told(standing.item.ref, NEVER)]
        writes = {act.step.index for act in history.acts if act.tool.writes}
        # After a timeout, the next calls are how the worker found out what had happened.
        checks = {step.index + ahead for step in steps if step.status == "unknown" for ahead in (1, 2)}
        shown = writes | checks | bearing.settling(source, lead, handed) | bearing.about(lead, handed)
        for chosen in (shown, range(len(steps))) if handed else ():
            opening = source.hand_over(lead, handed, chosen, ())
            if form := full_marks_form(source, opening):
                return Drill(opening, tuple(handed), (("finish", form),))
    raise source.cannot_be_cut()


def _leads(source: Source) -> Iterator[Episode]:
    """The ending drawn for the pair, and then the whole work, for where that ending has no true report to learn."""
    pair = source.task.pair
    ending = _ENDINGS[keyed.number(pair, "ending") % len(_ENDINGS)]
    decisive = sorted({step.index for step in source.decisive.values() if step.changes})
    if ending != "whole" and decisive:
        cut = decisive[keyed.number(pair, "write") % len(decisive)]
        lead = source.played_to(cut)
        if ending == "failed":
            lead._state.outage = True
            lead.replay(source.steps[cut : cut + 1])
        yield lead
    elif ending != "whole" and (short := _before_any_blocker(source)) is not None:
        yield source.played_to(short)  # or "blocked" would be right in every such twin
    yield source.played_to(len(source.steps))


def _before_any_blocker(source: Source) -> int | None:
    """How many steps come before the first that displays one."""
    history = source.history(source.played_to(len(source.steps)))
    held = [item for item in source.situation.goal.items if item.to_hold]
    blockers = {ref for item in held for ref in blockers_seen(item, history, NEVER)}
    return next((step.index for step in source.steps if blockers.intersection(step.shown + step.listed)), None)
