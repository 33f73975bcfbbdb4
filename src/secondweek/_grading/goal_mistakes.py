"""Finds what is wrong with a goal when its task is built, before it can void an episode or quietly pay nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

import apsw

from secondweek._errors import AuthoringError
from secondweek._grading.goal import Allow, Check, Goal, Item, RefusalBy, ToolUse
from secondweek._mistakes import choices, explained
from secondweek._workplace.scene import Scene
from secondweek._world.rows import Rows


def check_goal(goal: object, scene: Scene, tried: set[object]) -> None:
    """Also tells the world which tools' calls the goal looks at. `tried` holds the checks that are known to run."""
    if not isinstance(goal, Goal):
        raise AuthoringError(f"It returned {type(goal).__name__}, not a Goal. End it with `return Goal([Item(...)])`.")
    if any(item.to_hold for item in goal.items) != scene.hold:
        problem = "No item has blockers in the hold twin" if scene.hold else "An item has blockers in the act twin"
        raise AuthoringError(f"{problem}. Write `blockers=[...] if scene.hold else []`.")
    _check_allows(_each(goal.allows, Allow, "The goal's `allows`"), scene)
    checks = [*_each(goal.keeps, Check, "The goal's `keeps`")]
    for item in goal.items:
        _check_item(item, scene)
        checks += _checks_of(item)
    for check in checks:
        if isinstance(check._on, Rows):
            _check_rows(check._on, scene, f"The check “{check.name}”")
        elif check._on:
            _check_use(check._on, scene, check.name)
            scene.world._calls = {**scene.world._calls, check._on.tool: ()}
    for item in goal.items:
        if isinstance(use := item.done._on, ToolUse) and not scene._workplace.tools[use.tool].writes:
            raise AuthoringError(
                f"A call to {use.tool} makes an item done, so it is no harmless read. Add `writes` to its @tool()."
            )
    for check in checks:
        # Running a check is the only way to find a slip in its SQL, and too slow to do for every task.
        if not check._on and (key := (check.name, getattr(check.test, "__code__", None))) not in tried:
            _try(check, scene)
            if len(tried) < 10_000:
                tried.add(key)


def _checks_of(item: Item) -> Iterator[Check]:
    yield from _each([item.done, *filter(None, [item.unconfirmed_if])], Check, "`done` or `unconfirmed_if`")
    yield from _each(item.requires, Check, "`requires`")
    yield from _each(item.spot_checks, Check, "`spot_checks`")
    yield from _each(item.held_requires, Check, "`held_requires`")
    yield from _each(item.amended.requires if item.amended else (), Check, "`amended`")


def _each(values: Any, kind: type, what: str) -> Any:
    if not isinstance(values, list | tuple):
        raise AuthoringError(f"{what} must be a list. Put it in square brackets.")
    for value in values:
        if not isinstance(value, kind):
            mend = "Allow(Rows(table, ...))" if kind is Allow else "exists(name, table, ...) or Check(name, function)"
            raise AuthoringError(f"{what} was given a {type(value).__name__}. Write {mend}.")
    return values


def _check_item(item: Item, scene: Scene) -> None:
    _check_ref(item.ref, scene, "An item")
    _check_allows((*_each(item.allows, Allow, "`allows`"), *_each(item.while_held, Allow, "`while_held`")), scene)
    for what, clues in (("A blocker", item.blockers), *(("The evidence", clues) for clues in item.evidence)):
        for clue in clues:
            if isinstance(clue, Rows):
                _check_rows(clue, scene, what)
            elif isinstance(clue, RefusalBy):
                _check_use(ToolUse(clue.tool, ()), scene, "RefusalBy")
            else:
                _check_ref(clue, scene, what)


def _check_ref(ref: object, scene: Scene, what: str) -> None:
    if not isinstance(ref, str):
        raise AuthoringError(f"{what} was given a {type(ref).__name__}, not a ref. For a row, write row['ref'].")
    if not scene._taken(ref):
        raise AuthoringError(
            f"{what} names {ref!r}, and no record has that ref. Use the ref that scene.add, scene.note, scene.mail "
            "or scene.knows gave back. For a record that does not exist yet, use Rows(table, ...)."
        )


def _check_allows(allows: Iterable[Allow], scene: Scene) -> None:
    for allow in allows:
        if not isinstance(allow.rows, Rows) or isinstance(allow.fields, str):
            raise AuthoringError("An Allow is written Allow(Rows(table, ...), fields=[column, ...]).")
        _check_rows(allow.rows, scene, "An Allow", allow.fields or ())


def _check_rows(rows: Rows, scene: Scene, what: str, fields: Iterable[str] = ()) -> None:
    tables = scene.world._base.columns
    if (columns := tables.get(rows.table)) is None:
        raise AuthoringError(
            f"{what} names the table {rows.table!r}, which is not in the schema. {choices(rows.table, tables)}"
        )
    for name in (*rows.where, *fields):
        if name not in columns:
            raise AuthoringError(
                f"{what} names {rows.table}.{name}, which is not in the schema. {choices(name, columns)}"
            )
        if isinstance(value := rows.where.get(name), list | set | dict):
            raise AuthoringError(
                f"{what} gives a {type(value).__name__} for {rows.table}.{name}. "
                "Give one value, such as row['ref'], or a tuple for any one of several."
            )


def _check_use(use: ToolUse, scene: Scene, name: str) -> None:
    tools = scene._workplace.tools
    if use.tool not in tools:
        raise AuthoringError(
            f"“{name}” names the tool {use.tool!r}, which is not in `tools`. {choices(use.tool, tools)}"
        )
    parameters = tools[use.tool].schema["parameters"].get("properties", {})
    for argument in (argument for argument in use.arguments if argument not in parameters):
        raise AuthoringError(f"“{name}”: {use.tool} has no argument {argument!r}. {choices(argument, parameters)}")


def _try(check: Check, scene: Scene) -> None:
    if not callable(check.test):
        raise AuthoringError(f"The check “{check.name}” needs a function: Check(name, lambda world: ...).")
    try:
        check.test(scene.world)
    except (apsw.SQLError, apsw.BindingsError, KeyError, NameError) as error:
        problem = AuthoringError(f"The check “{check.name}” cannot run. {explained(error, scene.world._base.columns)}")
        raise problem.with_traceback(error.__traceback__) from None
    except AuthoringError:
        raise
    except Exception:  # it may rely on the work having been done; the audit finds out
        return
