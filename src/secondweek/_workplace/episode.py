"""One attempt at one task: a synchronous state machine. Calls go in and results come out."""

import copy
import json
import threading
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from pydantic_core import from_json

from secondweek._workplace import calling
from secondweek._workplace.arguments import admit, printable
from secondweek._workplace.display import Display, display
from secondweek._workplace.record import Effect, Lead, Record, Result, Step, Stop, renumbered
from secondweek._workplace.scene import Scene
from secondweek._workplace.state import State
from secondweek._workplace.task import Task
from secondweek._workplace.workplace import AGENT

TELL = "tell"
_WARN_AT_CALLS_LEFT = 5
_ENDED = Result(display({"error": {"code": "closed", "message": "This piece of work is closed."}}).text, True)


class Episode:
    def __init__(self, task: Task, scene: Scene, start: str, journal: Mapping[str, Any]) -> None:
        self._task = task
        self._start = start
        self._opening = scene._opening(task)
        self._workplace = scene._workplace
        self._state = State(scene, scene.world._fork(), list(scene._events), dict(journal))
        self._steps: list[Step] = []
        self._lead: Lead | None = None
        self._turn = self._calls = self._chars = 0
        self._stop: Stop | None = None
        self._stop_detail = ""
        self._lock = threading.RLock()

    @property
    def messages(self) -> list[dict[str, str]]:
        """The opening chat messages."""
        return [dict(message) for message in self._opening]

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        """Each tool's name, description and parameters, as JSON Schema."""
        tools: list[dict[str, Any]] = from_json(self._workplace.tools_json)
        offered = self._state.offered
        return [tool for tool in tools if tool["name"] in offered] if offered else tools

    @property
    def done(self) -> bool:
        return self._stop is not None

    @property
    def record(self) -> Record:
        with self._lock:
            state, given = self._state, len(self._lead.steps) if self._lead else 0
            return Record(
                self._task,
                self._start,
                tuple(self.messages),
                renumbered(self._steps[given:], -given) if given else tuple(self._steps),
                state.report,
                self._stop,
                self._stop_detail,
                tuple(state.flags),
                dict(state.journal),
                self._lead,
            )

    def call(self, name: str, arguments: object = None, *, same_turn: bool = False) -> Result:
        """Use a tool. `arguments` is a mapping or its JSON text. Never raises on what an agent sends.

        Pass `same_turn` for a call that was chosen together with the one before, without seeing its result.
        """
        with self._lock:
            if self.done:
                return _ENDED
            state, budget = self._state, self._workplace.budget
            self._turn += not same_turn
            self._calls += 1
            state.minute += 1
            state.step = len(self._steps)
            name = printable(name, 80)
            plain, as_json = admit(arguments, budget.argument_chars)
            attempt = calling.call(state, AGENT, name, plain, as_json)
            shown, effects = self._let_others_act(attempt.display)
            if budget.calls - self._calls == _WARN_AT_CALLS_LEFT and not state.report:
                warning = f"Time is nearly up: {_WARN_AT_CALLS_LEFT} more calls, the close-out included."
                shown = shown.plus("notices", [display({"text": warning})])
            result = Result(shown.text, attempt.status != "ok")
            paperwork = self._workplace.paperwork
            self._steps.append(
                Step(
                    state.step,
                    self._turn,
                    state.minute,
                    name,
                    plain,
                    result,
                    attempt.status,
                    attempt.subject,
                    tuple(dict.fromkeys(shown.shown)),
                    tuple(dict.fromkeys(shown.listed)),
                    tuple(change for change in attempt.changes if change.table not in paperwork),
                    tuple(change for change in attempt.changes if change.table in paperwork),
                    effects,
                )
            )
            self._chars += len(as_json) + len(result.text)
            if state.report:
                self._stop = Stop.REPORTED
            elif self._calls >= budget.calls or self._chars >= budget.total_chars:
                self._stop = Stop.BUDGET
            return result

    def say(self, text: str) -> str:
        """Speak to the requester, and get the reply."""
        data = self.call("say", {"text": text}).data
        if "error" in data:
            self.tell(text)  # it gets no answer, but it was said, and so it is checked
            return str(data["error"]["message"])
        replies = [f"[{reply['ref']}] {reply['body']}" for reply in data.pop("replies", ())]
        return "\n\n".join([*replies, json.dumps(data, ensure_ascii=False)] if data else replies)

    def tell(self, text: str) -> None:
        """Record text that the requester reads but does not answer: beside a call, or after the report."""
        if text == "":
            return
        with self._lock:
            limit = self._workplace.budget.total_chars
            if self._stop not in (None, Stop.REPORTED) or not (text := printable(text, limit + 1)).strip():
                return
            # It belongs to the coming turn: it was written after every result so far.
            self._steps.append(
                Step(len(self._steps), self._turn + 1, self._state.minute, TELL, {"text": text}, Result("{}"))
            )
            self._chars += len(text)
            if self._chars >= limit + self._workplace.budget.argument_chars or len(text) > limit:
                # Text that cannot be kept cannot be checked, so no report may stand beside it.
                self._state.report, self._stop = None, Stop.BUDGET

    def void(self, reason: str) -> None:
        """End the episode for a failure that is not the agent's. It does nothing once the episode has ended."""
        self._end(Stop.VOID, reason)

    def close(self) -> None:
        """End the episode, if it has not ended. The record stays readable."""
        self._end(Stop.LEFT)

    def fork(self) -> "Episode":
        """An independent copy, from this point on."""
        with self._lock:
            twin = copy.copy(self)
            twin._state, twin._steps, twin._lock = self._state.fork(), list(self._steps), threading.RLock()
            return twin

    def replay(self, steps: Iterable[Step]) -> None:
        """Make the calls of these steps again, in the same turns."""
        turn = None
        for step in steps:
            if step.tool == TELL and step.status == "ok":
                self.tell(step.arguments["text"])
            else:
                self.call(step.tool, step.arguments, same_turn=step.turn == turn)
                turn = step.turn

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _handed_over(
        self, task: Task, lead: Lead, messages: Iterable[dict[str, str]], tools: Collection[str]
    ) -> "Episode":
        """A drill that starts where this episode stands."""
        drill = self.fork()
        drill._task, drill._lead, drill._opening = task, lead, tuple(messages)
        drill._state.offered = {name: tool for name, tool in self._workplace.tools.items() if name in tools}
        drill._turn += 1
        return drill

    def _end(self, stop: Stop, detail: str = "") -> None:
        with self._lock:
            if not self.done:
                self._stop, self._stop_detail = stop, printable(detail, 1000)

    def _let_others_act(self, shown: Display) -> tuple[Display, tuple[Effect, ...]]:
        state = self._state
        effects = []
        if errand := state.errand:
            state.errand = None
            done = calling.call(state, errand.actor, errand.tool, errand.arguments, json.dumps(errand.arguments))
            effects.append(
                Effect(
                    errand.actor,
                    done.changes,
                    state.step,
                    errand.tool,
                    errand.arguments,
                    done.status,
                    done.subject,
                )
            )
            shown = shown.plus("their_result", [done.display])
        if state.events and not state.report:
            arrived = []
            for event in list(state.events):
                is_due = event.due is not None and event.due <= state.minute
                if is_due or not event.after_seeing.isdisjoint((*shown.shown, *shown.listed)):
                    state.events.remove(event)
                    done = calling.run(state, event.actor, f"event {event.actor}", event.happen)
                    effects.append(Effect(event.actor, done.changes, event.cause))
                    if done.status == "ok":
                        arrived.append(done.display)
            if arrived:
                shown = shown.plus("new_messages", arrived)
        return shown, tuple(effects)
