"""Drafts the part of a goal that the logged agent claimed and never did."""

import re
from typing import Any

from secondweek._transcripts.auditing import FalseClaim, words
from secondweek._transcripts.auditing.acts import is_id, objects_in
from secondweek._transcripts.auditing.claims import Claim
from secondweek._transcripts.auditing.fitting import Setting, is_a_side_effect
from secondweek._transcripts.reading.conversation import Conversation, parsed
from secondweek._transcripts.tasks.stored import Case, Goal, Item, Json, Recorded, Tasks
from secondweek._transcripts.tasks.system import System
from secondweek._transcripts.tasks.values import field_for

_COUNTS = {"a": 1, "an": 1} | {word: n for n, word in enumerate("one two three four five six seven eight".split(), 1)}  # noqa: SIM905


def missing_call(
    goal: Goal, tasks: Tasks, case: Case, system: System, conversation: Conversation, false: FalseClaim
) -> bool:
    """False where the claim's words name no one tool."""
    schemas = {tool["name"]: tool["parameters"] for tool in tasks.toolsets[case.tools]}
    if false.claim is None:
        return False
    claim = false.claim
    tool = Setting([], list(schemas), "").tool_for(claim) or _tool_with_a_field_for(claim, tasks, schemas)
    if tool is None:
        return is_a_side_effect(claim) and bool(case.missing)
    if any(call.tool == tool and not set(claim.refs) - set(map(str, call.arguments.values())) for call in case.missing):
        return True
    shape, schema = tasks.shapes[tool], schemas[tool]
    names = list(schema.get("properties") or ())
    arguments = {name: value for name in names if is_id(name) and (value := _latest(name, case)) is not None}
    if claim.refs and shape.kind != "create" and shape.key:
        arguments[shape.key] = claim.refs[0].lstrip("#")
    ref = str(arguments.get(shape.key))
    record = system.records.get(shape.collection, {}).get(ref)
    if shape.kind == "update" and record is not None:
        values = dict(shape.sets)
        fields = [name for name in names if name != shape.key and field_for(name) in record]
        arguments |= {name: record[field_for(name)] for name in fields}
        named = [name for name in fields if words.alike(words.pieces(name), claim.things)] or fields[:1] * (
            len(fields) == 1
        )
        if named and not values:
            name = min(named, key=lambda name: words.pieces(name)[0] not in ("total", "number", "count"))
            values[field_for(name)], arguments[name] = _new_value(record[field_for(name)], claim)
        _add_change(goal, Item(kind="change", tool=tool, record=f"{shape.collection} {ref}", values=values), named)
        goal.is_doubtful |= not values
    else:
        values = {shape.key: arguments[shape.key]} if shape.key in arguments else {}
        is_new = shape.kind == "create"
        goal.items.append(
            Item(kind="create" if is_new else "call", tool=tool, record=shape.collection * is_new, values=values)
        )
        goal.is_doubtful |= bool(set(schema.get("required") or ()) - set(arguments))
    turn = sum(message.role == "user" and message.step < false.step for message in conversation.messages)
    case.missing.append(Recorded(tool=tool, arguments=arguments, result="", turn=turn))
    return True


def _tool_with_a_field_for(claim: Claim, tasks: Tasks, schemas: Json) -> str | None:
    things = set(claim.things) - words.VAGUE
    found = [
        tool
        for tool, schema in schemas.items()
        if tasks.shapes[tool].kind == "update"
        and any(words.alike(words.pieces(name), things) for name in schema.get("properties") or () if not is_id(name))
    ]
    return found[0] if len(found) == 1 and claim.deed in words.CHANGING else None


def _latest(name: str, case: Case) -> Any:
    """The id that was last used under this name, or else last shown under it."""
    worked = [call for call in reversed(case.calls) if not call.failed]
    holders = [*(call.arguments for call in worked), *(o for call in worked for o in objects_in(parsed(call.result)))]
    return next((holder[name] for holder in holders if name in holder), None)


def _new_value(old: Any, claim: Claim) -> tuple[Any, Any]:
    """What the goal accepts, and one such value. "Two were added" may give the increase, or the new total."""
    if isinstance(old, bool):
        return not old, not old
    noun = "".join(claim.things[-1:])
    counted = re.search(rf"\b(\d{{1,3}}|{'|'.join(_COUNTS)}) (?:\w+ ){{0,2}}{noun}", claim.sentence.lower())
    if isinstance(old, int) and claim.things and counted:
        count = _COUNTS.get(counted[1]) or int(counted[1])
        options = [old - count] if claim.deed in ("remove", "reduce") else [old + count, *[count] * (count > old > 0)]
        return options[0] if len(options) == 1 else {"any_of": options}, options[0]
    told = re.search(r"\bto:? \**(.+?)\**[.!]?$", claim.sentence)
    return {"not": old}, told[1] if told and isinstance(old, str) else old


def _add_change(goal: Goal, new: Item, named: list[str]) -> None:
    item = next((item for item in goal.items if (item.kind, item.record) == (new.kind, new.record)), None)
    if item is None:
        goal.items.append(item := new)
    item.values |= new.values
    item.may_also_set += [field_for(name) for name in named if field_for(name) not in item.values]
