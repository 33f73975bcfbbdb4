"""Draws the transcripts to be judged, without holding a whole log."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from secondweek._realism import alike
from secondweek._realism.alike import Transcript
from secondweek._runs import Run
from secondweek._transcripts.reading import read

Warn = Callable[[str], None]


def from_run(run: Run, most: int, draw: random.Random, warn: Warn) -> list[Transcript]:
    scored = sorted((stored for stored in run if not stored.head.is_void), key=lambda stored: stored.head.id)
    for warning in run.warnings:
        warn(warning)
    return [alike.of_record(run.record(stored)) for stored in draw.sample(scored, min(most, len(scored)))]


def from_log(log: Path, most: int, draw: random.Random, warn: Warn) -> list[Transcript]:
    def readable() -> Iterator[Transcript]:
        for conversation in read(log):
            if (transcript := alike.of_conversation(conversation)).lines:
                yield transcript
            else:
                why = conversation.unreadable or "nothing is said or done in it"
                warn(f"Episode {conversation.index} ({conversation.where}) is left out: {why}.")

    return _reservoir(readable(), most, draw)


def _reservoir(transcripts: Iterable[Transcript], most: int, draw: random.Random) -> list[Transcript]:
    kept: list[Transcript] = []
    for count, transcript in enumerate(transcripts):
        if count < most:
            kept.append(transcript)
        elif (place := draw.randrange(count + 1)) < most:
            kept[place] = transcript
    draw.shuffle(kept)
    return kept
