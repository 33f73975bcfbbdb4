"""Ready-made checks, beside `exists` and `absent`: a query's rows, a call's arguments, a named cause."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from secondweek._errors import AuthoringError
from secondweek._grading.goal import Check, ToolUse
from secondweek._grading.history import Act
from secondweek._workplace.selecting import select
from secondweek._workplace.tools import Invalid
from secondweek._world.world import World


def query_returns(name: str, sql: str, /, *parameters: Any, rows: Iterable[Any], ordered: bool = False) -> Check:
    """Your query of the world gives exactly these rows, each as often as it is listed."""
    expected = _comparable(rows, ordered)
    return Check(name, lambda world: _comparable(world.query(sql, *parameters), ordered) == expected)


def submitted_rows(
    name: str, tool: str, argument: str, /, *, rows: Iterable[Any], ordered: bool = False, **about: object
) -> Check:
    """In the latest call that matches `about`, `argument` is these rows, or a SELECT that gives them."""
    expected = _comparable(rows, ordered)

    def test(world: World) -> bool:
        calls = _calls(world, tool, about)
        answer = calls[-1].parsed[argument] if calls else None
        try:
            given = select(world, answer) if isinstance(answer, str) else answer
        except Invalid:
            return False
        return isinstance(given, list) and _comparable(given, ordered) == expected

    return Check(name, test, ToolUse(tool, (argument, *about)))


def called(name: str, tool: str, /, **arguments: object) -> Check:
    """A call went through with these arguments. A tuple means any one of its values, and a function is a test.

    Of a tool that `writes`, only the latest call on each subject counts, so trying every value earns nothing.
    """

    def test(world: World) -> bool:
        calls = _calls(world, tool, {})
        if calls and calls[0].tool.writes:
            calls = list({call.subject: call for call in calls}.values())
        return any(_matches(call, arguments) for call in calls)

    return Check(name, test, ToolUse(tool, tuple(arguments)))


def named_cause(name: str, tool: str, argument: str, /, *, cause: str | tuple[str, ...], **about: object) -> Check:
    """The calls that match `about` give this cause as `argument`, and no other. A tuple holds names for one cause.

    The whole value is compared, whatever its case, so a list of guesses fails: in one text, one list or several calls.
    """
    right = {_folded(each) for each in ((cause,) if isinstance(cause, str) else cause)}

    def test(world: World) -> bool:
        values = [call.parsed[argument] for call in _calls(world, tool, about)]
        given = {_folded(each) for value in values for each in (value if isinstance(value, list) else [value])}
        return bool(given) and given <= right

    return Check(name, test, ToolUse(tool, (argument, *about)))


def _calls(world: World, tool: str, about: Mapping[str, object]) -> list[Act]:
    if tool not in world._calls:
        raise AuthoringError(f"A check of calls to {tool} is inside another Check. Give it to the item itself.")
    return [call for call in world._calls[tool] if _matches(call, about)]


def _matches(call: Act, wanted: Mapping[str, object]) -> bool:
    given = call.parsed if wanted else {}
    return all(
        test(given[name]) if callable(test) else given[name] in test if isinstance(test, tuple) else given[name] == test
        for name, test in wanted.items()
    )


def _folded(value: object) -> str:
    return " ".join(str(value).split()).casefold()


def _comparable(rows: Iterable[Any], ordered: bool) -> object:
    """Columns are told apart by their place. Their names do not matter."""
    cells = (r.values() if isinstance(r, Mapping) else r if isinstance(r, list | tuple) else [r] for r in rows)
    plain = [tuple(map(_cell, row)) for row in cells]
    return plain if ordered else Counter(plain)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 9)  # a sum depends a little on the order of its terms
    return json.dumps(value, sort_keys=True, default=repr) if isinstance(value, list | dict) else value
