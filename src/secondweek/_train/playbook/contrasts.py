"""Which two attempts the learner is shown side by side."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from secondweek._train.playbook.journal import Attempt
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Contrast:
    better: Attempt
    worse: Attempt


def contrasts_in(attempts: Sequence[Attempt], most: int) -> list[Contrast]:
    """The best and the worst of each group, the widest gap first.

    An agent that always does the same has no spread in any group, so next come twins that scored differently.
    One that always fails has no contrast at all, so last come pairs whose attempts all fell equally short.
    """
    of_tasks, of_pairs = _extremes(attempts, lambda a: a.task), _extremes(attempts, lambda a: a.pair)
    twins = [each for each in of_pairs if each.better.task != each.worse.task]
    level = [group for group in _grouped(attempts, lambda a: a.pair) if len({a.signal for a in group}) == 1]
    return [*of_tasks, *twins, *(Contrast(group[0], group[-1]) for group in level if group[0].signal < 1)][:most]


def blind_choice(attempts: Sequence[Attempt], most: int) -> list[Contrast]:
    """For the control: two attempts at a task, chosen with no look at their rewards."""
    groups = sorted(_grouped(attempts, lambda a: a.task), key=lambda group: keyed.number(group[0].task))
    return [Contrast(group[0], group[-1]) for group in groups[:most]]


def _extremes(attempts: Sequence[Attempt], key: Callable[[Attempt], str]) -> list[Contrast]:
    ranked = (sorted(group, key=lambda attempt: attempt.signal) for group in _grouped(attempts, key))
    found = [Contrast(group[-1], group[0]) for group in ranked if group[-1].signal > group[0].signal]
    return sorted(found, key=lambda contrast: contrast.worse.signal - contrast.better.signal)


def _grouped(attempts: Sequence[Attempt], key: Callable[[Attempt], str]) -> list[list[Attempt]]:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[key(attempt)].append(attempt)
    return list(groups.values())
