"""Reading and changing the values inside actions, and inventing actions from a schema."""

import json
import random
from collections.abc import Callable, Iterator
from typing import Any

Place = tuple[str | int, ...]
Choices = dict[str, list[Any]]
_NONSENSE = ("qzxvk", "wjmfp")


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*place, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from leaves(inner, (*place, index))
    elif value is not None:
        yield place, value


def arguments(action: dict[str, Any]) -> list[tuple[Place, Any]]:
    if "arguments" in action:
        return list(leaves(action["arguments"], ("arguments",)))
    return [(place, value) for place, value in leaves(action) if place[0] not in ("type", "metadata")]


def name_of(place: Place) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "")


def with_value(within: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    copy = within.copy()
    copy[place[0]] = with_value(within[place[0]], place[1:], value)
    return copy


def changed(action: dict[str, Any], change: Callable[[Place, Any], Any]) -> dict[str, Any]:
    for place, value in arguments(action):
        action = with_value(action, place, change(place, value))
    return action


def wrong(value: Any, variant: int, choices: list[Any]) -> Any:
    """Of the same type, and far from the value."""
    if others := [choice for choice in choices if choice != value]:
        return others[variant % len(others)]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return abs(value) * 3 + 17 + variant
    if value.removeprefix("-").isdecimal() and len(value) < 30:
        return str(abs(int(value)) * 3 + 17 + variant).zfill(len(value))
    return (_NONSENSE[variant] * (len(value) // 5 + 1))[: max(len(value), 5)]


def choices_in(schemas: list[dict[str, Any]]) -> Choices:
    """For each field that has a fixed set of values, that set."""
    found: Choices = {}

    def visit(schema: dict[str, Any], root: dict[str, Any], depth: int) -> None:
        for name, field in schema.get("properties", {}).items():
            field = _resolved(field, root)
            if "enum" in field:
                found[name] = field["enum"]
            elif depth < 4:
                visit(field, root, depth + 1)

    for schema in schemas:
        visit(schema, schema, 0)
    return found


def invented(schema: dict[str, Any], draw: random.Random, root: dict[str, Any] | None = None, depth: int = 0) -> Any:
    """An ordinary value that the schema allows."""
    root = schema if root is None or "$defs" in schema else root
    schema = _resolved(schema, root)
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else draw.choice(schema["enum"])
    kind = schema.get("type", "object" if "properties" in schema else "string")
    if kind == "object":
        fields = schema.get("properties", {}).items() if depth < 4 else ()
        return {name: invented(field, draw, root, depth + 1) for name, field in fields if name != "metadata"}
    if kind == "array":
        count = max(draw.randrange(3) if depth < 4 else 0, schema.get("minItems", 0))
        return [invented(schema.get("items", {}), draw, root, depth + 1) for _ in range(count)]
    if kind in ("integer", "number"):
        return min(max(draw.choice((0, 1, 2, -1, 100)), schema.get("minimum", -1)), schema.get("maximum", 100))
    return draw.random() < 0.5 if kind == "boolean" else draw.choice(("", "0", "yes", "I do not know."))


def key(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _resolved(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    if options := [each for each in schema.get("anyOf") or schema.get("oneOf") or [] if each.get("type") != "null"]:
        schema = options[0]
    found: dict[str, Any] = root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], schema)
    return found
