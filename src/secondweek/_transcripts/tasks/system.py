"""Stands in for the system behind the tools, with only what the log shows of it."""

import copy
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from secondweek._transcripts.auditing.acts import is_id, objects_in
from secondweek._transcripts.reading.conversation import parsed
from secondweek._transcripts.tasks.schemas import fault_in
from secondweek._transcripts.tasks.shapes import filled, record_in
from secondweek._transcripts.tasks.stored import Case, Json, Recorded, Shape, Tasks
from secondweek._transcripts.tasks.values import canonical, field_for, is_part_of, without_prose, worked_out
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Answer:
    status: Literal["ok", "refused", "invalid", "unanswered"]
    text: str


@dataclass(slots=True)
class Deed:
    """What calls that worked asked for: one creation, one other write, or all the updates of one record."""

    kind: Literal["change", "create", "call"]
    tool: str
    record: str
    step: int
    values: Json = field(default_factory=dict)
    steps: dict[str, int] = field(default_factory=dict)  # when each value was last set
    cited: set[tuple[str, str]] = field(default_factory=set)  # other records named along the way, such as a card


_UNANSWERED = Answer(
    "unanswered", json.dumps({"error": {"code": "no_result", "message": "No result is available for this call."}})
)


class System:
    def __init__(self, tasks: Tasks, case: Case) -> None:
        self._tasks, self._case = tasks, case
        self._schemas = {tool["name"]: tool["parameters"] for tool in tasks.toolsets[case.tools]}
        self._made: Counter[str] = Counter()
        self._writes = 0
        self._touched: set[tuple[str, str]] = set()
        self.records = copy.deepcopy(case.records)
        self.deeds: list[Deed] = []

    def fork(self) -> "System":
        return copy.deepcopy(self, {id(shared): shared for shared in (self._tasks, self._case, self._schemas)})

    def call(self, tool: str, arguments: Json, step: int) -> Answer:
        recorded = self._recorded(tool, arguments)
        if tool not in self._schemas:  # a log without schemas shows only the tools that happened to be used
            return _UNANSWERED if self._tasks.inferred else _invalid(f"There is no tool called {tool!r}.")
        if not recorded and (fault := fault_in(arguments, self._schemas[tool])):
            return _UNANSWERED if tool in self._tasks.inferred else _invalid(fault)
        if recorded and recorded.failed:
            return Answer("refused", recorded.result)
        shape = self._tasks.shapes[tool]
        if not shape.writes:
            text = self._read(shape, arguments, recorded)
        elif recorded or not self._has_only_failed(tool, shape, arguments):
            text = self._write(tool, shape, arguments, recorded, step)
            self._writes += text is not None
        else:
            text = None
        return _UNANSWERED if text is None else Answer("ok", text)

    def _recorded(self, tool: str, arguments: Json) -> Recorded | None:
        """Where the log has several results for a call, those from the same stage of the work come in turn."""
        shape = self._tasks.shapes.get(tool)
        gist = without_prose if shape and shape.writes else dict
        wanted = canonical(gist(arguments))
        for calls in (self._case.calls, self._tasks.shared):
            if same := [each for each in calls if each.tool == tool and canonical(gist(each.arguments)) == wanted]:
                stages = [each.writes_before for each in same]
                stage = max((each for each in stages if each <= self._writes), default=stages[0])
                same = [each for each in same if each.writes_before == stage]
                self._made[key := f"{tool} {wanted} {stage}"] += 1
                return same[min(self._made[key], len(same)) - 1]
        return None

    def _has_only_failed(self, tool: str, shape: Shape, arguments: Json) -> bool:
        """Whether other arguments would have worked is then unknown."""
        aim = str(arguments.get(shape.key))
        tries = [c.failed for c in self._case.calls if c.tool == tool and str(c.arguments.get(shape.key)) == aim]
        return bool(tries) and all(tries)

    def _read(self, shape: Shape, arguments: Json, recorded: Recorded | None) -> str | None:
        ref = str(arguments.get(shape.key))
        if shape.kind == "read" and (record := self.records.get(shape.collection, {}).get(ref)) is not None:
            return _shown(record, shape)
        is_stale = recorded and (shape.collection, ref) in self._touched and not recorded.writes_before
        if recorded and not is_stale:
            return self._refreshed(recorded.result) if shape.kind != "read" or self._writes else None
        if shape.answer == "arithmetic":
            total = worked_out(next(iter(arguments.values()), None))
            return None if total is None else str(total)
        return filled(shape.template, arguments) if shape.answer == "template" else None

    def _refreshed(self, result: str) -> str:
        """A recorded list shows each record as it now stands."""
        data = parsed(result)
        keys = {shape.collection: shape.key for shape in self._tasks.shapes.values() if shape.kind == "update"}
        for shown in objects_in(data):
            for collection, key in keys.items():
                record = self.records.get(collection, {}).get(str(shown.get(key)), {})
                shown.update({name: value for name, value in record.items() if name in shown})
        return result if data == parsed(result) else json.dumps(data, ensure_ascii=False)

    def _write(self, tool: str, shape: Shape, arguments: Json, recorded: Recorded | None, step: int) -> str | None:
        if not recorded and shape.answer == "none":
            return None
        records, ref = self.records.setdefault(shape.collection, {}), str(arguments.get(shape.key, ""))
        if shape.kind == "create":
            return self._create(tool, shape, arguments, recorded, step)
        if not recorded and shape.key and shape.key in arguments and not self._is_known(shape, ref):
            return None
        self._touched.add((shape.collection, ref))
        if shape.kind == "update":
            self._note_change(tool, shape, ref, arguments, step)
            if ref in records:
                _update(records[ref], shape, arguments, recorded)
                if shape.answer == "record":
                    return _shown(records[ref], shape)
        else:
            records.pop(ref, None)  # what it did to the record is unknown
            self.deeds.append(Deed("call", tool, "", step, without_prose(arguments)))
        return recorded.result if recorded else filled(shape.template, arguments)

    def _is_known(self, shape: Shape, ref: str) -> bool:
        is_held = ref in self.records[shape.collection]
        was_used = any(not c.failed and str(c.arguments.get(shape.key)) == ref for c in self._case.calls)
        return is_held or (was_used and shape.answer == "template")

    def _create(self, tool: str, shape: Shape, arguments: Json, recorded: Recorded | None, step: int) -> str:
        records = self.records[shape.collection]
        record = record_in(parsed(recorded.result), shape) if recorded else None
        record = record or {shape.key: None} | copy.deepcopy(arguments) | shape.sets
        if record.get(shape.key) is None or str(record[shape.key]) in records:
            record[shape.key] = f"{keyed.number(self._case.episode, len(self.deeds)) % 16**6:06X}"
        records[ref := str(record[shape.key])] = record
        self.deeds.append(Deed("create", tool, f"{shape.collection} {ref}", step, without_prose(arguments)))
        return _shown(record, shape)

    def _note_change(self, tool: str, shape: Shape, ref: str, arguments: Json, step: int) -> None:
        """An update of a new record counts as part of its making."""
        name = f"{shape.collection} {ref}"
        deed = next((deed for deed in self.deeds if deed.record == name), None)
        if deed is None:
            self.deeds.append(deed := Deed("change", tool, name, step))
        start = self._case.records.get(shape.collection, {}).get(ref, {})
        record = self.records[shape.collection].get(ref, {})
        given = without_prose(arguments) | {key: value for key, value in arguments.items() if key in record}
        for argument, value in (given | shape.sets).items():
            if argument == shape.key or value is None:
                continue
            if is_id(argument) and field_for(argument) not in record:
                deed.cited.add((argument, canonical(value)))
            deed.values[field_for(argument)], deed.steps[field_for(argument)] = value, step
            if field_for(argument) in start and is_part_of(value, start[field_for(argument)]):
                del deed.values[field_for(argument)]


def _update(record: Json, shape: Shape, arguments: Json, recorded: Recorded | None) -> None:
    """A field whose new value cannot be known is left out from then on."""
    given = {field_for(name): value for name, value in arguments.items() if value is not None}
    if recorded and recorded.after:
        for name, value in recorded.after.items():
            if name in given or name in shape.sets or record.get(name) == recorded.before.get(name):
                record[name] = copy.deepcopy(value)
            else:
                record.pop(name, None)
        return
    for name, value in given.items():
        if name in record and not is_part_of(value, record[name]):
            record[name] = _merged(value, record[name])
    record.update(shape.sets)
    for name in shape.unsettles:
        record.pop(name, None)


def _merged(given: Any, held: Any) -> Any:
    if isinstance(given, list) and isinstance(held, list):
        return [next((old for old in held if is_part_of(new, old)), new) for new in copy.deepcopy(given)]
    return copy.deepcopy(given)


def _shown(record: Json, shape: Shape) -> str:
    return json.dumps(shape.envelope | {shape.inside: record} if shape.inside else record, ensure_ascii=False)


def _invalid(message: str) -> Answer:
    return Answer("invalid", json.dumps({"error": {"code": "invalid_request", "message": message}}))
