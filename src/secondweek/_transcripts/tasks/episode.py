"""One attempt at a logged task. The agent has the real prompt and tools, and talks to the customer."""

import copy
import json
import threading
from functools import cached_property
from typing import Any

from secondweek._transcripts.reading.conversation import parsed
from secondweek._transcripts.tasks.customer import Customer
from secondweek._transcripts.tasks.stored import Case, Json, Tasks
from secondweek._transcripts.tasks.system import Answer, System
from secondweek._workplace.arguments import UNREADABLE, admit, printable
from secondweek._workplace.episode import TELL, Episode
from secondweek._workplace.record import Record, Result, Step, StepStatus, Stop
from secondweek._workplace.task import Task
from secondweek._workplace.workplace import Budget
from secondweek._world.rows import Change

SAY = "say"
RAW = "$text"  # a stored result is one JSON object, so any other is kept under this key
_BUDGET = Budget()
_STATUSES: dict[str, StepStatus] = {"ok": "ok", "refused": "refused", "invalid": "invalid", "unanswered": "failed"}


class _AsLogged(Result):
    """Its text is what the real tool gave, which need not be JSON."""

    @property
    def data(self) -> dict[str, Any]:
        value = parsed(self.text)
        return value if isinstance(value, dict) else {"result": value}


class LoggedEpisode(Episode):
    is_chat = True

    def __init__(self, task: Task, start: str, tasks: Tasks, case: Case) -> None:
        self._task, self._start = task, start
        self._offered = tasks.toolsets[case.tools]
        prompt = [{"role": "system", "content": text} for text in [tasks.prompts[case.prompt]] if text]
        self._opening = (*prompt, {"role": "user", "content": case.turns[0].text})
        self._system, self._customer = System(tasks, case), Customer(case)
        self._most_calls = max(_BUDGET.calls, 3 * (len(case.calls) + len(case.turns)))
        self._steps: list[Step] = []
        self._flags: list[str] = []
        self._turn = self._calls = self._chars = 0
        self._stop: Stop | None = None
        self._stop_detail = ""
        self._lock = threading.RLock()

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        return copy.deepcopy(self._offered)

    @property
    def record(self) -> Record:
        with self._lock:
            steps, flags = tuple(self._steps), tuple(self._flags)
            return Record(self._task, self._start, self._opening, steps, None, self._stop, self._stop_detail, flags)

    def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        with self._lock:
            if self.done:
                return _error("closed", "This conversation is closed.")
            self._turn += not same_turn
            name, (given, _) = printable(name, 80), admit(arguments, _BUDGET.total_chars)
            if UNREADABLE in given:
                result = _error("invalid_request", f"The arguments could not be read: {given[UNREADABLE]}.")
                self._add(name, given, result, "invalid")
            elif name == SAY and isinstance(given.get("text"), str):
                reply = {"ref": "customer", "body": self._customer.reply(given["text"])}
                self._add(name, given, result := Result(json.dumps({"replies": [reply]}, ensure_ascii=False)))
            else:
                result = self._use(name, given)
            self._calls += 1
            if self._customer.has_left:
                self._end(Stop.REPORTED, "The customer ended the conversation.")
            elif self._calls >= self._most_calls or self._chars >= 4 * _BUDGET.total_chars:
                self._end(Stop.BUDGET)
            return result

    def say(self, text: str) -> str:
        data = self.call(SAY, {"text": printable(text, _BUDGET.total_chars + 1)}).data
        if "error" in data:
            self.tell(text)
        return str(data["error"]["message"] if "error" in data else data["replies"][0]["body"])

    def tell(self, text: str) -> None:
        with self._lock:
            if self._stop in (None, Stop.REPORTED) and (text := printable(text, _BUDGET.total_chars + 1)).strip():
                self._add(TELL, {"text": text}, Result("{}"), turn=self._turn + 1)
                if len(text) > _BUDGET.total_chars or self._chars >= 4 * _BUDGET.total_chars:
                    self._stop = Stop.BUDGET

    def fork(self) -> "LoggedEpisode":
        with self._lock:
            twin = copy.copy(self)
            twin._system, twin._customer = self._system.fork(), copy.copy(self._customer)
            twin._steps, twin._flags, twin._lock = list(self._steps), list(self._flags), threading.RLock()
            return twin

    def _use(self, name: str, given: Json) -> Result:
        before = copy.deepcopy(self._system.records)
        answer: Answer = self._system.call(name, given, len(self._steps))
        if answer.status == "unanswered":
            self._flags.append(f"step {len(self._steps)}: the log holds no answer to this call of {name}")
        is_an_object = isinstance(parsed(answer.text), dict)
        kept = Result(answer.text if is_an_object else json.dumps({RAW: answer.text}), answer.status != "ok")
        self._add(name, given, kept, _STATUSES[answer.status], _changes(before, self._system.records))
        return _AsLogged(answer.text, kept.is_error)

    def _add(
        self,
        name: str,
        given: Json,
        result: Result,
        status: StepStatus = "ok",
        changes: tuple[Change, ...] = (),
        turn: int | None = None,
    ) -> None:
        step = Step(len(self._steps), turn or self._turn, self._calls, name, given, result, status, changes=changes)
        self._steps.append(step)
        self._chars += len(json.dumps(given)) + len(result.text)


def _error(code: str, message: str) -> Result:
    return Result(json.dumps({"error": {"code": code, "message": message}}), True)


def _changes(before: dict[str, dict[str, Json]], after: dict[str, dict[str, Json]]) -> tuple[Change, ...]:
    """For whoever reads the run. The verdict comes from the calls themselves."""
    changes = []
    for collection, records in after.items():
        for ref, record in records.items():
            if (old := before.get(collection, {}).get(ref)) != record:
                was = None if old is None else {name: _cell(old.get(name)) for name in record}
                changes.append(Change(collection, ref, was, {name: _cell(value) for name, value in record.items()}))
    return tuple(changes)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
