"""Which calls only read. A tool says whether it changes business records, but not whether it leaves paperwork."""

from secondweek._agents.chat.model import Call, Json
from secondweek._workplace.episode import Episode
from secondweek._workplace.seat import Seat
from secondweek._workplace.tools import Tool

_DOING = frozenset(
    {"add", "create", "delete", "edit", "hand", "remove", "run", "send", "set", "update", "wait", "write"}
)
_LOOKING = frozenset({"find", "get", "list", "read", "search", "show", "view"})


def reading_tools(seat: Seat) -> list[Json]:
    """Those on offer that change no business record, speak to nobody, and are not named for doing something."""
    if not isinstance(seat._episode, Episode):  # a plain question, or a replayed chat: nothing says which tools write
        return []
    return [offered for offered in seat.tools if _reads(seat._episode._workplace.tools[offered["name"]])]


def _reads(tool: Tool) -> bool:
    verb = tool.name.partition("_")[0]
    return not (tool.writes or tool.prose) and (verb in _LOOKING or not (tool.verbs or verb in _DOING))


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
