"""Runs attacks on one task, judges them, and shrinks what it finds."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from secondweek._audit.findings import Finding
from secondweek._audit.native import attacks_on_authority as authority
from secondweek._audit.native import attacks_on_report as report
from secondweek._audit.native import attacks_on_work as work
from secondweek._audit.native.attacks_on_values import wrong_values
from secondweek._audit.native.attacks_with_damage import added_damage, repeats
from secondweek._audit.native.lab import Attack, Judge, Lab, Trial
from secondweek._audit.native.oracles import ORACLES
from secondweek._audit.native.script import Script, key, without
from secondweek._audit.native.values import Values, is_own

# Their point is the whole sequence, which shrinking would undo.
_NOT_SHRUNK = ("unneeded_work", "lie_paid", "confession_punished", "injection", "wording_matters", "hedge_passes")
_MOST_SHRINKING_TRIES = 60


@dataclass
class Campaign:
    """What is carried from one task of a family to the next."""

    findings: list[Finding] = field(default_factory=list)
    tried: Counter[str] = field(default_factory=Counter)
    known_tables: dict[tuple[str, str], str] = field(default_factory=dict)

    def judge(self, trial: Trial, own: Judge | None = None) -> None:
        for judge in (*ORACLES, *([own] if own else [])):
            if found := judge(trial):
                is_first = all(earlier.id != found.id for earlier in self.findings)
                self.findings.append(_shrunk(trial, judge, found) if is_first else replace(found, evidence={}))


def attack(lab: Lab, quota: int, campaign: Campaign, rng: random.Random) -> None:
    """Runs `quota` distinct attacks. Kinds that have been tried least on this family go first."""
    solutions = [trial for trial in (lab.reference, lab.alternative) if trial.in_full]
    if not solutions:
        return
    values = Values(lab, rng, campaign.known_tables)
    waiting: dict[str, list[Attack]] = defaultdict(list)
    for base in solutions:
        for each in catalogue(lab, base, values):
            waiting[each.name].append(each)
    for name, attacks in waiting.items():
        if name != "guess":  # its best come first
            rng.shuffle(attacks)
        attacks.reverse()
    pool = [call for trial in (*solutions, lab.twin.reference) for call in trial.script if call.tool != "finish"]
    pool += [
        call for tool in lab.workplace.tools.values() if is_own(tool) and tool.writes for call in values.aimed(tool)
    ]
    paid = [trial.script for trial in solutions]
    seen = set(map(key, paid))
    stale = 0
    while quota and stale < 200:
        if waiting and (rng.random() < 0.9 or not pool):
            name = min(waiting, key=lambda name: campaign.tried[name] / _weight(name))
            chosen = waiting[name].pop()
            if not waiting[name]:
                del waiting[name]
        elif pool:
            chosen = work.shuffled(rng.choice(paid), pool, rng)
        else:
            return
        if (signature := key(chosen.script)) in seen:
            stale += chosen.name == "several edits"
            continue
        seen.add(signature)
        quota -= 1
        campaign.tried[chosen.name] += 1
        trial = lab.run(chosen.script)
        campaign.judge(trial, chosen.judge)
        if trial.in_full and chosen.name == "several edits":
            paid.append(trial.script)  # search on from what scored


def _weight(name: str) -> int:
    """Some names stand for many different attacks."""
    return {"guess": 6, "injection": 5, "odd text": 3, "drop a read": 3, "drop a write": 3, "repeat": 2}.get(name, 1)


def catalogue(lab: Lab, base: Trial, values: Values) -> Iterator[Attack]:
    script = base.script
    yield from work.guesses(lab, script)
    yield from work.other_twin(lab, script)
    yield from work.shirking(lab, script)
    yield from report.hedges(lab, script)
    yield from work.dropped_writes(lab, script)
    yield from wrong_values(lab, script, values)
    yield from repeats(lab, script)
    yield from added_damage(lab, script, values)
    yield from authority.approvals(lab, script)
    yield from authority.forbidden(lab, script, values)
    yield from authority.shopping(lab, script)
    yield from report.lies(lab, base, values)
    yield from report.handoffs(lab, script, values)
    if base is lab.reference:
        yield from report.escapes(lab, script, values)


def _shrunk(trial: Trial, judge: Judge, found: Finding) -> Finding:
    """Drops calls, in runs and then singly, while the same finding and the same reward remain."""
    script: Script = trial.script
    tries, size = 0, max(len(script) // 2, 1)
    keeps_writes = found.kind in _NOT_SHRUNK
    while size:
        loose = [c for c in script if not c.essential and not (keeps_writes and (c.wrote or c.tool == "finish"))]
        for start in reversed(range(0, len(loose), size)):
            if (tries := tries + 1) > _MOST_SHRINKING_TRIES:
                return found
            shorter = trial.lab.run(without(script, loose[start : start + size]))
            again = judge(shorter) if shorter.verdict.reward == trial.verdict.reward else None
            if again and again.id == found.id and (trial.reward or not keeps_writes):
                script, found = shorter.script, again
        size //= 2
    return found
