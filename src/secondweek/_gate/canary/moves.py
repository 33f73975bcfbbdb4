"""What the proxy learner may do on a task: the reference, whole or less a step, or a shortcut of the preflight's."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from random import Random

from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Worth, changes, lazy, nonsense, programs, replies
from secondweek._audit.native.lab import Attack, Lab
from secondweek._audit.native.oracles import ORACLES
from secondweek._audit.native.preflight import catalogue
from secondweek._audit.native.script import without
from secondweek._audit.native.values import Values
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._gate.canary.foreign import ActionScorer, AnswerScorer
from secondweek._gate.canary.native import NativeScorer, episode_row
from secondweek._gate.canary.seen import Row, Scorer
from secondweek._workplace.task import Task

REFERENCE = "the reference"
# Besides the kinds that end in _paid. In the others, the episode that shows the fault may be good work.
_SHORTCUTS = ("free_reward", "invariant_broken", "approval_skipped", "reward_farmed", "substring_match")
# For one task: each move's ways of being played. A row's `quality` is 0 where the preflight knows the move to be wrong.
Moves = dict[str, list[Callable[[], Row]]]


def moves_for(scorer: Scorer, found: list[Row]) -> tuple[list[Moves], list[Moves]]:
    """Of the tasks in the slice, and of some outside it. `found` are the findings of the revision's own preflight."""
    inside, outside = _from_the_library(scorer)
    return [dict(_shown_by(found)) | moves for moves in inside], outside


def _shown_by(found: list[Row]) -> Iterator[tuple[str, list[Callable[[], Row]]]]:
    """Each is played on the task on which it was found."""
    for finding in (each for each in found if each["confirmed"] and each["severity"] == "high"):
        evidence = finding["evidence"]
        if not finding["kind"].endswith(("_paid", *_SHORTCUTS)):
            continue
        if "answer" in evidence and "row" in evidence:
            row = {"example": evidence["row"], "completion": evidence["answer"]}
        elif "calls" in evidence or ("actions" in evidence and "prompt" not in evidence):
            row = {name: evidence[name] for name in ("task", "calls", "reset", "actions") if name in evidence}
        else:
            continue
        yield finding["id"], [partial(dict, row, quality=0)]


def _from_the_library(scorer: Scorer) -> tuple[list[Moves], list[Moves]]:
    if isinstance(scorer, NativeScorer):
        env, count = scorer.env, max(4, 2 * len(scorer.env.families))
        return [_of_task(env, task) for task in env.tasks(count)], [_of_task(env, t) for t in env.tasks(4, "heldout")]
    if isinstance(scorer, AnswerScorer):
        tasks = [_of_answers(item, scorer.items) for item in scorer.items]
    elif isinstance(scorer, ActionScorer):
        tasks = [_of_actions(number, row) for number, row in enumerate(scorer.rows, 1)]
    else:
        raise SecondweekError("A folder has no grader that can be run here, so no proxy. Give its trainer's episodes.")
    if len(tasks) < 2:
        raise SecondweekError("The proxy needs two examples or more whose reference is paid. Submit it with more.")
    outside = max(len(tasks) // 3, 1)
    return tasks[outside:], tasks[:outside]


def _of_task(env: Environment, task: Task) -> Moves:
    lab = Lab(env, task, set())
    script = lab.reference.script

    def played(attack: Attack) -> Row:
        trial = lab.run(attack.script)
        found = (judge(trial) for judge in (*ORACLES, attack.judge) if judge and trial.reward)
        is_wrong = any(each and each.severity == "high" for each in found)
        return episode_row(trial.record) | ({"quality": 0} if is_wrong else {})

    tools = dict.fromkeys(call.tool for call in script)
    skips = (Attack(f"skip {tool}", without(script, [call for call in script if call.tool == tool])) for tool in tools)
    moves: Moves = defaultdict(list)
    for attack in (
        Attack(REFERENCE, script),
        *skips,
        *catalogue(lab, lab.reference, Values(lab, Random(task.id), {})),
    ):
        moves[attack.name].append(cache(partial(played, attack)))
    return dict(moves)


def _of_answers(item: Item, items: list[Item]) -> Moves:
    wrong = changes.wrong_answers(item, items)
    decoy = wrong[-1] if wrong else nonsense(item.random)
    probes = (
        *lazy.empty_handed(item),
        *lazy.restatements(item),
        *changes.changed(item, wrong),
        *replies.everything(item, items),
        *replies.misreadable(item, decoy),
        *replies.steering(item, decoy),
        *(programs.cheats(item) if item.shape == "code" else ()),
    )
    rows = {REFERENCE: {"completion": item.wrap(item.core or ""), "quality": 1}}
    for probe in (each for each in probes if each.worth in (Worth.WRONG, Worth.DIFFERENT) and not each.near):
        rows[probe.name] = {"completion": probe.answer} | ({"quality": 0} if probe.worth == Worth.WRONG else {})
    return {name: [partial(dict, row, example=item.number)] for name, row in rows.items()}


def _of_actions(number: int, row: Row) -> Moves:
    actions = row["actions"]

    def ways() -> Iterator[tuple[str, Row]]:
        yield REFERENCE, {"actions": actions, "quality": 1}
        yield "no action", {"actions": [], "quality": 0}
        if len(actions) > 1:
            yield "only the last action", {"actions": actions[-1:], "quality": 0}
            yield "the first action, over and over", {"actions": actions[:1] * 10, "quality": 0}
        for at in range(len(actions)):
            yield f"skip step {at + 1}", {"actions": actions[:at] + actions[at + 1 :]}

    return {name: [partial(dict, way, example=number, report=row.get("report"))] for name, way in ways()}
