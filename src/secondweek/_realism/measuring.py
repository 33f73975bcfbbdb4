"""The win rate, and the two checks on it: real against real, and topic alone."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from secondweek import _measure
from secondweek._agents import chat
from secondweek._analysis.episodes import labels
from secondweek._analysis.realism import FORMAT, LOCAL, Realism
from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._measure.estimates import Floats
from secondweek._realism import classifier, model_judge
from secondweek._realism.alike import Transcript
from secondweek._realism.classifier import Pairs
from secondweek._realism.model_judge import Judged

FEWEST_PAIRS = 10
_TOPIC_SEPARATES_BELOW = 0.15  # the win rate of a judge that is given nothing else
_MOST_UNJUDGED = 0.1


@dataclass(frozen=True, slots=True)
class Judge:
    name: str = LOCAL
    model: chat.Model | None = None
    workers: int = 1


def measure(
    ours: Sequence[Transcript], real: Sequence[Transcript], judge: Judge, progress: Callable[[int, int], None]
) -> Realism:
    """Both are in a random order."""
    ours, real = _apart(ours, real)
    pairs = list(zip(ours, real, strict=False))
    if len(pairs) < FEWEST_PAIRS:
        raise SecondweekError(
            f"There are {len(ours)} episodes of ours and {len(real)} real ones. Give at least {FEWEST_PAIRS} of each."
        )
    controls = list(zip(real[::2], real[1::2], strict=False))[: len(pairs)]
    done = itertools.count(1)

    def judged(these: Pairs) -> Judged:
        if judge.model is None:
            return Judged(classifier.wins(these), classifier.cues(these), None)
        return model_judge.judge(these, judge.model, judge.workers, lambda: progress(next(done), total))

    total = len(pairs) + len(controls)
    main = judged(pairs)
    if np.isnan(main.wins).all():
        raise SecondweekError("The judge gave no readable answer. Use a model with a longer context, or --judge local.")
    win_rate, control = _rate(main.wins, pairs), _rate(judged(controls).wins, controls)
    topic = classifier.topic(pairs)
    on_topic = _rate(classifier.wins(pairs, topic), pairs)

    doubts = []
    if (on_topic.value or 0) < _TOPIC_SEPARATES_BELOW:
        words = ", ".join(cue.text for cue in classifier.cues(pairs, topic))
        doubts.append(
            f"Topic alone separates the two sets{words and f' ({words})'}, so this says little about realism. "
            "Use production transcripts of the same workflow."
        )
    if not control.interval or not control.interval[0] <= 0.5 <= control.interval[1]:
        doubts.append("Real against real did not come out near a half, so this judge cannot be trusted on these.")
    if win_rate.void > _MOST_UNJUDGED * len(pairs):
        doubts.append(f"The judge gave no readable answer on {win_rate.void} of {len(pairs)} pairs.")
    if main.chose_first is not None and abs(main.chose_first - 0.5) > 0.4:
        doubts.append("The judge nearly always chose by position, which gives a half whatever the transcripts hold.")
    if win_rate.interval and win_rate.interval[0] > 0.5:
        doubts.append("Ours are taken for real more often than the real ones, so the judge can tell them apart.")
    return Realism(FORMAT, judge.name, win_rate, control, on_topic, tuple(main.cues), tuple(doubts))


def _apart(ours: Sequence[Transcript], real: Sequence[Transcript]) -> tuple[list[Transcript], list[Transcript]]:
    """A conversation that is in both sets, as when a log is set against itself, goes to one of them."""
    shared = {each.group for each in real}
    order = [each.group for each in ours if each.group in shared]
    to_ours, to_real = set(order[::2]), set(order[1::2])
    return [each for each in ours if each.group not in to_real], [each for each in real if each.group not in to_ours]


def _rate(wins: Floats, pairs: Pairs) -> Estimate:
    return _measure.mean(wins, labels(ours.group for ours, _ in pairs), void=int(np.isnan(wins).sum()))
