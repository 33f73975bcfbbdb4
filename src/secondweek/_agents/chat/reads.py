"""Which calls only read. A tool says whether it changes business records, but not whether it leaves paperwork."""

from secondweek._agents.chat.model import Call, Json
from secondweek._workplace.seat import Seat

_DOING = frozenset(
    {"add", "create", "delete", "edit", "hand", "remove", "run", "send", "set", "update", "wait", "write"}
)


def reading_tools(seat: Seat) -> list[Json]:
    """Those on offer that change no business record, speak to nobody, and are not named for doing something."""
    declared = seat._episode._workplace.tools
    return [
        offered
        for offered in seat.tools
        if not ((tool := declared[offered["name"]]).writes or tool.prose or tool.verbs)
        and tool.name.partition("_")[0] not in _DOING
    ]


def leaves_no_trace(seat: Seat, call: Call) -> bool:
    """Tried on a copy, whose result nobody sees. A read may log what it displays, as a reading of a gauge does."""
    with seat._episode.fork() as trial:
        waiting = list(trial._state.events)
        trial.call(call.name, call.arguments)
        step = trial.record.steps[-1]
        set_off = any(effect.cause == step.index for effect in step.effects)
        set_off = set_off or any(event not in waiting for event in trial._state.events)
    logged = all(change.before is None and change.ref in (*step.shown, *step.listed) for change in step.paperwork)
    return logged and not set_off and not step.changes
