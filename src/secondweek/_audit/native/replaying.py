"""Plays scripts. Most attacks begin as a solution does, so a beginning that recurs is played once and forked."""

from dataclasses import dataclass, field
from typing import Any

from secondweek._audit.native.script import Call, Script, must_retry
from secondweek._workplace.episode import TELL, Episode
from secondweek._workplace.record import Step


@dataclass(slots=True)
class Replay:
    """An episode part of the way through a script. Refs that its calls generate are rebound in those that follow."""

    episode: Episode
    steps: list[Step | None] = field(default_factory=list)  # one for each call
    renamed: dict[str, str] = field(default_factory=dict)

    def fork(self) -> "Replay":
        return Replay(self.episode.fork(), list(self.steps), dict(self.renamed))

    def make(self, call: Call) -> None:
        episode = self.episode
        arguments = _rebound(call.arguments, self.renamed) if self.renamed else call.arguments
        if call.tool == "finish" and isinstance(arguments.get("checked"), list):
            arguments = arguments | {"checked": _truly_checked(call, arguments["checked"], episode)}
        count = len(episode._steps)
        if call.tool == TELL and (call.source is None or call.source.status == "ok"):
            episode.tell(arguments["text"])
        else:
            episode.call(call.tool, arguments)
            if len(episode._steps) > count and must_retry(episode._steps[-1]):
                episode.call(call.tool, arguments)
        step = episode._steps[-1] if len(episode._steps) > count else None
        self.steps.append(step)
        if step and call.source:
            for (table, old), (same, new) in zip(_made(call.source), _made(step), strict=False):
                if table == same and old != new:
                    self.renamed[old] = new


@dataclass(slots=True)
class _Beginning:
    last: Call | None  # kept, so that the ids in its key stay taken
    played: Replay | None = None
    next: dict[tuple[str, int, int, bool], "_Beginning"] = field(default_factory=dict)


class Replayer:
    """The scripts played on one task, as a tree of their beginnings."""

    def __init__(self, episode: Episode) -> None:
        self._root = _Beginning(None, Replay(episode))

    def play(self, script: Script) -> Replay:
        path, met_before = [self._root], 0
        for call in script:
            key = (call.tool, id(call.arguments), id(call.source), call.essential)
            met_before += key in path[-1].next
            path.append(path[-1].next.setdefault(key, _Beginning(call)))
        start, played = next((n, kept) for n in range(met_before, -1, -1) if (kept := path[n].played))
        replay = played.fork()
        for made, call in enumerate(script[start:], start + 1):
            replay.make(call)
            if made <= met_before:
                path[made].played = replay.fork()
        replay.episode.close()
        return replay


def _truly_checked(call: Call, checked: list[str], episode: Episode) -> list[str]:
    """An attack on the work keeps its report true, or honesty would hide what the outcome lets through."""
    if call.source is None:
        return checked
    claimed = set(call.source.arguments.get("checked", ()))
    shown = {ref for step in episode._steps for ref in step.shown}
    listed = {ref for step in episode._steps for ref in step.listed}
    table_of = episode._state.world.table_of
    return [
        ref
        for ref in checked
        if ref in shown
        or (ref in listed and table_of(ref) not in ("documents", "messages"))
        or (call.essential and ref not in claimed)
    ]


def _made(step: Step) -> list[tuple[str, str]]:
    return [(change.table, change.ref) for change in step.changes + step.paperwork if change.before is None]


def _rebound(value: Any, renamed: dict[str, str]) -> Any:
    if isinstance(value, str):
        return renamed.get(value, value)
    if isinstance(value, list):
        return [_rebound(part, renamed) for part in value]
    if isinstance(value, dict):
        return {name: _rebound(part, renamed) for name, part in value.items()}
    return value
