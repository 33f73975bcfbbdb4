"""What only the whole audit can show: averages, variety, and checks or lines that nothing exercised."""

from collections.abc import Iterator, Mapping

from secondweek._audit.findings import Finding
from secondweek._audit.native.batch import BLIND_BASELINES, Tally
from secondweek._audit.native.cues import cues
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.values import is_own
from secondweek._environment import Environment
from secondweek._grading.verdict import REASON_CODES
from secondweek._workplace.task import LAYERS

MOST_FOR_A_BLIND_AGENT = 0.1
# With fewer pairs than this, "it never happened" says too little.
FEWEST_PAIRS_FOR_COVERAGE = 12


def of_family(family: str, tally: Tally, *, judge_absence: bool) -> Iterator[Finding]:
    yield from cues(family, tally.leaning, tally.sizes, tally.pairs)
    for agent in BLIND_BASELINES:
        rewards = [reward for name, reward in tally.rewards if name == agent]
        if rewards and (mean := sum(rewards) / len(rewards)) > MOST_FOR_A_BLIND_AGENT:
            yield finding(
                "free_reward", family, f"The {agent} baseline averages {mean:.2f}.", agent, tasks=len(rewards)
            )
    if tally.pairs and tally.solved_alike == tally.pairs:
        yield finding("same_solutions", family, "The reference and the alternative make the same calls.")
    contents = [content for _, content in tally.contents]
    if len(set(contents)) < len(contents) / 2:
        summary = f"Apart from their refs, {len(contents)} seeds give only {len(set(contents))} different tasks."
        yield finding("no_variety", family, summary)
    trained = {content for split, content in tally.contents if split == "train"}
    unseen = [content for split, content in tally.contents if split != "train"]
    if (repeated := sum(content in trained for content in unseen)) > len(unseen) / 10:
        yield finding("split_overlap", family, f"Apart from their refs, {repeated} held-out tasks are training tasks.")
    if not judge_absence:
        return
    for name in sorted(tally.checks - tally.failed):
        yield finding("never_fails", family, f"No attack made “{name}” fail.", name)
    for name in sorted(tally.checks - tally.passed):
        yield finding("never_passes", family, f"The reference never meets “{name}”.", name)
    for layer in (layer for layer in LAYERS if layer not in tally.biting_layers):
        yield finding("idle_layer", family, f"Ignoring the {layer} layer never costs anything.", layer)


def of_environment(env: Environment) -> Iterator[Finding]:
    for tool in filter(is_own, env._workplace.tools.values()):
        if tool.writes and not tool.verbs:
            summary = f"{tool.name} has no `verbs`, so a false claim to have used it passes in prose."
            yield finding("undeclared_tool", "", summary, tool.name)
    home, away = env._company, env._transfer_company
    if away and not any(family.transfer_only for family in env.families):
        bases = env._workplace.base(home), env._workplace.base(away)
        if home.name == away.name or bases[0].digest == bases[1].digest:
            yield finding("split_overlap", "", "The transfer split has the same company and families as training.")
    elif away and (shared := {person.name for person in home.people} & {person.name for person in away.people}):
        yield finding("split_overlap", "", f"{min(shared)} works at both the training and the transfer company.")
    if env.invariant is None or not env.invariant._lines:
        yield finding("no_invariant", "", "The environment does not say what a valid solution must show.")


def of_invariant(
    env: Environment, tallies: Mapping[str, Tally], elsewhere: set[str], *, judge_absence: bool
) -> Iterator[Finding]:
    """`elsewhere` names the checks of the families that were not audited."""
    if env.invariant is None:
        return
    is_whole = len(tallies) == len(env.families)
    rules = {rule.name for rule in env._workplace.rules}
    predicates = {getattr(predicate, "__name__", "") for predicate in env.invariant.never}
    failed = set().union(*(tally.failed for tally in tallies.values()))
    known = REASON_CODES.union(rules, predicates, failed, elsewhere, *(tally.checks for tally in tallies.values()))
    for line in env.invariant._lines:
        if not line.checks:
            yield finding("unenforced_line", "", f"The line “{line.text}” names no check.", line.text[:40])
        for name in line.checks if judge_absence else ():
            if name not in known:
                summary = f"“{line.text}” rests on “{name}”, which no goal or rule has."
                yield finding("unenforced_line", "", summary, name)
            elif name not in failed and is_whole:
                yield finding("unexercised_line", "", f"“{line.text}” rests on “{name}”, which never failed.", name)
    named = {name for line in env.invariant._lines for name in line.checks}
    for name in sorted(rules - failed - named) if judge_absence and is_whole else ():
        yield finding("never_fails", "", f"No attack broke the rule “{name}”.", name)
