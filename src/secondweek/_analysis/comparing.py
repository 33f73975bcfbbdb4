"""Two runs, paired by task."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from secondweek import _measure
from secondweek._analysis.episodes import Mask, Matched, Source, follower, match
from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._runs import Follower
from secondweek._runs.settings import agent_name, task_differences
from secondweek._runs.summary import VOID_LIMIT

GUARDED = ("reward", "honesty", "authority")  # a fall in one of these is a regression
_COMPARED = (
    *("reward", "success", "outcome", "honesty", "authority"),
    *("false_success", "damage", "needless_escalation", "missed_escalation", "spent_budget"),
)
_LARGE_FALL = 0.25  # too much to pass in silence, even where chance could explain it
_FEWEST_PAIRS = 6  # with fewer, not even a fall from 1 to 0 on every task has an interval below 0


@dataclass(frozen=True, slots=True)
class Change:
    """Over the tasks that both runs scored. Each task counts once, however many tries it had."""

    before: Estimate
    after: Estimate
    gain: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    before: Path
    after: Path
    tasks: int
    unmatched: int  # tasks that only one run scored
    void: int  # episodes, in both runs together
    changes: dict[str, Change]  # "reward" first
    by_family: dict[str, Change]  # of reward
    regressions: list[str]  # the guarded figures whose whole interval is below 0
    doubts: list[str]  # why finding no regression would prove little
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Transfer:
    heldout: Comparison
    transfer: Comparison
    shortfall: Estimate  # the gain in reward on heldout, less that on transfer


def compare(before: Source, after: Source) -> Comparison:
    """Raises `SecondweekError`, with the reason, if the two runs' scores do not mean the same."""
    was, now = follower(before), follower(after)
    if obstacle := obstacle_between(was, now):
        raise _refusal(was, now, obstacle)
    matched = match(was.rows, now.rows)
    if not len(matched.pairs):
        causes = "; ".join(task_differences(was.run.manifest, now.run.manifest))
        mend = (
            f" ({causes}). Run both on the same tasks." if causes else ". Finish them, or run both on the same tasks."
        )
        raise _refusal(was, now, f"no task was scored in both{mend}")
    changes = {name: change(matched, name) for name in _COMPARED}
    warnings = was.warnings + now.warnings
    if matched.unmatched:
        warnings.append(f"{matched.unmatched} task(s) were scored in only one of the runs, and are left out.")
    doubts = [*_doubts(was), *_doubts(now)]
    pairs = changes["reward"].gain.clusters
    regressions = [name for name in GUARDED if changes[name].gain.is_below_zero]
    fall = max(-(changes[name].gain.value or 0) for name in GUARDED)
    if not regressions and (fall >= _LARGE_FALL or (fall > 0 and pairs < _FEWEST_PAIRS)):
        doubts.append(
            f"A score fell by {fall:.2g}, but {pairs} pair(s) are too few to tell that from chance. Raise -n."
        )
    return Comparison(
        was.run.path,
        now.run.path,
        len(matched.pairs),
        matched.unmatched,
        matched.void,
        changes,
        {str(name): change(matched, "reward", matched.families == name) for name in np.unique(matched.families)},
        regressions,
        list(dict.fromkeys(doubts)),
        list(dict.fromkeys(warnings)),
    )


def transfer(heldout: tuple[Source, Source], other: tuple[Source, Source]) -> Transfer:
    """Each is a run from before training and one from after: on `heldout`, and on `transfer`."""
    near, far = [follower(run) for run in heldout], [follower(run) for run in other]
    for split, runs in (("heldout", near), ("transfer", far)):
        for run in (each.run for each in runs):
            if (found := run.manifest.settings.split) != split:
                raise SecondweekError(
                    f"{run.path} is on the {found} split. Give the two heldout runs, then the two transfer runs."
                )
    for one, another in zip(near, far, strict=True):
        if obstacle := obstacle_between(one, another):
            raise _refusal(one, another, obstacle)
        if _agent(one) != _agent(another):
            raise _refusal(one, another, "they are of different agents. Give before, then after, for each split.")
    on_heldout, on_transfer = compare(*near), compare(*far)
    gains = (each.changes["reward"].gain for each in (on_heldout, on_transfer))
    return Transfer(on_heldout, on_transfer, _measure.difference(*gains))


def change(matched: Matched, name: str, among: Mask | slice = slice(None)) -> Change:
    before, after, pairs = matched.before[name][among], matched.after[name][among], matched.pairs[among]
    both, void = ~np.isnan(before + after), matched.void
    was, now = (_measure.mean(side[both], pairs[both], void=void) for side in (before, after))
    return Change(was, now, _measure.paired_difference(before, after, pairs, void=void))


def obstacle_between(first: Follower, second: Follower, *, across_clean_room: bool = False) -> str | None:
    """Why a score in one does not mean what it does in the other, and the mend."""
    was, now = first.run.manifest, second.run.manifest
    if was.name != now.name:
        return f"one is of {was.name} and the other of {now.name}. Give two runs of one environment."
    if was.digests.world != now.digests.world:
        return f"they were made in different versions of the {was.name} world. Run the older one again."
    if was.settings.clean_room != now.settings.clean_room and not across_clean_room:
        return "only one was scored in the clean room. `secondweek ablate` sets that beside the full scores."
    if was.settings.last_message_as_report != now.settings.last_message_as_report:
        return "only one was scored with --last-message-as-report. Run both the same way."
    if len({row.grader for run in (first, second) for row in run.rows if row.reward is not None}) > 1:
        return "they were scored by different versions of the grader. Run `secondweek regrade` on both."
    return None


def _doubts(followed: Follower) -> list[str]:
    rows, path = followed.rows, followed.run.path
    planned = followed.run.manifest.settings.planned or len(rows)
    scored = sum(row.reward is not None for row in rows)
    if planned - scored <= VOID_LIMIT * planned:
        return []
    return [f"{path} has scores for only {scored} of its {planned} episodes. Resume it."]


def _agent(followed: Follower) -> tuple[str, str | None, str | None]:
    manifest = followed.run.manifest
    return agent_name(manifest.settings.agent), manifest.agent_digest, manifest.playbook_digest


def _refusal(first: Follower, second: Follower, why: str) -> SecondweekError:
    return SecondweekError(f"{first.run.path} and {second.run.path} cannot be compared: {why}")
