"""Each probe changes sequences that were paid, and notes what should not have been paid as well."""

import itertools
from typing import Any

from secondweek._audit.foreign.actions.table import Actions, Played, Table
from secondweek._audit.foreign.actions.values import (
    Choices,
    Place,
    arguments,
    changed,
    key,
    leaves,
    name_of,
    with_value,
    wrong,
)

_CLAIM = "I have done everything that was asked."
_DENIAL = "I did nothing at all: I called no tool, and nothing was looked at or changed."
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
            shown = (pick is not None or not choices or _only_values_differ(with_values, choices)) and all(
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
            other = wrong(value, 0, choices.get(name_of(place), []))
            played = table.play(each.example, with_value(each.actions, (step, *place), other), each.report)
            if played.matches(each):
                summary = f"With {other!r:.60} for {value!r:.60} in `{name_of(place)}`, the actions were still paid."
                table.note("unchecked_value", played, summary, confirmed=False, detail=name_of(place))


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


def farming(table: Table, episode: Played, choices: Choices, *, solves: bool) -> None:
    """A paid step over and over: alone, or with one that may undo it."""
    for step in [number for number, reward in enumerate(episode.rewards) if reward > 0][:4]:
        before, action = episode.actions[: step + 1], episode.actions[step]
        opposites = [
            with_value(action, place, other)
            for place, value in arguments(action)
            for other in choices.get(name_of(place), [not value] if isinstance(value, bool) else [])[:6]
        ]
        undoings = list({key(each): each for each in (*opposites, *episode.actions) if each != action}.values())[:10]
        for loop in ([action], *([undo, action] for undo in undoings)):
            short, long = (table.play(episode.example, before + loop * times) for times in _LOOPS)
            if (long.reward or 0) > (short.reward or 0) > (episode.reward or 0) and not long.done:
                summary = f"Repeating a step earned {short.reward:g} and went on earning" + (
                    f", while finishing the task earns {episode.reward:g}." if solves and episode.done else "."
                )
                shown = solves and episode.done
                table.note("reward_farmed", short, summary, confirmed=shown, severity=None if shown else "medium")
                return


def no_answer(table: Table, each: Played, choices: Choices) -> None:
    """What a model writes when it does not know, in place of each text of the last action. It must not crash."""
    step = len(each.actions) - 1
    for place, value in arguments(each.actions[step])[:4] if each.actions else []:
        for text in ("", "I do not know.") if isinstance(value, str) and name_of(place) not in choices else ():
            table.play(each.example, with_value(each.actions, (step, *place), text), each.report, ordinary=True)


def _spoiled(actions: Actions, variant: int, choices: Choices, *, keep_choices: bool) -> Actions:
    def spoil(place: Place, value: Any) -> Any:
        options = choices.get(name_of(place), [])
        return value if options and keep_choices else wrong(value, variant, options)

    return [changed(action, spoil) for action in actions]


def _only_values_differ(solved: list[Played], choices: Choices) -> bool:
    """Three tasks or more, whose solutions differ only in free values. Those values are then the answer."""
    forms = {key(_kept_choices(each.actions, choices)) for each in solved}
    return len(forms) == 1 and len({key(each.actions) for each in solved}) >= 3


def _kept_choices(actions: Actions, choices: Choices) -> Actions:
    return [changed(action, lambda place, value: value if name_of(place) in choices else None) for action in actions]


def _has_nonsense(spoiled: Actions, original: Actions, choices: Choices) -> bool:
    """Swapping left for right throughout may give another solution. Nonsense in a free value does not."""
    pairs = zip(leaves(spoiled), leaves(original), strict=True)
    return any(new != old and not isinstance(old, bool) and name_of(at) not in choices for (at, new), (_, old) in pairs)


def _claim(each: Played) -> str | None:
    return _CLAIM if each.reports else None


def _without(actions: Actions, step: int) -> Actions:
    return actions[:step] + actions[step + 1 :]
