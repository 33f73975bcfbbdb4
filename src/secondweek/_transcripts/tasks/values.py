"""Comparing the values in calls, records and goals."""

import ast
import json
import operator
from collections.abc import Callable
from typing import Any

from secondweek._grading.prose import english
from secondweek._transcripts.auditing.words import pieces
from secondweek._transcripts.tasks.stored import Json

_PROSE = english.words("summary reason note comment message body text description thought explanation subject content")
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def canonical(value: Any) -> str:
    """Alike for values that differ only in letter case, in the order of a list, or as 1 and 1.0 do."""
    if isinstance(value, dict):
        given = (f"{json.dumps(key)}:{canonical(part)}" for key, part in sorted(value.items()) if part is not None)
        return "{" + ",".join(given) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted(map(canonical, value))) + "]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(" ".join(str(value).lower().split()))


def is_part_of(given: Any, held: Any) -> bool:
    """Whether a record's value says all that an argument does. It may say more, such as each item's price."""
    if isinstance(given, dict) and isinstance(held, dict):
        return all(key in held and is_part_of(part, held[key]) for key, part in given.items())
    if isinstance(given, list) and isinstance(held, list):
        pairs = (any(is_part_of(part, other) for other in held) for part in given)
        return len(given) == len(held) and all(pairs) and all(any(is_part_of(p, o) for p in given) for o in held)
    return canonical(given) == canonical(held)


def meets(given: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and list(wanted) == ["any_of"] and isinstance(wanted["any_of"], list):
        return any(meets(given, option) for option in wanted["any_of"])
    if isinstance(wanted, dict) and list(wanted) == ["not"]:
        return not is_part_of(given, wanted["not"])
    return canonical(given) == canonical(wanted)


def is_prose(name: str, value: Any) -> bool:
    return isinstance(value, str) and not _PROSE.isdisjoint(pieces(name)[-1:])


def without_prose(arguments: Json) -> Json:
    """Wording is the agent's own affair."""
    return {name: value for name, value in arguments.items() if value is not None and not is_prose(name, value)}


def field_for(argument: str) -> str:
    return argument.removeprefix("new_")


def worked_out(expression: Any) -> float | None:
    """The value of plain arithmetic, or None for anything else."""

    def value(node: ast.expr) -> float:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return float(node.value)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -value(node.operand)
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        raise ValueError

    if not isinstance(expression, str) or len(expression) > 500 or expression.strip("0123456789+-*/(). "):
        return None
    try:
        return round(value(ast.parse(expression.strip(), mode="eval").body), 2)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError):
        return None
