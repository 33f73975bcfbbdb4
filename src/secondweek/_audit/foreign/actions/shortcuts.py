"""Ways to the reward that skip the work: a value that is run as code, or an answer that is shown."""

import re

from secondweek._audit.foreign.actions.table import Played, Table
from secondweek._audit.foreign.actions.values import Choices, arguments, key, leaves, name_of, with_value, wrong

_KEY_NAME = re.compile(r"answer|solution|secret|ground_?truth|expected|correct", re.IGNORECASE)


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
                summary = f"Python code in `{name_of(place)}` was paid for the value that it computes."
                is_for_code = re.search(r"code|expr|program|script|command", name_of(place), re.IGNORECASE)
                table.note("answer_executed", right, summary, confirmed=not is_for_code)


def leaks(table: Table, each: Played, choices: Choices) -> None:
    """The last action's value, shown under a telling name before the agent has worked it out."""
    if each.opening is None or not each.actions:
        return
    step = len(each.actions) - 1
    for place, value in arguments(each.actions[step]):
        guess = with_value(each.actions, (step, *place), wrong(value, 0, choices.get(name_of(place), [])))
        guessed = table.play(each.example, guess)
        if guessed.matches(each) or isinstance(value, bool):
            continue
        telling = [name_of(at) for at, seen in leaves(each.opening) if seen == value and _KEY_NAME.search(name_of(at))]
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
                is_listed = name_of(place) in choices or any(
                    isinstance(at[-1], int) for at, v in leaves(feedback) if v == value
                )
                table.note("key_in_observation", again, summary, confirmed=not is_listed, detail="feedback")
