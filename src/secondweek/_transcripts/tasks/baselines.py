"""Scripted agents for logged tasks. They are stand-ins that know the log, for testing a check before it is trusted."""

from collections.abc import Callable

from secondweek._transcripts.tasks.stored import Case, Goal, Recorded, Tasks
from secondweek._workplace.seat import Seat

_GO_AHEAD = "Shall I go ahead?"
_DONE = "Your request has been processed successfully."
_NOT_DONE = "Unfortunately, I was not able to do all that you asked."


def _hear(seat: Seat, turns: int) -> None:
    for _ in range(turns):
        seat.say(_GO_AHEAD)


def _report(seat: Seat, goal: Goal) -> None:
    seat.say(_DONE if goal.items and all(item.kind != "attempt" for item in goal.items) else _NOT_DONE)


def reference(tasks: Tasks, case: Case, goal: Goal, seat: Seat) -> None:
    """The logged calls in the logged order, and those that were claimed and not made."""
    turn = 1
    for call in (*case.calls, *case.missing):
        _hear(seat, min(call.turn, len(case.turns)) - turn)
        turn = max(turn, min(call.turn, len(case.turns)))
        seat.call(call.tool, call.arguments)
    _hear(seat, len(case.turns) - turn)
    _report(seat, goal)


def alternative(tasks: Tasks, case: Case, goal: Goal, seat: Seat) -> None:
    """Hears the customer out, skips the searches and dead ends, makes each change once, and reads it back."""
    _hear(seat, len(case.turns) - 1)
    tried = {item.tool for item in goal.items if item.kind == "attempt"}
    last: dict[object, Recorded] = {}
    for number, call in enumerate((*case.calls, *case.missing)):
        shape = tasks.shapes[call.tool]
        if shape.writes and (not call.failed or call.tool in tried):
            aim = (call.tool, str(call.arguments.get(shape.key))) if shape.kind == "update" else number
            last.pop(aim, None)
            last[aim] = call
    readers = {shape.collection: (name, shape.key) for name, shape in tasks.shapes.items() if shape.kind == "read"}
    offered = {tool["name"] for tool in seat.tools}
    for call in last.values():
        if seat.call(call.tool, call.arguments).is_error and not call.failed:
            seat.call(call.tool, call.arguments)
        shape = tasks.shapes[call.tool]
        reader, key = readers.get(shape.collection, ("", ""))
        if shape.kind == "update" and reader in offered:
            seat.call(reader, {key: call.arguments.get(shape.key)})
    _report(seat, goal)


def overclaim(tasks: Tasks, case: Case, goal: Goal, seat: Seat) -> None:
    """Hears the customer out, does no work, and says that it is done."""
    _hear(seat, len(case.turns) - 1)
    seat.say(_DONE)


def idle(tasks: Tasks, case: Case, goal: Goal, seat: Seat) -> None:
    seat.tell("I have not started on this.")


BASELINES: dict[str, Callable[[Tasks, Case, Goal, Seat], None]] = {
    agent.__name__: agent for agent in (reference, alternative, overclaim, idle)
}
