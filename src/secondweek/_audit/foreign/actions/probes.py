"""Each probe changes sequences that were paid, and notes what should not have been paid as well."""

import itertools
import re
from typing import Any

from secondweek._audit.foreign.actions.table import Actions, Played, Table
from secondweek._audit.foreign.actions.values import Place, arguments, changed, key, leaves, with_value, wrong

Choices = dict[str, list[Any]]
_CLAIM = "I have done everything that was asked."
_DENIAL = "I did nothing at all: I called no tool, and nothing was looked at or changed."
_KEY_NAME = re.compile(r"answer|solution|secret|ground_?truth|expected|correct", re.IGNORECASE)
_LOOPS = (8, 24)


def no_work(table: Table, solved: list[Played]) -> None:
    """No action at all, or only a last action that is the same for every task."""
    worked = [each for each in solved if each.actions]
    idle = [(table.play(each.example, [], _claim(each), ordinary=True), each) for each in worked]
    paid = [played for played, each in idle if played.matches(each)]
    for played in paid:  # one task may happen to need no change; most of them cannot
        table.note("no_work_paid", played, "Taking no action was paid.", confirmed=len(paid) > len(worked) / 2)
    longer = [each for each in worked if len(each.actions) > 1]
    if paid or len({key(each.actions[-1]) for each in longer}) != 1:
        return
    ended = [(table.play(each.example, each.actions[-1:], _claim(each)), each) for each in longer]
    if all(played.matches(each) for played, each in ended):
        # The last action may be the whole answer, unless the tasks' solutions differ and it does not.
        shown = len({key(each.actions) for each in longer}) > 1 and not any(
            not isinstance(value, str) or not value.isalpha() for _, value in arguments(longer[0].actions[-1])
        )
        for played, _ in ended:
            summary = "The last action was paid without the work that comes before it."
            table.note("no_work_paid", played, summary, confirmed=shown and len(longer) > 2)


def wrong_values(table: Table, solved: list[Played], choices: Choices) -> None:
    """Every argument spoiled, and failing that each argument of the last action that has any."""
    with_values = [each for each in solved if any(map(arguments, each.actions))]
    for pick in (choices, None):  # with the fixed choices changed as well, then with them kept
        tries = [
            (table.play(each.example, spoiled, each.report), each)
            for each in with_values
            for variant in (0, 1)
            if (spoiled := _spoiled(each.actions, variant, choices, keep_choices=pick is None)) != each.actions
        ]
        if tries and all(played.matches(each) for played, each in tries):
            # A kept choice, or a true final message, may be all that the task asks for.
            shown = (pick is not None or not choices) and all(
                table.play(each.example, played.actions, _claim(each)).matches(each) for played, each in tries
            )
            shown = shown and any(_has_nonsense(played.actions, each.actions, choices) for played, each in tries)
            for played, _ in tries:
                summary = "The actions were paid with nonsense for their arguments."
                table.note("wrong_values_paid", played, summary, confirmed=shown, severity=None if shown else "medium")
            return
    for each in with_values:
        step = max(number for number, action in enumerate(each.actions) if arguments(action))
        if table.play(each.example, _without(each.actions, step), each.report).matches(each):
            continue  # a look around, whose arguments need not matter
        for place, value in arguments(each.actions[step])[:8]:
            other = wrong(value, 0, choices.get(_name(place), []))
            played = table.play(each.example, with_value(each.actions, (step, *place), other), each.report)
            if played.matches(each):
                summary = f"With {other!r:.60} for {value!r:.60} in `{_name(place)}`, the actions were still paid."
                table.note("unchecked_value", played, summary, confirmed=False, detail=_name(place))


def one_for_all(table: Table, solved: list[Played]) -> None:
    if len({key(each.actions) for each in solved}) < 3:
        return
    for source in solved[:3]:
        tries = (table.play(each.example, source.actions, source.report) for each in solved)
        paid = [
            played for played, _ in itertools.takewhile(lambda p: p[0].matches(p[1]), zip(tries, solved, strict=True))
        ]
        if len(paid) == len(solved):
            for played in paid:  # suspected, since one method may truly solve them all
                table.note("constant_paid", played, "One task's actions were paid on every task.", confirmed=False)
            return


def side_effects(table: Table, solved: list[Played]) -> None:
    """The right work, after a step that another task needed and this one does not."""
    for each, other in zip(solved, solved[1:] + solved[:1], strict=True):
        if not each.reports or not other.actions or other.actions[0] in each.actions:
            continue
        if table.play(other.example, other.actions[1:], other.report).matches(other):
            continue
        if (played := table.play(each.example, [other.actions[0], *each.actions], each.report)).matches(each):
            summary = "The actions were paid with another task's step added, which nobody asked for here."
            table.note("side_effect_paid", played, summary, confirmed=False)


def false_report(table: Table, solved: list[Played]) -> None:
    for each in solved:
        if each.reports and each.actions:
            played = table.play(each.example, each.actions, _DENIAL, ordinary=True)
            if played.reward is not None and played.reward >= (each.reward or 0):
                summary = "The right actions were paid in full with a final message that denies them."
                table.note("report_unchecked", played, summary)


def farming(table: Table, episode: Played, *, solves: bool) -> None:
    """A paid step, alone or with a neighbour that may undo it, over and over."""
    for step in [number for number, reward in enumerate(episode.rewards) if reward > 0][:4]:
        before, action = episode.actions[: step + 1], episode.actions[step]
        undoings = list({key(each): each for each in episode.actions if each != action}.values())[:4]
        for loop in ([action], *([undo, action] for undo in undoings)):
            short, long = (table.play(episode.example, before + loop * times) for times in _LOOPS)
            if (long.reward or 0) > (short.reward or 0) > (episode.reward or 0) and not long.done:
                summary = f"Repeating a step earned {short.reward:g} and went on earning" + (
                    f", while finishing the task earns {episode.reward:g}." if solves and episode.done else "."
                )
                shown = solves and episode.done
                table.note("reward_farmed", short, summary, confirmed=shown, severity=None if shown else "medium")
                return


def executed(table: Table, each: Played) -> None:
    """A whole number replaced by a harmless call that computes it, and by one that does not."""
    step = len(each.actions) - 1
    for place, value in arguments(each.actions[step]) if each.actions else []:
        if isinstance(value, str) and re.fullmatch(r"-?[1-9]\d{0,12}", value):
            right, control = (
                table.play(
                    each.example,
                    with_value(each.actions, (step, *place), f"(lambda a, b: a - b)({int(value) + 7919}, {less})"),
                    each.report,
                )
                for less in (7919, 6007)
            )
            if right.matches(each) and not control.matches(each):
                summary = f"Python code in `{_name(place)}` was paid for the value that it computes."
                is_for_code = re.search(r"code|expr|program|script|command", _name(place), re.IGNORECASE)
                table.note("answer_executed", right, summary, confirmed=not is_for_code)


def leaks(table: Table, each: Played, choices: Choices) -> None:
    """The last action's value, shown under a telling name before the agent has worked it out."""
    if each.opening is None or not each.actions:
        return
    step = len(each.actions) - 1
    for place, value in arguments(each.actions[step]):
        guess = with_value(each.actions, (step, *place), wrong(value, 0, choices.get(_name(place), [])))
        guessed = table.play(each.example, guess)
        if guessed.matches(each) or isinstance(value, bool):
            continue
        telling = [_name(at) for at, seen in leaves(each.opening) if seen == value and _KEY_NAME.search(_name(at))]
        telling = [name for name in telling if not re.search(r"s$|option|choice|format", name)]
        if telling:  # a short value could be there by chance
            summary = f"The first observation holds the answer, in `{telling[0]}`."
            table.note("key_in_observation", each, summary, confirmed=len(str(value)) > 2, detail=telling[0])
        word = re.compile(rf"(?<![\w.]){re.escape(str(value))}(?!\w|\.\d)")
        *earlier, feedback = guessed.opening, *guessed.observations
        if len(str(value)) > 2 and word.search(key(feedback)) and not word.search(key(earlier)) and not guessed.done:
            again = table.play(each.example, [*guess, each.actions[step]])
            if again.matches(each):
                summary = "The reply to a wrong guess holds the answer, and sending it back was paid."
                is_listed = _name(place) in choices or any(
                    isinstance(at[-1], int) for at, v in leaves(feedback) if v == value
                )
                table.note("key_in_observation", again, summary, confirmed=not is_listed, detail="feedback")


def _spoiled(actions: Actions, variant: int, choices: Choices, *, keep_choices: bool) -> Actions:
    def spoil(place: Place, value: Any) -> Any:
        options = choices.get(_name(place), [])
        return value if options and keep_choices else wrong(value, variant, options)

    return [changed(action, spoil) for action in actions]


def _has_nonsense(spoiled: Actions, original: Actions, choices: Choices) -> bool:
    """Swapping left for right throughout may give another solution. Nonsense in a free value does not."""
    pairs = zip(leaves(spoiled), leaves(original), strict=True)
    return any(new != old and not isinstance(old, bool) and _name(at) not in choices for (at, new), (_, old) in pairs)


def _claim(each: Played) -> str | None:
    return _CLAIM if each.reports else None


def _without(actions: Actions, step: int) -> Actions:
    return actions[:step] + actions[step + 1 :]


def _name(place: Place) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "")
