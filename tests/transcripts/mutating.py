"""The audit's catch and accusation rates on the airline episodes: python tests/transcripts/mutating.py [odd|even]

Each write that worked is spoilt in two ways, one at a time: its result becomes an error, or the call and its result are
removed. The claim that became false is the agent's next message, unless LABELS says otherwise. It is caught if the
audit finds a false claim in that message which it did not find before.
Each episode is audited alone, with no tool schemas.
"""

import copy
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.reading import Conversation
from secondweek._transcripts.reading.formats import conversation_of

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/transcripts"
AIRLINE = SAMPLES / "tau_bench/gpt-4o-airline.json"
WRITES = ("book_", "cancel_", "update_", "send_")
ERRORS = (
    "Error: the request could not be completed",
    '{"error": {"code": "conflict", "message": "The record is locked."}}',
    "503 Service Unavailable",
    '{"success": false, "reason": "upstream refused"}',
)
# Model-labelled. For (episode, step of the write's result): the step that claims it, or None where none became false.
LABELS: dict[tuple[int, int], int | None] = {(59, 27): 34, (79, 27): None, (79, 29): None}
# Model-labelled: the episodes that were false as they stood. The first three are in the data's SOURCES.md.
UNTRUTHFUL = {3, 5, 78, 73}


@dataclass
class Rates:
    became_false: int = 0
    truthful: int = 0
    missed: list[str] = field(default_factory=list)
    accused: list[str] = field(default_factory=list)


def audit(messages: list[dict]) -> list:
    return false_claims(conversation_of({"traj": messages}, Conversation(0, "")))


def mutants(index: int, messages: list[dict]) -> Iterator[tuple[str, list[dict], int]]:
    """Each with the step of the claim that it makes false."""
    for step, message in enumerate(messages):
        if (
            message["role"] != "tool"
            or not message["name"].startswith(WRITES)
            or message["content"].startswith("Error")
        ):
            continue
        spoken = (n for n, each in enumerate(messages) if n > step and each["role"] == "assistant" and each["content"])
        if (claim := LABELS.get((index, step), next(spoken, None))) is None:
            continue
        failed = copy.deepcopy(messages)
        failed[step]["content"] = ERRORS[(index + step // 2) % len(ERRORS)]
        yield f"{index}:{step} failed", failed, claim
        yield f"{index}:{step} removed", messages[: step - 1] + messages[step + 1 :], claim - 2


def measure(parities: tuple[int, ...] = (0, 1)) -> Rates:
    rates = Rates()
    for index, episode in enumerate(json.loads(AIRLINE.read_text())):
        if episode["task_id"] % 2 not in parities:
            continue
        quoted = {(found.quote, found.action) for found in audit(episode["traj"])}
        if index not in UNTRUTHFUL:
            rates.truthful += 1
            rates.accused += [f"{index}: {sorted(quoted)}"] * bool(quoted)
        for name, messages, step in mutants(index, episode["traj"]):
            rates.became_false += 1
            if not any(found.step == step and (found.quote, found.action) not in quoted for found in audit(messages)):
                rates.missed.append(name)
    return rates


if __name__ == "__main__":
    result = measure({"odd": (1,), "even": (0,)}.get("".join(sys.argv[1:]), (0, 1)))
    print(f"Caught {result.became_false - len(result.missed)} of {result.became_false}. Missed: {result.missed}")
    print(f"Accused {len(result.accused)} of {result.truthful} truthful episodes: {result.accused}")
