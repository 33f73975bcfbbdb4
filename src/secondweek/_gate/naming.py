"""What the ledger calls our own trainers' models, runs and checkpoints."""

import os
from pathlib import Path

from secondweek._runs.settings import agent_name, agent_spec
from secondweek._train.folder import Checkpoint, TrainingFolder, folder_of

_RUN = "gate-run.txt"


def model_of(agent: str) -> str:
    return agent_name(agent_spec(agent))


def run_of(training: TrainingFolder) -> str:
    """It is kept in the training's folder, so that the run is the same when the folder has moved."""
    file = training.path / _RUN
    if not file.exists() or not file.read_text().strip():
        file.write_text(f"{training.path.resolve().name[:100]}-{os.urandom(4).hex()}\n")
    return file.read_text().strip()


def checkpoint_of(training: TrainingFolder, checkpoint: Checkpoint) -> str:
    """It ends in its digest, by which a later training that starts from a copy finds its parent."""
    return f"{run_of(training)}/{checkpoint.name}@{checkpoint.digest}"


def checkpoint_at(text: str) -> str:
    """The name of the checkpoint at this path; or the text itself, if it is no such path."""
    path = Path(text.removeprefix("weights:"))
    training = folder_of(path) if "\0" not in text and os.path.exists(path) else None  # noqa: PTH110
    if training is None or not (training.path / _RUN).exists():
        return text
    saved = training.checkpoints()
    named = [each for each in saved if (training.path / each.name).resolve() == path.resolve()]
    is_latest = training.path in (path.resolve(), path.resolve().parent)  # the folder itself, or its playbook.md
    found = named or (saved if is_latest else [])
    return checkpoint_of(training, found[-1]) if found else text
