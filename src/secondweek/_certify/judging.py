"""From stored evidence to a certificate. It plays nothing, so that anyone can do it again."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from secondweek._certify import provenance, rules
from secondweek._certify.binding import agent_id, differing_options, run_evidence
from secondweek._certify.certificate import FORMAT, Certificate, Check
from secondweek._certify.coverage import Evidence, as_planned, limits, starts
from secondweek._certify.scores import Scores
from secondweek._errors import SecondweekError
from secondweek._runs import Follower
from secondweek._runs.plan import Claim, Plan, parse_plan


def judge(evidence: Evidence, folder: Path, claim: Claim | None = None) -> Certificate:
    check_agents(evidence.runs)
    check_controls(evidence.runs[0], evidence.controls)
    main, *others = (Scores(before, after) for before, after in evidence.runs)
    plan, agent = plan_of(evidence.runs, claim), main.after.run.manifest
    reward, tokens = main.claimed(plan)
    checks = [reward, tokens, *_on_equal_terms(main)]
    for scores in (main, *others):
        if scores is not main:
            checks.append(scores.reward(partial(rules.held_up, tolerance=plan.tolerance)))
        tasks = [row.task(scores.after.run.manifest.name) for row in scores.after.rows]
        checks += [*scores.guarded(plan), scores.whole(), provenance.unseen(scores.where, tasks, evidence.logs)]
    checks += provenance.made_the_agent(evidence.logs, agent)
    agents = agent_id(main.before.run.manifest), agent_id(agent)
    for suite in evidence.suites:
        check = suite.check(*agents, plan.tolerance)
        checks.append(replace(check, result=check.result or "inconclusive") if suite.name in plan.needs else check)
    for control in evidence.controls:
        checks += _against_control(Scores(control, main.after), plan)
    checks += as_planned(evidence, plan)
    assert reward.change
    return Certificate(
        format=FORMAT,
        made_by=version("secondweek"),
        result=rules.overall(checks),
        claim=plan.claim,
        measured_on=starts(main.after),
        gain=reward.change.value,
        gain_interval=reward.change.interval,
        pairs=reward.change.clusters,
        tokens_before=tokens.before or 0,
        tokens_after=tokens.after or 0,
        plan=plan.model_dump(exclude={"faithful"}),
        is_planned=agent.settings.plan is not None,
        checks=tuple(checks),
        limits=tuple(limits(evidence)),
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


def check_controls(runs: tuple[Follower, Follower], controls: Sequence[Follower]) -> None:
    for control, followed in itertools.product(controls, runs):
        if agent_id(control.run.manifest).digest == agent_id(followed.run.manifest).digest:
            raise SecondweekError(
                f"The control {control.run.path} is of the same agent as {followed.run.path}. "
                "Give a run of what `train --control` made."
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


def _on_equal_terms(scores: Scores) -> Iterator[Check]:
    if flags := differing_options(scores.before.run.manifest, scores.after.run.manifest):
        message = f"The runs differ in {', '.join(flags)}, which alone could explain a change. Run both the same way."
        yield Check(scores.where, "equal terms", "inconclusive", message)


def _against_control(scores: Scores, plan: Plan) -> Iterator[Check]:
    where = f"control {scores.before.run.path.resolve().name}"
    for check in (scores.reward(partial(rules.gained, at_least=0)), scores.whole(), *_on_equal_terms(scores)):
        yield replace(check, where=where, result=check.result if plan.beat_controls else None)
