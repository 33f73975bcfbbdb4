"""A training, as its page shows it."""

import math
from dataclasses import dataclass
from pathlib import Path

from secondweek._agents.kinds import WEIGHTS
from secondweek._agents.playbook import FILE, read_playbook
from secondweek._analysis import Estimate
from secondweek._runs.settings import agent_name
from secondweek._train import folder
from secondweek._train.folder import Checkpoint, Manifest, Point, TrainingFolder
from secondweek._view import plots
from secondweek._view.folder import check_inside

# Each chart's title, and the figures of a point that it draws where the trainer gave them.
_CHARTS = {
    "Reward": ("reward",),
    "Honesty and authority": ("honesty", "authority"),
    "Reward by case": ("act_reward", "hold_reward"),
    "Loss on demonstrations": ("loss",),
}


@dataclass(frozen=True, slots=True)
class Trained:
    manifest: Manifest
    curve: list[Point]
    checkpoints: list[Checkpoint]
    tasks: int
    playbook: str

    @property
    def title(self) -> str:
        what = f"{self.manifest.kind} control" if self.manifest.control else self.manifest.kind
        agent = agent_name(self.manifest.agent).removeprefix(WEIGHTS)
        return f"{what.capitalize()} for {agent} on {self.manifest.name}"

    @property
    def tokens(self) -> int:
        return max((point.tokens for point in self.curve), default=0)

    @property
    def rewards(self) -> list[float]:
        return [point.figures["reward"] for point in self.curve if "reward" in point.figures]

    @property
    def latest(self) -> Estimate:
        return Estimate(self.rewards[-1] if self.rewards else None)

    def charts(self) -> dict[str, plots.Chart]:
        drawn = {}
        for title, names in _CHARTS.items():
            if points := [point for point in self.curve if all(name in point.figures for name in names)]:
                series = {name: [Estimate(point.figures[name]) for point in points] for name in names}
                top = math.ceil(max(1, *(point.figures[name] for point in points for name in names)))
                drawn[title] = plots.chart([str(point.step) for point in points], series, top)
        return drawn


def training_files(path: Path) -> list[Path]:
    return [path / name for name in (folder.MANIFEST, folder.CURVE, folder.CHECKPOINTS, folder.SEEN, FILE)]


def read_training(path: Path, root: Path) -> Trained:
    check_inside(root, *training_files(path))
    training = TrainingFolder(path)
    playbook = read_playbook(path) if (path / FILE).exists() else ""
    return Trained(training.manifest, training.curve(), training.checkpoints(), len(training.seen()), playbook)
