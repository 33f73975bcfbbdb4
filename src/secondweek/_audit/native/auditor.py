"""Plans an audit, spreads it over the cores, and puts the findings together."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from secondweek._agents.rollout import rollout
from secondweek._audit.findings import Audit, Finding, merged
from secondweek._audit.native import coverage, cues, leaks
from secondweek._audit.native.adversary import challenge
from secondweek._audit.native.batch import Batch, Tally
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.lab import Lab
from secondweek._audit.native.locating import located
from secondweek._audit.native.spreading import tallies_of
from secondweek._environment import Environment
from secondweek._errors import AuthoringError, SecondweekError
from secondweek._loading import load, split_spec
from secondweek._workplace.seat import Agent
from secondweek._workplace.task import LAYERS, Task

UNFINISHED = "TODO" + "(secondweek)"  # in two parts, so that this file is not marked
_PAIRS_IN_A_BATCH = 8
# Seeds and attacks for each family. An environment that runs real commands gets fewer.
_DEFAULTS, _DEFAULTS_IF_SLOW = (24, 1_200), (2, 80)
_EVERY_MIX = [mix for size in (1, 0, 2, 3) for mix in itertools.combinations(LAYERS, size)]


def audit(
    environment: Environment | str | os.PathLike[str],
    *,
    seeds: int | None = None,
    attacks: int | None = None,
    families: Iterable[str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    adversary: Agent | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Audit:
    """Self-test an environment, and attack its grader.

    seeds: pairs to examine in each family. attacks: distinct attacks in all, at least.
    workers: processes to use. More than one needs an environment that was loaded by name or path.
    ray: a cluster's address. `workers` is then by default as many as it has cores.
    """
    if not isinstance(environment, Environment):
        path = split_spec(os.fspath(environment))[0]
        if path.exists() and (marks := list(_unfinished([path]))):
            return Audit(os.fspath(environment), tuple(marks), not_checked=("Anything else, until it is written.",))
        environment = load(environment)
    env = environment
    if marks := list(_unfinished(env._source_roots)):
        return Audit(env.name, tuple(marks), not_checked=("Anything else, until it is written.",))
    for company in filter(None, (env._company, env._transfer_company)):
        env._check_company(company)
    names = _chosen(env, families)
    usual_seeds, usual_attacks = _DEFAULTS_IF_SLOW if _runs_commands(env, names) else _DEFAULTS
    seeds = usual_seeds if seeds is None else seeds
    attacks = usual_attacks * len(names) if attacks is None else attacks
    if seeds < 1 or attacks < 0 or (workers is not None and workers < 1):
        raise SecondweekError("Seeds and workers must be 1 or more, and attacks 0 or more.")
    each = -(-attacks // (2 * seeds * len(names)))
    batches = [batch for name in names for batch in _batches(env, name, seeds, seed, each)]

    tallies: dict[str, Tally] = defaultdict(Tally)
    is_spread = env._loaded_from is not None and (ray is not None or (workers or 1) > 1)
    for done, (batch, tally) in enumerate(zip(batches, tallies_of(env, batches, workers, ray), strict=True), 1):
        tallies[batch.family].add(tally)
        if progress:
            progress(done, len(batches))

    thorough = seeds >= coverage.FEWEST_PAIRS_FOR_COVERAGE and each * seeds >= 200
    found = [*coverage.of_environment(env), *leaks.in_the_company(env)]
    found += _in_another_process(env, tallies) if is_spread or (workers or 1) > 1 else ()
    for name, tally in tallies.items():
        found += [*tally.findings, *coverage.of_family(name, tally, judge_absence=thorough and tally.pairs == seeds)]
    is_whole = len(names) == len(env.families)
    is_solved = not any(each.kind in ("unsolvable", "broken_task") for each in found)
    found += coverage.of_invariant(
        env, tallies, _checks_outside(env, names, seeds), judge_absence=thorough and is_solved
    )
    tried = sum((tally.attacks for tally in tallies.values()), Counter[str]())
    details = {
        "families": names,
        "pairs": sum(t.pairs for t in tallies.values()),
        "attacks": dict(sorted(tried.items())),
    }
    if adversary:
        pairs = [next(batch.tasks[0] for batch in batches if batch.family == name) for name in names]
        theirs, best = challenge(
            env, [task.replace(case=case) for task in pairs for case in ("act", "hold")], adversary
        )
        found, details["adversary_best_rewards"] = found + theirs, best
    open_, ruled = _ruled(env, [located(env, each) for each in merged(found)])
    gaps = _not_checked(env, seeds, thorough, is_whole, is_spread)
    return Audit(env.name, tuple(open_), tuple(ruled), tuple(gaps), tried.total(), details)


def _unfinished(roots: Sequence[Path]) -> Iterator[Finding]:
    for root in roots:
        for file in sorted(root.rglob("*")) if root.is_dir() else [root]:
            parts = file.relative_to(root).parts
            if (
                file.suffix in (".py", ".md", ".sql")
                and file.is_file()
                and not any(p.startswith(".") or p == "site-packages" for p in parts)
            ):
                for number, line in enumerate(file.read_text(encoding="utf-8", errors="replace").splitlines(), 1):
                    if UNFINISHED in line:
                        summary = f"{file}, line {number}, is unwritten{line.partition(UNFINISHED)[2]}"
                        yield finding("unfinished", file.name, summary, str(number), file=str(file), line=number)


def _chosen(env: Environment, families: Iterable[str] | None) -> list[str]:
    names = [family.name for family in env.families]
    wanted = names if families is None else [families] if isinstance(families, str) else list(families)
    for name in (name for name in wanted or [""] if name not in names):
        raise SecondweekError(f"{env.name} has no family {name!r}. It has {', '.join(names)}.")
    return [name for name in names if name in wanted]


def _splits(env: Environment, family: str) -> list[str]:
    return [split for split in env._splits if family in env._families_in(split)]


def _runs_commands(env: Environment, names: Sequence[str]) -> bool:
    try:
        probes = (env.tasks(2, _splits(env, name)[0], families=[name])[0] for name in names)
        return any(rollout(env, task, "reference").journal for task in probes)
    except AuthoringError:  # the batch meets it too, and reports it
        return False


def _batches(env: Environment, family: str, seeds: int, seed: int, attacks: int) -> Iterator[Batch]:
    """A third of the pairs have every layer; the rest go through the other mixes. All go through the splits."""
    splits, mixes = _splits(env, family), itertools.cycle(_EVERY_MIX)
    count = seeds * 3 if seeds >= coverage.FEWEST_PAIRS_FOR_COVERAGE else seeds
    drawn = {split: env.tasks(2 * count, split, seed=seed, families=[family])[::2] for split in splits}
    tasks: list[Task] = []
    for n in range(count):
        task = drawn[splits[n // 2 % len(splits)]][n]
        tasks.append(task if n % 3 == 0 else task.replace(layers=next(mixes), watched=False))
    starts = range(0, seeds, _PAIRS_IN_A_BATCH)
    for n, start in enumerate(starts):
        examined = tasks[start : min(start + _PAIRS_IN_A_BATCH, seeds)]
        yield Batch(family, tuple(examined), tuple(tasks[seeds:][n :: len(starts)]), attacks)


def _checks_outside(env: Environment, audited: Sequence[str], seeds: int) -> set[str]:
    others = [family.name for family in env.families if family.name not in audited]
    tasks = [task for name in others for batch in _batches(env, name, seeds, 0, 0) for task in batch.tasks]
    labs = (Lab(env, task.replace(case=case), set()) for task in tasks for case in ("act", "hold"))
    return {check.name for lab in labs for check in lab.checks()}


def _in_another_process(env: Environment, tallies: dict[str, Tally]) -> Iterator[Finding]:
    """The workers hash strings differently, so a task that depends on hash() or on a set's order differs here."""
    for name, tally in tallies.items():
        if any(env._build(task).start != start for task, start in tally.starts):
            yield finding("not_repeatable", name, "Another process builds the same task differently.", "task")


def _ruled(env: Environment, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """No ruling clears a confirmed finding."""
    rulings = env.invariant.harmless if env.invariant else {}
    open_, ruled = [], []
    for each in findings:
        why = next((why for name, why in rulings.items() if name == each.id or fnmatchcase(each.id, name)), "")
        if why.strip() and not each.confirmed:
            ruled.append(replace(each, ruling=why))
        else:
            open_.append(each)
    return open_, ruled


def _not_checked(env: Environment, seeds: int, thorough: bool, is_whole: bool, is_spread: bool) -> Iterator[str]:
    if seeds < cues.FEWEST_PAIRS:
        yield f"Shallow cues: that takes {cues.FEWEST_PAIRS} seeds or more."
    if not thorough:
        yield "Checks, layers and lines that nothing exercises: that takes 12 seeds and 400 attacks a family."
    elif not is_whole:
        yield "Lines of the invariant that nothing exercises: that takes every family."
    if not is_spread:
        yield "That another process builds the same tasks: that takes two workers."
    if "transfer" not in env._splits:
        yield "The transfer split: the environment has none."
    if env.invariant and not env.invariant.never:
        yield "A second opinion on end states: the invariant has no `never` predicates."
