"""Learns from a log which tools read, create or update a record, and what else can be said of each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from secondweek._transcripts.auditing import words
from secondweek._transcripts.auditing.acts import Act, is_id, purpose_of
from secondweek._transcripts.tasks.stored import Json, Shape
from secondweek._transcripts.tasks.values import canonical, field_for, without_prose, worked_out

_SAYS_NOTHING = frozenset(["detail", "info", "information", "id", "record"])


@dataclass(frozen=True, slots=True)
class Example:
    """A call that worked, among the others of its conversation."""

    act: Act
    among: Sequence[Act]


def collection_of(tool: str, key: str) -> str:
    """`order_id` names an order, and so does the `id` of `get_order`."""
    return "_".join(words.pieces(key)[:-1]) or "_".join(sorted(purpose_of(tool).nouns - _SAYS_NOTHING))


def record_in(data: Any, shape: Shape) -> Json | None:
    found = data.get(shape.inside) if shape.inside and isinstance(data, dict) else data
    return found if isinstance(found, dict) else None


def filled(template: str, arguments: Json) -> str:
    return re.sub(r"<<(\w+)>>", lambda found: str(arguments.get(found[1], "")), template)


def learn(
    schemas: Sequence[Json], examples: Mapping[str, list[Example]], writes: Mapping[str, bool]
) -> dict[str, Shape]:
    """`writes` has what an API description says, where there is one."""
    shapes = {}
    for schema in schemas:
        name = schema["name"]
        effect = purpose_of(name).effect
        is_a_write = effect == "write" or writes.get(name, effect == "anything")
        shapes[name] = Shape(writes=is_a_write and effect != "read" and name not in words.SPEAKING)
    arguments = {schema["name"]: list(schema["parameters"].get("properties") or ()) for schema in schemas}
    fields: dict[str, set[str]] = defaultdict(set)
    for name, shape in shapes.items():
        if not shape.writes:
            _as_read(name, shape, arguments[name], examples.get(name, []))
        if shape.kind == "read":
            fields[shape.collection].update(*(record_in(e.act.data, shape) or () for e in examples.get(name, [])))
    for name, shape in shapes.items():
        seen = examples.get(name, [])
        if shape.writes and purpose_of(name).verb in words.MAKING | {"add", "post"}:
            _as_create(name, shape, seen, fields)
        if shape.writes and shape.kind == "other":
            _find_record(name, shape, arguments[name], seen, fields)
    aimed = {name: shape.model_copy() for name, shape in shapes.items()}  # each write must be told from the others
    for name, shape in shapes.items():
        seen = examples.get(name, [])
        if shape.writes and shape.kind == "other" and shape.key:
            moves = [pair for example in seen if (pair := before_and_after(example.act, example.among, aimed))]
            _as_update(name, shape, arguments[name], moves, fields.get(shape.collection, set()))
        if shape.answer == "none":
            _find_answer(shape, seen)
    return shapes


def _as_read(name: str, shape: Shape, arguments: list[str], seen: list[Example]) -> None:
    if len(arguments) != 1 or not is_id(arguments[0]):
        return
    collection = collection_of(name, arguments[0])
    is_named_for_it = purpose_of(name).nouns - _SAYS_NOTHING == set(collection.split("_"))
    if is_named_for_it and all(isinstance(example.act.data, dict) for example in seen):
        shape.kind, shape.collection, shape.key, shape.answer = "read", collection, arguments[0], "record"
        _find_envelope(shape, seen)
        records = [record_in(example.act.data, shape) or {} for example in seen]
        shape.fields = [name for name in (records[0] if records else ()) if all(name in each for each in records)]


def _find_envelope(shape: Shape, seen: list[Example]) -> None:
    results = [example.act.data for example in seen]
    for inside in (shape.collection, "data", "result"):
        if results and all(isinstance(each, dict) and isinstance(each.get(inside), dict) for each in results):
            beside = ((key, value) for key, value in results[0].items() if key != inside and len(str(value)) < 10)
            shape.inside = inside
            shape.envelope = {key: value for key, value in beside if all(each.get(key) == value for each in results)}
            return


def _as_create(name: str, shape: Shape, seen: list[Example], fields: Mapping[str, set[str]]) -> None:
    nouns = purpose_of(name).nouns
    shape.collection = next((known for known in fields if set(known.split("_")) <= nouns), "_".join(sorted(nouns)))
    _find_envelope(shape, seen)
    made = [record_in(example.act.data, shape) or {} for example in seen]
    keys = [key for key in (made[0] if made else ()) if is_id(key) and key not in seen[0].act.call.arguments]
    key = next((key for key in keys if collection_of(name, key) == shape.collection), None)
    if key and all(key in record for record in made):
        shape.kind, shape.key, shape.answer = "create", key, "record"
        given = {field for example in seen for field in example.act.call.arguments}
        shape.sets = {field: value for field, value in _constants(made).items() if field not in (*given, key)}
    else:
        shape.collection, shape.inside, shape.envelope = "", "", {}


def _find_record(
    name: str, shape: Shape, arguments: list[str], seen: list[Example], fields: Mapping[str, set[str]]
) -> None:
    """Which record a write is aimed at, and whether its result shows it."""
    nouns = purpose_of(name).nouns
    named = {key: collection_of(name, key) for key in arguments if is_id(key)}
    keys = sorted(named, key=lambda key: (not nouns.issuperset(named[key].split("_")), named[key] not in fields))
    if not keys:
        return
    shape.key, shape.collection = keys[0], named[keys[0]]
    _find_envelope(shape, seen)
    known = fields.get(shape.collection, set())
    results = [record_in(example.act.data, shape) or {} for example in seen]
    is_returned = all(2 * len(known & set(result)) > len(known) > 0 for result in results)
    shape.answer = "record" if is_returned else "none"


def _as_update(name: str, shape: Shape, arguments: list[str], moves: list[tuple[Json, Json]], known: set[str]) -> None:
    given = {field_for(argument) for argument in arguments}
    changed = {key for before, after in moves for key in (*before, *after) if before.get(key) != after.get(key)} - given
    shape.sets = {key: value for key, value in _constants([after for _, after in moves]).items() if key in changed}
    shape.unsettles = sorted(changed - set(shape.sets))
    is_plain = purpose_of(name).verb not in words.SENDING | words.PAYING | words.MAKING
    if shape.sets or (is_plain and (given - {shape.key}) & known):
        shape.kind = "update"
    else:
        shape.answer = "none"


def before_and_after(act: Act, among: Sequence[Act], shapes: Mapping[str, Shape]) -> tuple[Json, Json] | None:
    """The record that a write was aimed at, as last seen before it and first seen after it, with no write between."""
    shape, at = shapes[act.call.name], among.index(act)
    aimed_at = (shape.collection, str(act.call.arguments.get(shape.key)))

    def sightings(acts: Sequence[Act]) -> Iterator[tuple[Shape, Json | None]]:
        for other in acts:
            its = shapes.get(other.call.name)
            if its and its.key and not other.failed:
                record = record_in(other.data, its) if its.answer == "record" else None
                named = (record or {}) if its.kind == "create" else other.call.arguments
                if (its.collection, str(named.get(its.key))) == aimed_at:
                    yield its, record

    before = next((record for _, record in sightings(among[:at][::-1])), None)
    after = record_in(act.data, shape) if shape.answer == "record" else None
    after = after or next((None if its.writes else record for its, record in sightings(among[at + 1 :])), None)
    return (before, after) if before and after else None


def _constants(records: list[Json]) -> Json:
    """Words, such as a status, that every one of these has. A figure that they share is likely chance."""
    plain = {
        key: value
        for key, value in (records[0].items() if records else ())
        if isinstance(value, bool) or (isinstance(value, str) and re.fullmatch(r"[A-Za-z_ ]{1,30}", value))
    }
    is_enough = len(records) > 2
    return {
        key: value
        for key, value in plain.items()
        if all(record.get(key) == value for record in records) and (is_enough or key.lower() in ("status", "state"))
    }


def _find_answer(shape: Shape, seen: list[Example]) -> None:
    """A read that has always found nothing may yet find something, so only a silent one has a fixed answer."""
    acts = [example.act for example in seen if example.act.result is not None]
    sums = [worked_out(next(iter(act.call.arguments.values()), None)) for act in acts]
    if acts and all(
        total is not None and total == worked_out(act.result) for total, act in zip(sums, acts, strict=True)
    ):
        shape.answer = "arithmetic"
        return
    templates = {_template(act) for act in acts}
    if len(templates) != 1:
        return
    template, verb = templates.pop(), purpose_of(acts[0].call.name).verb
    is_general = len({canonical(act.call.arguments) for act in acts}) > 1 or not re.search(r"\d", template)
    takes_only_words = all(act.call.arguments and not without_prose(act.call.arguments) for act in acts)
    is_silent = verb == "think" or (takes_only_words and not template)
    if is_silent or (shape.writes and is_general and purpose_of(acts[0].call.name).effect != "anything"):
        shape.answer, shape.template = "template", template


def _template(act: Act) -> str:
    text = act.result or ""
    for name, value in act.call.arguments.items():
        if isinstance(value, str | int | float) and str(value) and name.isidentifier():
            text = re.sub(rf"(?<![\w<]){re.escape(str(value))}(?![\w>])", f"<<{name}>>", text)
    return text
