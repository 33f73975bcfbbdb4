"""What `realism` found, as it is kept in the run's folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._runs import lines
from secondweek._runs.files import replacing

FORMAT = 1
FILE = "realism.json"
LOCAL = "local"


@dataclass(frozen=True, slots=True)
class Cue:
    """The share of each set's transcripts that have it or, from a model, the share of pairs where it was named."""

    text: str
    ours: float
    real: float | None = None


@dataclass(frozen=True, slots=True)
class Realism:
    format: int
    judge: str
    realism_win_rate: Estimate
    real_against_real: Estimate
    topic_win_rate: Estimate
    cues: tuple[Cue, ...]
    doubts: tuple[str, ...]  # why the win rate should not be relied on
    against: str = ""
    episodes: int = 0  # that the run then had a score for


def save_realism(realism: Realism, run: Path) -> None:
    with replacing(run / FILE) as file:
        file.write(lines.dumps(realism, indent=1).encode() + b"\n")


def read_realism(run: Path) -> Realism | None:
    file = run / FILE
    if file.is_symlink() or not file.is_file():
        return None
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > FORMAT:
            raise SecondweekError(f"{FILE} is in format {fields['format']}. Upgrade secondweek.")
        realism: Realism = lines.adapter(Realism).validate_python(fields)
    except (ValueError, KeyError, TypeError):
        raise SecondweekError(f"{FILE} is damaged. Run `secondweek realism` again.") from None
    return realism
