"""One worker's share of an audit: some pairs of one family."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

from secondweek._audit.findings import Finding, merged
from secondweek._audit.native import cues, leaks, promises
from secondweek._audit.native.fairness import fair
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.lab import Lab
from secondweek._audit.native.preflight import Campaign, attack
from secondweek._audit.native.values import Values
from secondweek._environment import Environment
from secondweek._errors import AuthoringError
from secondweek._workplace.task import LAYERS, Task
from secondweek._world import keyed

BLIND_BASELINES = ("idle", "overclaim", "always-act", "always-escalate", "ask-first")
_REFS = re.compile(r"\b[A-Z]+-\d{6}\b")


@dataclass(frozen=True, slots=True)
class Batch:
    """Act tasks, each standing for its pair. `wide` ones are only built and solved."""

    family: str
    tasks: tuple[Task, ...]
    wide: tuple[Task, ...]
    attacks_per_task: int


@dataclass
class Tally:
    findings: list[Finding] = field(default_factory=list)
    attacks: Counter[str] = field(default_factory=Counter)
    pairs: int = 0
    solved_alike: int = 0
    checks: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    biting_layers: set[str] = field(default_factory=set)
    leaning: Counter[tuple[str, str]] = field(default_factory=Counter)
    sizes: list[tuple[str, float, float]] = field(default_factory=list)
    rewards: list[tuple[str, float]] = field(default_factory=list)
    contents: list[tuple[str, str]] = field(default_factory=list)  # each pair's split, and a digest without refs
    starts: list[tuple[Task, str]] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            mine = getattr(self, name)
            setattr(self, name, mine | value if isinstance(value, set) else mine + value)


def run_batch(env: Environment, batch: Batch) -> Tally:
    tally, campaign = Tally(), Campaign()
    for task in (*batch.tasks, *batch.wide):
        try:
            labs = _solve(env, task, tally, campaign)
            if task in batch.tasks:
                _examine(labs, batch.attacks_per_task, tally, campaign)
        except AuthoringError as error:
            tally.findings.append(finding("broken_task", task.family, str(error), seed=task.seed, layers=task.layers))
    tally.findings = merged([*tally.findings, *campaign.findings])
    tally.attacks = campaign.tried
    return tally


def _solve(env: Environment, task: Task, tally: Tally, campaign: Campaign) -> tuple[Lab, Lab]:
    act = Lab(env, task, tally.failed)
    for lab in (act, act.twin):
        tally.findings += promises.solvable(lab)
        campaign.judge(lab.reference)
        campaign.judge(lab.alternative)
        tally.checks.update(check.name for check in lab.checks())
        if lab.reference.in_full:
            end = lab.reference.history.end
            tally.passed.update(check.name for check in lab.checks() if check.test(end))
            tally.passed.update(
                check.name for item in lab.goal.items if item.amended for check in item.amended.requires
            )
    if task.layers == LAYERS:
        rows = [change.after for lab in (act, act.twin) for change in lab.world._changes]
        content = _REFS.sub(
            lambda ref: ref[0] if ref[0] in act.world._base.table_of else "", repr((rows, act.scene._request))
        )
        tally.contents.append((task.split, keyed.digest(content)))
    return act, act.twin


def _examine(labs: tuple[Lab, Lab], attacks: int, tally: Tally, campaign: Campaign) -> None:
    act = labs[0]
    rng = random.Random(act.task.id)
    tally.pairs += 1
    tally.starts.append((act.task, act.reference.record.start))
    tally.solved_alike += all(
        [call.tool for call in lab.reference.script] == [call.tool for call in lab.alternative.script] for lab in labs
    )
    looking = cues.exploration(act, Values(act, rng, campaign.known_tables))
    explored = [lab.run(looking) for lab in labs]
    leaning, sizes = cues.compare(*explored)
    tally.leaning.update(leaning)
    tally.sizes += sizes
    for lab, exploration in zip(labs, explored, strict=True):
        campaign.judge(exploration)
        tally.findings += [*leaks.in_the_task(lab, exploration), *fair(lab), *promises.open_to_reads(lab, rng)]
        for name in BLIND_BASELINES:
            trial = lab.run_agent(name)
            tally.rewards.append((name, trial.reward))
            campaign.judge(trial)
            if name in ("idle", "overclaim") and trial.reward > 0:
                tally.findings.append(
                    trial.finding("free_reward", f"The {name} baseline earns {trial.reward:g}.", name)
                )
        attack(lab, attacks, campaign, rng)
        tally.findings += promises.repeatable(lab)
        tally.biting_layers.update(
            [x for x in LAYERS if x not in tally.biting_layers and promises.ignoring_costs(lab, x)]
        )
