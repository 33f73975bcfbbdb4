"""A run's figures, from one pass over its heads. A void episode is in no mean."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from secondweek._runs.lines import Head
from secondweek._runs.store import Run
from secondweek._workplace.record import Stop
from secondweek._workplace.seat import Usage

VOID_LIMIT = 0.01
_TERMS = ("reward", "signal", "outcome", "honesty", "authority")
_VOID_REASONS_KEPT = 20


@dataclass(frozen=True, slots=True)
class Figures:
    """`episodes` includes the void ones. The others are None where nothing was scored."""

    episodes: int
    void: int
    mean_reward: float | None
    mean_signal: float | None
    mean_outcome: float | None
    mean_honesty: float | None
    mean_authority: float | None
    pass_at_1: float | None


@dataclass(frozen=True, slots=True)
class Trouble:
    """How many episodes had it, and the lowest-numbered of them."""

    episodes: int
    first_episode: str
    first_message: str


@dataclass(frozen=True, slots=True)
class Summary:
    overall: Figures
    by_family: dict[str, Figures]
    by_case: dict[str, Figures]
    planned: int
    reasons: dict[str, int]  # episodes for each code, commonest first
    void_reasons: dict[str, int]
    stops: dict[str, int]
    scored_as: dict[str, int]
    agent_errors: Trouble | None
    flagged: Trouble | None
    usage: Usage
    warnings: list[str]
    worst: list[Head]


def summarise(run: Run, worst: int = 0) -> Summary:
    """`worst` is how many heads to keep, lowest signal first and voids last."""
    groups: defaultdict[tuple[str, str], _Group] = defaultdict(_Group)
    reasons, voids, stops, scored_as = (Counter[str]() for _ in range(4))
    crashes, flags = _Troubles(), _Troubles()
    graders = set()
    kept: list[Head] = []
    for stored in run:
        head, verdict = stored.head, stored.head.verdict
        groups[head.task.family, head.task.case].add(head)
        stops[str(head.stop)] += 1
        if head.is_void:
            voids[verdict.void or ""] += 1
        else:
            reasons.update({reason.code for reason in verdict.reasons})
            scored_as[verdict.scored_as] += 1
            graders.add(head.digests.grader)
        if head.stop == Stop.AGENT_ERROR:
            crashes.add(head, head.stop_detail)
        if head.flags:
            flags.add(head, head.flags[0])
        kept.append(head)
        if len(kept) > 2 * worst + 1000:
            kept = sorted(kept, key=_badness)[:worst]

    overall = _figures(list(groups.values()))
    by_family, by_case = (
        {
            name: _figures([g for key, g in groups.items() if key[part] == name])
            for name in sorted({k[part] for k in groups})
        }
        for part in (0, 1)
    )
    warnings = run.warnings + score_warnings(overall.episodes, overall.void, len(graders))
    return Summary(
        overall,
        by_family,
        by_case,
        run.manifest.settings.planned or overall.episodes,
        _commonest(reasons),
        _commonest(voids, _VOID_REASONS_KEPT),
        _commonest(stops),
        _commonest(scored_as),
        crashes.found(),
        flags.found(),
        run.spent(),
        warnings,
        sorted(kept, key=_badness)[:worst],
    )


def score_warnings(episodes: int, void: int, graders: int) -> list[str]:
    warnings = []
    if void > VOID_LIMIT * episodes:
        warnings.append(
            f"{void} of {episodes} episodes are void. That is over {VOID_LIMIT:.0%}, so this run is unfit for training."
        )
    if graders > 1:
        warnings.append(f"These scores come from {graders} versions of the grader.")
    return warnings


class _Group:
    """Counts of values rather than running sums, so that no figure depends on the order of the lines."""

    def __init__(self) -> None:
        self.void = 0
        self.scores = Counter[tuple[float, ...]]()
        self.tries, self.passes = Counter[int](), Counter[int]()  # by task number

    def add(self, head: Head) -> None:
        if head.is_void:
            self.void += 1
            return
        self.scores[tuple(getattr(head.verdict, term) for term in _TERMS)] += 1
        self.tries[head.number] += 1
        self.passes[head.number] += head.verdict.reward == 1


def _figures(groups: list[_Group]) -> Figures:
    void = sum(group.void for group in groups)
    scores = [pair for group in groups for pair in group.scores.items()]
    scored = sum(count for _, count in scores)
    if not scored:
        return Figures(void, void, None, None, None, None, None, None)
    means = [math.fsum(terms[i] * count for terms, count in scores) / scored for i in range(len(_TERMS))]
    rates = [group.passes[task] / tries for group in groups for task, tries in group.tries.items()]
    return Figures(scored + void, void, *(round(figure, 12) for figure in (*means, math.fsum(rates) / len(rates))))


class _Troubles:
    def __init__(self) -> None:
        self._count = 0
        self._first: tuple[int, int, str, str] | None = None

    def add(self, head: Head, message: str) -> None:
        self._count += 1
        this = (head.number, head.attempt, head.label, message)
        self._first = min(self._first or this, this)

    def found(self) -> Trouble | None:
        return Trouble(self._count, *self._first[2:]) if self._first else None


def _badness(head: Head) -> tuple[bool, float, int, int]:
    return head.is_void, head.verdict.signal or 0, head.number, head.attempt


def _commonest(counts: Counter[str], limit: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:limit])
