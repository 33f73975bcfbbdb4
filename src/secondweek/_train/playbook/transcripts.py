"""All that the learner is shown of an episode. Nothing here reads a task, a goal or a verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from secondweek._agents.chat.constrained import tool_line
from secondweek._agents.chat.model import Json
from secondweek._workplace.episode import TELL
from secondweek._workplace.record import Record, Step, Stop

_CUT = " [...] "
_SHORTEST = 60
_ENDINGS: dict[Stop | None, str] = {Stop.BUDGET: "ran out of calls or tokens", Stop.CONTEXT_FULL: "ran out of context"}


@dataclass(frozen=True, slots=True)
class Transcript:
    opening: tuple[str, ...]
    work: tuple[str, ...]

    def shortened(self, chars: int) -> tuple[str, str]:
        """The longest parts first, so that every call still shows. Each half alone, so like openings stay alike."""
        return _fitted(self.opening, chars // 2), _fitted(self.work, chars // 2)


def transcript_of(record: Record, tools: Sequence[Json]) -> Transcript:
    opening = [f"{message['role'].upper()}: {message['content']}" for message in record.messages]
    opening.append("\n".join(["TOOLS:", *map(tool_line, tools)]))
    work = [line for step in record.steps for line in _lines(step)]
    if record.stop != Stop.REPORTED:
        work.append(f"(It {_ENDINGS.get(record.stop, 'stopped')} here, with no close-out.)")
    return Transcript(tuple(opening), tuple(work))


def _lines(step: Step) -> list[str]:
    if step.tool == TELL and step.status == "ok":
        return [f"WROTE: {json.dumps(step.arguments['text'], ensure_ascii=False)}"]
    return [f"CALL: {step.tool} {json.dumps(step.arguments, ensure_ascii=False)}", f"RESULT: {step.result.text}"]


def _fitted(parts: Sequence[str], chars: int) -> str:
    most = max(chars // _SHORTEST, 2)
    if len(parts) > most and sum(map(len, parts)) > chars:
        parts = [*parts[: most // 2], f"({len(parts) - most // 2 * 2} lines left out)", *parts[-(most // 2) :]]
    left, room = chars, chars
    for done, length in enumerate(sorted(map(len, parts))):
        room = left // (len(parts) - done)
        if length > room:
            break
        left -= length
    room = max(room, _SHORTEST)
    half = (room - len(_CUT)) // 2  # the middle goes: a request ends with what to do, and a result with what arrived
    return "\n".join(part if len(part) <= room else part[:half] + _CUT + part[-half:] for part in parts)
