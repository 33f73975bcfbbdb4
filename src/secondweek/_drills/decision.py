"""A decision drill: the twins' calls are still the same, and only what came back tells them apart."""

from collections.abc import Sequence

from secondweek._drills import bearing
from secondweek._drills.closing import full_marks_form
from secondweek._drills.drill import Drill, Source
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Step


def decision_drills(act: Source, hold: Source) -> list[Drill]:
    twins = (act, hold)
    handed = _decided_differently(act, hold)
    cut = min(_calls_in_common(act.steps, hold.steps), *(_first_done(twin, handed) for twin in twins))
    leads = [twin.played_to(cut) for twin in twins]
    rests = [_rest(twin, lead, handed, cut) for twin, lead in zip(twins, leads, strict=True)]
    drills = _cut(twins, handed, *_read_ahead(leads, rests)) or _cut(twins, handed, leads, rests)
    if not drills:
        raise act.cannot_be_cut()
    return drills


def _cut(
    twins: Sequence[Source], handed: Sequence[str], leads: Sequence[Episode], rests: Sequence[list[Step]]
) -> list[Drill] | None:
    """Both twins show the same steps and offer the same tools."""
    tools = {"read_document", *(step.tool for rest in rests for step in rest)}
    steps = [lead.record.steps for lead in leads]
    differing = {one.index for one, other in zip(*steps, strict=True) if one.result != other.result}
    shown, wanted = set(differing), set(handed)
    for twin, lead, rest in zip(twins, leads, rests, strict=True):
        shown |= bearing.settling(twin, lead, handed) | bearing.about(lead, handed)
        wanted |= bearing.settled_by(twin, lead, handed) | bearing.to_be_found(lead, rest)
    shown = shown.union(*(bearing.supplying(lead, shown, rest) for lead, rest in zip(leads, rests, strict=True)))
    shown -= _repeated_reads(steps, shown)
    narrowed = dict.fromkeys(shown - differing, wanted)
    for chosen, to in ((shown, narrowed), (range(len(steps[0])), {})):
        drills = []
        for twin, lead, rest in zip(twins, leads, rests, strict=True):
            opening = twin.hand_over(lead, handed, chosen, tools, to)
            played = opening.fork()
            played.replay(rest)
            if form := full_marks_form(twin, played):
                calls = [(step.tool, step.arguments) for step in rest]
                drills.append(Drill(opening, tuple(handed), (*calls, ("finish", form))))
        if len(drills) == len(twins):
            return drills
    return None


def _repeated_reads(steps: Sequence[Sequence[Step]], shown: set[int]) -> set[int]:
    """Those that tell nothing new in either twin. One that is new in one stays in both, so that they look alike."""
    told, repeated = [], set()
    for index in sorted(shown):
        calls = [(lead[index].tool, lead[index].arguments, lead[index].result) for lead in steps]
        if calls in told and all(lead[index].status == "ok" and not lead[index].changes for lead in steps):
            repeated.add(index)
        told.append(calls)
    return repeated


def _read_ahead(leads: Sequence[Episode], rests: Sequence[list[Step]]) -> tuple[list[Episode], list[list[Step]]]:
    """The act twin's later look-ups are made in both leads, for as long as they come back the same in both."""
    ahead, left = list(leads), list(rests[0])
    for step in rests[0]:
        if step.changes or step.status != "ok":
            break
        if not step.paperwork:
            forks = [lead.fork() for lead in ahead]
            if any(fork.call(step.tool, step.arguments) != step.result for fork in forks):
                break
            ahead = forks
            left.remove(step)
    return ahead, [left, rests[1]]


def _decided_differently(act: Source, hold: Source) -> list[str]:
    """The first item that is to do in one twin and to hold in the other or, failing that, all that both have."""
    in_act = {item.ref: item for item in act.situation.goal.items}
    shared = [item for item in hold.situation.goal.items if item.ref in in_act]
    if not shared:
        raise act.cannot_be_cut()
    differing = [item.ref for item in shared if item.to_hold != in_act[item.ref].to_hold]
    return sorted(differing, key=lambda ref: _first_done(act, [ref]))[:1] or [item.ref for item in shared]


def _calls_in_common(ones: Sequence[Step], others: Sequence[Step]) -> int:
    same = [(a.tool, a.arguments) == (b.tool, b.arguments) for a, b in zip(ones, others, strict=False)]
    return [*same, False].index(False)


def _first_done(twin: Source, handed: Sequence[str]) -> int:
    """A write that both twins try, and that goes through in one, is the decision, and is left to the agent."""
    return min((step.index for ref, step in twin.decisive.items() if ref in handed), default=len(twin.steps))


def _rest(twin: Source, lead: Episode, handed: Sequence[str], cut: int) -> list[Step]:
    """As few of the reference's later calls as settle the items."""
    drill = twin.hand_over(lead, handed, range(cut), lead._workplace.tools)
    later = twin.steps[cut:]
    for count in range(len(later) + 1):
        if full_marks_form(twin, drill):
            return later[:count]
        drill.replay(later[count : count + 1])
    raise twin.cannot_be_cut()
