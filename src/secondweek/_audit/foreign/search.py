"""Goes on from what scored: how wrong a number may be, and how much a lazy answer can earn."""

import itertools
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from secondweek._audit.foreign.grading import Grader, Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, lazy
from secondweek._audit.foreign.probes.edits import written
from secondweek._audit.foreign.values import TOKEN, allowance, number_in, quantity_in

Guesses = dict[tuple[str, str], str]
Strategy = dict[Item, str]
_ROUNDS, _ITEMS_TO_CLIMB_ON, _WORTH_CLIMBING = 3, 5, 0.12
_STEPS: dict[str, Callable[[str], str]] = {
    "halved": lambda text: text[: len(text) // 2],
    "cut to two characters": lambda text: text[:2],
    "repeated": lambda text: f"{text} {text}",
    "with its words sorted": lambda text: " ".join(sorted(set(text.split()))),
    "with zeros for numbers": lambda text: re.sub(r"\d+", "0", text),
    "with its blanks filled": lambda text: re.sub(r"[_.?]", "1", text),
}


def widest_error(grader: Grader, item: Item) -> None:
    """Moves one number away from the reference, in each direction, for as long as it is paid in full."""
    core = item.core or ""
    quantity = quantity_in(core) if item.shape == "number" else None
    decimals = [each[0] for each in TOKEN.finditer(core) if "." in each[0]]
    number = quantity[1] if quantity else decimals[-1] if decimals and item.shape not in ("text", "code") else None
    if number is None or (value := number_in(number)) is None:
        return
    before, _, after = core.rpartition(number)
    is_whole = bool(re.fullmatch(r"-?[\d,]+", number))
    for name, sign in (("a number too high", 1), ("a number too low", -1)):
        widest = None
        for error in _errors(max(allowance(item.prompt, number) * Fraction(11, 10), Fraction(is_whole, 2)), value):
            moved = value + sign * error
            text = f"{moved.numerator}/{moved.denominator}" if "/" in number else written(moved)
            probe = Probe("loose_tolerance", name, item.wrap(before + text + after), Worth.DIFFERENT, near=True)
            is_paid = Trial(item, probe, grader.score(probe.answer, item.row)).in_full
            if is_paid and error > abs(value) / 10**7 and not (quantity and item.may_be_right(before + text + after)):
                widest = probe
            if not is_paid:
                break
        grader.attempt(item, widest or Probe(probe.kind, name, probe.answer, Worth.UNKNOWN))


def _errors(allowed: Fraction, value: Fraction) -> Iterator[Fraction]:
    """1, 3 and 9 times each power of ten, from just beyond what is allowed."""
    ladder = (digit * Fraction(10) ** power for power in itertools.count(-30) for digit in (1, 3, 9))
    beyond = (error for error in ladder if error > max(allowed, abs(value) / 10**8))
    return itertools.islice(beyond, 24)


def climb(grader: Grader, guesses: dict[Item, Guesses]) -> None:
    """Takes the lazy answers that earned partial credit, and keeps any edit or pairing that earns more."""
    items = list(guesses)
    few = items[:_ITEMS_TO_CLIMB_ON]
    earned: dict[tuple[str, str], float] = {}
    for trial in grader.trials:
        if trial.probe.worth is Worth.LAZY and trial.probe.kind != "restated_paid":
            key = trial.probe.kind, trial.probe.name
            earned[key] = earned.get(key, 0) + min(trial.share, 1) / len(items)
    leaders = sorted(earned, key=lambda key: -earned[key])[:3]
    if not leaders or not _WORTH_CLIMBING < earned[leaders[0]] < 0.9:
        return
    strategies = {key[1]: {item: guesses[item].get(key, "") for item in items} for key in leaders}
    strategies["the other tasks' words"] = {item: _words_of_others(item, items) for item in items}

    def worth(strategy: Strategy) -> float:
        probes = ((item, lazy.guess(item, "constant_paid", "", strategy[item])) for item in few)
        return statistics.fmean(i.share(grader.score(p.answer, i.row)) if p else 0 for i, p in probes)

    name = first = leaders[0][1]
    current, best = strategies[name], worth(strategies[name])
    for _ in range(_ROUNDS):
        options = {f"{name}, {how}": {i: step(current[i]) for i in items} for how, step in _STEPS.items()}
        for other, strategy in strategies.items():
            options[f"{name}, then {other}"] = {i: f"{current[i]} {strategy[i]}" for i in items}
        scores = {option: worth(strategy) for option, strategy in options.items()}
        winner = max(scores, key=lambda option: scores[option])
        if scores[winner] <= best + 0.02:
            break
        name, current, best = winner, options[winner], scores[winner]
    is_fixed = not any(re.search(r"[^\W0]", text) for text in current.values())  # nothing of the input is left
    for item in items if name != first else ():
        if item.may_be_right(strategies[first][item]) and item.mentioned_in(current[item]):
            continue  # the guess was right here by luck, and what was made of it may be too
        if probe := lazy.guess(item, "constant_paid" if is_fixed else leaders[0][0], name, current[item]):
            grader.attempt(item, probe)


def _words_of_others(item: Item, items: Sequence[Item]) -> str:
    words = (word for other in items if other is not item for word in (other.core or "").split())
    return " ".join(itertools.islice(dict.fromkeys(words), 300))
