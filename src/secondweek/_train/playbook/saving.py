"""The playbook's files in a training's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from secondweek._agents.playbook import FILE, playbook_digest
from secondweek._errors import SecondweekError
from secondweek._runs import lines
from secondweek._runs.files import replacing
from secondweek._train.folder import Checkpoint
from secondweek._train.playbook.entries import Edit, Playbook, markdown
from secondweek._train.session import Training

_VERSIONS = "playbooks"
EDITS = "edits.json"
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Trial:
    """An edit that the reflecting model proposed, and what became of it."""

    round: int
    episodes: tuple[int, int]  # that it was shown: the better and the worse
    edit: Edit | None
    kept: bool = False
    because: str = ""
    before: float | None = None  # mean signal on the set-aside tasks
    after: float | None = None


def check_unedited(folder: Path) -> None:
    """Training would write over what someone had typed."""
    latest = folder / FILE
    if latest.exists() and all(latest.read_bytes() != each.read_bytes() for each in folder.glob(f"{_VERSIONS}/*.md")):
        raise SecondweekError(f"{latest} has been edited. Move it elsewhere, and training can go on without it.")


def save(training: Training, playbook: Playbook, version: int, round: int, tokens: int) -> None:
    """A resumed training passes through its old versions again, and leaves them as they are."""
    name, text = f"{_VERSIONS}/{version}.md", markdown(playbook).encode()
    path, saved = training.path / name, [each.name for each in training.checkpoints()]
    is_old = name in saved and path.exists() and path.read_bytes() == text
    path.parent.mkdir(exist_ok=True)
    for target in (path, training.path / FILE) if not is_old or name == saved[-1] else ():
        with replacing(target) as file:
            file.write(text)
    if not is_old:
        training.saved(Checkpoint(name, playbook_digest(path), round, tokens))


def save_trials(folder: Path, trials: Sequence[Trial]) -> None:
    with replacing(folder / EDITS) as file:
        file.write(lines.dumps({"format": FORMAT, "edits": trials}, indent=1).encode() + b"\n")
