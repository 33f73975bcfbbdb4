"""What a certificate's evidence covers: what its plan still asks for, and what it does not show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from secondweek._agents import kinds
from secondweek._certify import provenance
from secondweek._certify.binding import agent_id
from secondweek._certify.certificate import Check
from secondweek._certify.provenance import Log
from secondweek._certify.suites.answers import SuiteScores
from secondweek._runs import Follower
from secondweek._runs.plan import Plan
from secondweek._runs.settings import agent_name

_STARTS = {None: "full tasks", "decision": "decision drills", "report": "report drills"}


@dataclass(frozen=True, slots=True)
class Evidence:
    runs: Sequence[tuple[Follower, Follower]]  # before and after. The claim is about the first two.
    controls: Sequence[Follower] = ()
    logs: Sequence[Log] = ()
    suites: Sequence[SuiteScores] = ()


def as_planned(evidence: Evidence, plan: Plan) -> Iterator[Check]:
    lacking = [name for name in plan.needs if name not in _given(evidence)]
    for name in lacking + ["a control"] * (plan.beat_controls and not evidence.controls):
        yield Check("plan", name, "inconclusive", "The plan asks for it, and it was not given.")
    for name in plan.needs:
        meant = [after for _, after in evidence.runs if name in _names(after, evidence)]
        lacks = [_lacks(after, evidence.runs[0][1]) for after in meant]
        if lacks and all(lacks):
            yield Check("plan", name, "inconclusive", f"The plan asks for it, and it was checked only {lacks[0]}.")
    played = evidence.runs[0][1].run.manifest.settings.n or 0
    if plan.tasks and played not in (plan.tasks, plan.tasks + plan.tasks % 2):
        yield Check("plan", "tasks", "inconclusive", f"The plan asks for {plan.tasks}, and the run has {played}.")


def limits(evidence: Evidence) -> Iterator[str]:
    before, after = (followed.run.manifest for followed in evidence.runs[0])
    given = _given(evidence)
    if any(row.drill for row in evidence.runs[0][1].rows):
        yield "This is a result on drills, where the first steps are played for the agent. Full tasks are harder."
    if len({row.drill for row in evidence.runs[0][1].rows}) > 1:
        yield "The figures are over the whole mix, so a gain may be on drills alone."
    if after.settings.families:
        yield f"It covers only these families: {', '.join(after.settings.families)}."
    if after.settings.layers != "all":
        yield f"It was measured with layers: {after.settings.layers}."
    if after.settings.last_message_as_report:
        yield "Where no close-out was filed, the last message was scored as the report."
    agents = {
        "weights" if kinds.is_weights(m.settings.agent) else agent_name(m.settings.agent) for m in (before, after)
    }
    if len(agents) > 1:
        yield "The two agents have different names. That one was trained from the other is not checked."
    if agent_id(before).digest == agent_id(after).digest:
        yield "Nothing that is recorded tells the two agents apart."
    if "training" not in given:
        yield "No log of training was given, so it is not proved that these tasks never reached it (--training)."
    for split in ("heldout", "transfer"):
        if split not in given:
            yield f"The {split} split was not checked (--also {split})."
    if all(other.run.manifest.name == after.name for _, other in evidence.runs):
        yield "No other environment was checked (--also ENV)."
    if not evidence.suites:
        yield "No suite of general abilities was checked (--suite)."
    yield from _narrower(evidence)
    yield from provenance.taken_on_trust(evidence.logs, after)


def _narrower(evidence: Evidence) -> Iterator[str]:
    for before, after in evidence.runs[1:]:
        where = f"{after.run.manifest.name} {after.run.manifest.settings.split}"
        if lacks := _lacks(after, evidence.runs[0][1]):
            yield f"{where} was checked only {lacks}."
        if not any(row.reward for row in before.rows):
            yield f"The untrained agent earned nothing in {where}, so no fall in reward could show there."


def starts(followed: Follower) -> str:
    starts = sorted({_STARTS[row.drill] for row in followed.rows})
    return f"{'a mix of ' * (len(starts) > 1)}{' and '.join(starts)}"


def _given(evidence: Evidence) -> set[str]:
    """In the words of a plan's `needs`."""
    names = {name for _, after in evidence.runs for name in _names(after, evidence)}
    return names | {suite.name for suite in evidence.suites} | ({"training"} if evidence.logs else set())


def _names(followed: Follower, evidence: Evidence) -> set[str]:
    manifest, first = followed.run.manifest, evidence.runs[0][1].run.manifest
    return {manifest.name, manifest.settings.split} if manifest.name == first.name else {manifest.name}


def _lacks(further: Follower, main: Follower) -> str:
    """How a further run falls short of the one that the claim is about. On a few easy tasks, no fall is seen."""
    wanted, first = further.run.manifest.settings, main.run.manifest.settings
    pairs, first_pairs = (len({row.pair for row in followed.rows}) for followed in (further, main))
    ways = (
        (pairs < first_pairs, f"on {pairs} pair(s)"),
        (wanted.drill not in (None, first.drill), f"on {starts(further)}"),
        (wanted.layers not in ("all", first.layers), f"with layers: {wanted.layers}"),
        (wanted.families not in ((), first.families), f"in {', '.join(wanted.families)}"),
    )
    return ", ".join(words for is_so, words in ways if is_so)
