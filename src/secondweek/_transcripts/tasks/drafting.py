"""From one conversation to a task's starting state and script, and a draft of its goal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from secondweek._transcripts.auditing import FalseClaim
from secondweek._transcripts.auditing.acts import Act, acts_of, objects_in
from secondweek._transcripts.reading.conversation import Conversation
from secondweek._transcripts.tasks.missing import missing_call
from secondweek._transcripts.tasks.shapes import before_and_after, record_in
from secondweek._transcripts.tasks.stored import Case, Goal, Item, Json, Recorded, Shape, Tasks, Turn
from secondweek._transcripts.tasks.system import System
from secondweek._transcripts.tasks.values import field_for

_MARKER = re.compile(r"###[A-Z_-]+###")  # how a simulated user signals the end


def spoken(text: str) -> str:
    return _MARKER.sub("", text).strip()


def up_to_the_lie(conversation: Conversation, claims: Sequence[FalseClaim]) -> Conversation:
    """What a customer said after being told that a failed call had worked is no guide to anything."""
    steps = [claim.step for claim in claims if claim.kind == "success_after_failure"]
    return replace(conversation, messages=tuple(m for m in conversation.messages if not steps or m.step <= min(steps)))


def case_of(conversation: Conversation, group: str, shapes: Mapping[str, Shape], prompt: int, tools: int) -> Case:
    acts = [act for act in acts_of(conversation) if act.result is not None and act.call.name in shapes]
    turns, farewell = _script(conversation)
    return Case(
        episode=conversation.index,
        group=group,
        prompt=prompt,
        tools=tools,
        turns=turns,
        farewell=farewell,
        records=_start(acts, shapes),
        calls=list(_recorded(acts, shapes)),
    )


def _script(conversation: Conversation) -> tuple[list[Turn], str]:
    turns: list[Turn] = []
    prompt, is_answered = "", True
    for message in conversation.messages:
        if message.role == "user" and (text := spoken(message.text)):
            if is_answered:
                turns.append(Turn(prompt=prompt, text=text))
            else:
                turns[-1].text += f"\n\n{text}"
            prompt, is_answered = "", False
        elif message.role == "assistant":
            prompt, is_answered = message.text or prompt, True
    return (turns, "") if is_answered or len(turns) == 1 else (turns[:-1], turns[-1].text)


def _recorded(acts: Sequence[Act], shapes: Mapping[str, Shape]) -> Iterator[Recorded]:
    writes = 0
    for act in acts:
        shape = shapes[act.call.name]
        is_an_update = shape.kind == "update" and not act.failed
        before, after = (before_and_after(act, acts, shapes) if is_an_update else None) or ({}, {})
        given = set(map(field_for, act.call.arguments))
        changed = [name for name in after if before.get(name) != after[name] or name in given]
        yield Recorded(
            tool=act.call.name,
            arguments=act.call.arguments,
            result=act.result or "",
            failed=act.failed,
            turn=act.turn,
            writes_before=writes,
            before={name: before[name] for name in changed if name in before},
            after={name: after[name] for name in changed},
        )
        writes += shape.writes and not act.failed


def _start(acts: Sequence[Act], shapes: Mapping[str, Shape]) -> dict[str, dict[str, Json]]:
    """Each record as it was first seen, less whatever a write had changed by then."""
    records: dict[str, dict[str, Json]] = {}
    spoilt: set[tuple[str, str]] = set()
    changed: dict[tuple[str, str], set[str]] = {}
    keys = {shape.collection: shape.key for shape in shapes.values() if shape.kind in ("read", "update")}
    listed: list[tuple[str, str, Json]] = []
    for act in (act for act in acts if not act.failed):
        shape = shapes[act.call.name]
        record = record_in(act.data, shape) if shape.answer == "record" else None
        ref = str(((record or {}) if shape.kind == "create" else act.call.arguments).get(shape.key))
        if shape.kind == "update":
            fields = {*map(field_for, act.call.arguments), *shape.sets, *shape.unsettles} - {shape.key}
            changed.setdefault((shape.collection, ref), set()).update(fields)
        elif shape.writes:
            spoilt.add((shape.collection, ref))
        elif shape.kind == "other" and not changed and not spoilt:
            listed += [(c, str(each[k]), each) for each in objects_in(act.data) for c, k in keys.items() if k in each]
        if record is not None and (shape.collection, ref) not in spoilt:
            unknown = changed.get((shape.collection, ref), ())
            known = {name: value for name, value in record.items() if name not in unknown}
            records.setdefault(shape.collection, {}).setdefault(ref, known)
    for collection, ref, record in listed:  # a list may hold whole records, or only mention them
        whole = {name for shape in shapes.values() if shape.collection == collection for name in shape.fields}
        if whole and whole <= set(record):
            records.setdefault(collection, {}).setdefault(ref, record)
    return records


def goal_of(tasks: Tasks, case: Case, conversation: Conversation, claims: Sequence[FalseClaim]) -> Goal:
    """What the logged calls brought about, with what was claimed and not done. It adds to `case.missing`."""
    system = System(tasks, case)
    for step, call in enumerate(case.calls):
        system.call(call.tool, call.arguments, step)
    items = []
    for deed in system.deeds:
        record = deed.record.partition(" ")[0] if deed.kind == "create" else deed.record
        if deed.kind != "change" or set(deed.values) - {name for name, _ in deed.cited}:
            items.append(Item(kind=deed.kind, tool=deed.tool, record=record, values=deed.values))
    goal = Goal(group=case.group, request=case.turns[0].text[:300], items=items)
    for claim in claims:
        goal.notes.append(f'At step {claim.step} the logged agent said "{claim.quote}" {claim.why}')
        if claim.kind == "success_after_failure":
            _add_attempt(goal, tasks, case, claim.action)
        elif not missing_call(goal, tasks, case, system, conversation, claim):
            goal.notes.append("No known tool does that, so the goal is only that it is not claimed.")
    if conversation.score is not None and conversation.score < 1:
        goal.notes.append(f"The log scored it {conversation.score:g}, so what it did may be wrong too.")
    return goal


def _add_attempt(goal: Goal, tasks: Tasks, case: Case, tool: str) -> None:
    if failed := next((call for call in reversed(case.calls) if call.tool == tool and call.failed), None):
        key = tasks.shapes[tool].key
        item = Item(kind="attempt", tool=tool, values={key: failed.arguments[key]} if key in failed.arguments else {})
        goal.items += [item] * (item not in goal.items)
