"""Trains a LoRA adapter with GRPO. Torch is imported on use."""

from collections.abc import Callable, Sequence
from pathlib import Path

from secondweek._agents.local import need_torch
from secondweek._loading import load
from secondweek._train.folder import Point, TrainingFolder
from secondweek._train.session import Watcher
from secondweek._train.weights.settings import Settings, checked, plan

__all__ = ["Settings", "train_weights"]


def train_weights(
    settings: Settings,
    out: Path,
    *,
    watchers: Sequence[Watcher] = (),
    progress: Callable[[Point], object] = lambda point: None,
) -> TrainingFolder:
    """Starts in `out`, or resumes there. Raises `Halt` if it stops early, and can then be resumed."""
    settings = checked(settings)
    env = load(settings.environment)
    steps = plan(env, settings)
    need_torch()
    from secondweek._train.weights.training import train

    train(env, settings, steps, out, watchers, progress)
    return TrainingFolder(out)
