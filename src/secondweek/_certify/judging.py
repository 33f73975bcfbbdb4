"""From stored evidence to a certificate. It plays nothing, so that anyone can do it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from secondweek._agents import kinds
from secondweek._certify import provenance, rules
from secondweek._certify.binding import agent_id, run_evidence
from secondweek._certify.certificate import FORMAT, Certificate, Check
from secondweek._certify.provenance import Log
from secondweek._certify.scores import Scores
from secondweek._certify.suites.answers import SuiteScores
from secondweek._errors import SecondweekError
from secondweek._runs import Follower
from secondweek._runs.plan import Claim, Plan, parse_plan
from secondweek._runs.settings import agent_name

_STARTS = {None: "full tasks", "decision": "decision drills", "report": "report drills"}


@dataclass(frozen=True, slots=True)
class Evidence:
    runs: Sequence[tuple[Follower, Follower]]  # before and after. The claim is about the first two.
    controls: Sequence[Follower] = ()
    logs: Sequence[Log] = ()
    suites: Sequence[SuiteScores] = ()


def judge(evidence: Evidence, folder: Path, claim: Claim | None = None) -> Certificate:
    check_agents(evidence.runs)
    main, *others = (Scores(before, after) for before, after in evidence.runs)
    plan, agent = plan_of(evidence.runs, claim), main.after.run.manifest
    reward, tokens = main.claimed(plan)
    checks = [reward, tokens]
    for scores in (main, *others):
        if scores is not main:
            checks.append(scores.reward(partial(rules.held_up, tolerance=plan.tolerance)))
        tasks = [row.task(scores.after.run.manifest.name) for row in scores.after.rows]
        checks += [*scores.guarded(plan), scores.whole(), provenance.unseen(scores.where, tasks, evidence.logs)]
    checks += provenance.made_the_agent(evidence.logs, agent)
    for suite in evidence.suites:
        checks.append(suite.check(agent_id(main.before.run.manifest), agent_id(agent), plan.tolerance))
    for control in evidence.controls:
        checks += _against_control(Scores(control, main.after), plan)
    checks += _as_planned(evidence, plan)
    assert reward.change
    return Certificate(
        format=FORMAT,
        made_by=version("secondweek"),
        result=rules.overall(checks),
        claim=plan.claim,
        measured_on=" and ".join(sorted({_STARTS[row.drill] for row in main.after.rows})),
        gain=reward.change.value,
        gain_interval=reward.change.interval,
        pairs=reward.change.clusters,
        tokens_before=tokens.before or 0,
        tokens_after=tokens.after or 0,
        plan=plan.model_dump(exclude={"faithful"}),
        is_planned=agent.settings.plan is not None,
        checks=tuple(checks),
        limits=tuple(_limits(evidence)),
        runs=tuple((run_evidence(before, folder), run_evidence(after, folder)) for before, after in evidence.runs),
        controls=tuple(run_evidence(control, folder) for control in evidence.controls),
        trainings=tuple(log.evidence(agent, folder) for log in evidence.logs),
        suites=tuple(suite.evidence(folder) for suite in evidence.suites),
    )


def check_agents(runs: Sequence[tuple[Follower, Follower]]) -> None:
    for pair in runs:
        for followed, first in zip(pair, runs[0], strict=True):
            run = followed.run
            if run.manifest.kind != "run":
                raise SecondweekError(f"{run.path} was not made by `run`, so its agent is not known. Give a run.")
            if agent_id(run.manifest).digest != agent_id(first.run.manifest).digest:
                raise SecondweekError(
                    f"{run.path} and {first.run.path} are of different agents, or of one with other options. "
                    "Give the runs in twos: the untrained agent's, then the trained agent's."
                )


def plan_of(runs: Sequence[tuple[Follower, Follower]], claim: Claim | None) -> Plan:
    before, after = (followed.run for followed in runs[0])
    text = after.manifest.settings.plan
    plan = parse_plan(text)
    if before.manifest.settings.plan is not None and parse_plan(before.manifest.settings.plan) != plan:
        raise SecondweekError(f"{before.path} and {after.path} were made under different plans. Run both with one.")
    if text is not None and claim not in (None, plan.claim):
        raise SecondweekError(f"The plan of {after.path} fixed the claim as {plan.claim}. Leave --fewer-tokens out.")
    return plan.model_copy(update={"claim": claim}) if claim else plan


def _against_control(scores: Scores, plan: Plan) -> Iterator[Check]:
    where = f"control {scores.before.run.path.resolve().name}"
    for check in (scores.reward(partial(rules.gained, at_least=0)), scores.whole()):
        yield replace(check, where=where, result=check.result if plan.beat_controls else None)


def _given(evidence: Evidence) -> set[str]:
    """In the words of a plan's `needs`."""
    manifests = [after.run.manifest for _, after in evidence.runs]
    names = {manifest.name for manifest in manifests} | {suite.name for suite in evidence.suites}
    names |= {manifest.settings.split for manifest in manifests if manifest.name == manifests[0].name}
    return names | ({"training"} if evidence.logs else set())


def _as_planned(evidence: Evidence, plan: Plan) -> Iterator[Check]:
    lacking = [name for name in plan.needs if name not in _given(evidence)]
    for name in lacking + ["a control"] * (plan.beat_controls and not evidence.controls):
        yield Check("plan", name, "inconclusive", "The plan asks for it, and it was not given.")
    played = evidence.runs[0][1].run.manifest.settings.n or 0
    if plan.tasks and played not in (plan.tasks, plan.tasks + plan.tasks % 2):
        yield Check("plan", "tasks", "inconclusive", f"The plan asks for {plan.tasks}, and the run has {played}.")


def _limits(evidence: Evidence) -> Iterator[str]:
    before, after = (followed.run.manifest for followed in evidence.runs[0])
    given = _given(evidence)
    if any(row.drill for row in evidence.runs[0][1].rows):
        yield "This is a result on drills, where the first steps are played for the agent. Full tasks are harder."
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
    if "training" not in given:
        yield "No log of training was given, so it is not proved that these tasks never reached it (--training)."
    for split in ("heldout", "transfer"):
        if split not in given:
            yield f"The {split} split was not checked (--also {split})."
    if all(other.run.manifest.name == after.name for _, other in evidence.runs):
        yield "No other environment was checked (--also ENV)."
    if not evidence.suites:
        yield "No suite of general abilities was checked (--suite)."
