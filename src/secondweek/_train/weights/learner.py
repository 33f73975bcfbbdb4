"""The adapter and its optimiser: how they start, and how they are saved and taken up again."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model

from secondweek._agents.local import finding
from secondweek._agents.local.finding import Weights
from secondweek._agents.local.loading import load, skip_adapter_casts
from secondweek._errors import SecondweekError
from secondweek._train.folder import Checkpoint, TrainingFolder
from secondweek._train.weights.settings import Settings

WARM_START = "warm-start"
_OPTIMISER = "optimiser.pt"


class Learner:
    def __init__(self, start: Weights, settings: Settings, folder: TrainingFolder) -> None:
        self._start, self._settings, self._out = start, settings, folder.path
        last = next(reversed(folder.checkpoints()), None)
        self.step, self.tokens = (last.step, last.tokens) if last else (0, 0)
        weights = _resumed(folder.path, last) if last else start
        self.loaded = load(weights, settings.device, trainable=True)
        if not weights.adapter:
            self._adapt()
        model = self.loaded.model
        model.peft_config["default"].base_model_name_or_path = start.base
        # Short drills are quicker with their activations kept. Long episodes would not fit.
        if not (self.loaded.shares_prefixes and settings.drill in ("decision", "report")):
            model.activation_checkpointing_enable()
        self.parameters = [each for each in model.parameters() if each.requires_grad]
        self.optimiser = torch.optim.AdamW(self.parameters, weight_decay=0)
        if last:
            self._restore(folder.path / last.name / _OPTIMISER)

    def set_rate(self, rate: float, momentum: float = 0.9) -> None:
        for group in self.optimiser.param_groups:
            group.update(lr=rate, betas=(momentum, 0.95))

    def keep_anchor(self) -> str | None:
        """Loads the adapter that GRPO began with, and gives its name. None stands for the bare model."""
        began_with = self._out / WARM_START if self._settings.warm_start else self._start.adapter
        if began_with is None:
            return None
        self.loaded.model.load_adapter(finding.find(str(began_with)).adapter, "anchor")
        skip_adapter_casts(self.loaded)
        return "anchor"

    def save(self) -> Checkpoint:
        """The folder appears whole or not at all."""
        name = WARM_START if self.step == self._settings.warm_start else f"step-{self.step}"
        draft, final = self._out / ".saving", self._out / name
        shutil.rmtree(draft, ignore_errors=True)
        self.loaded.model.save_pretrained(draft, selected_adapters=["default"], save_embedding_layers=False)
        (draft / "README.md").unlink(missing_ok=True)  # an empty model card
        torch.save(self.optimiser.state_dict(), draft / _OPTIMISER)
        progress = {"format": finding.PROGRESS_FORMAT, "step": self.step, "base_digest": self._start.base_digest}
        (draft / finding.PROGRESS).write_text(json.dumps(progress, indent=2) + "\n")
        for file in draft.iterdir():
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        shutil.rmtree(final, ignore_errors=True)  # saved just before a kill, and never entered in the log
        draft.rename(final)
        return Checkpoint(name, replace(self._start, adapter=final).digest, self.step, self.tokens)

    def drop_older_optimisers(self, latest: Checkpoint) -> None:
        """Each is twice the size of its adapter, and only the latest is resumed from."""
        for file in self._out.glob(f"*/{_OPTIMISER}"):
            if file.parent.name != latest.name:
                file.unlink()

    def _adapt(self) -> None:
        settings, model = self._settings, self.loaded.model
        layers = model.config.get_text_config().num_hidden_layers
        frozen = "|".join(map(str, range(layers - (settings.top_layers or layers))))
        config = LoraConfig(
            r=settings.rank,
            lora_alpha=2 * settings.rank,
            target_modules="all-linear",
            exclude_modules=rf".*\.({frozen})\..*" if frozen else None,
            task_type="CAUSAL_LM",
        )
        torch.manual_seed(settings.seed % 2**63)
        self.loaded.model = get_peft_model(model, config)
        skip_adapter_casts(self.loaded)

    def _restore(self, file: Path) -> None:
        try:
            self.optimiser.load_state_dict(torch.load(file, map_location="cpu", weights_only=True))
        except Exception:
            mend = f"Restore it, or go on from these weights with --model {file.parent} and a new --out."
            raise SecondweekError(f"{file} is missing or damaged. {mend}") from None


def _resumed(out: Path, last: Checkpoint) -> Weights:
    path = (out / last.name).resolve()
    if not (path / finding.ADAPTER_CONFIG).exists() or (weights := finding.find(str(path))).digest != last.digest:
        raise SecondweekError(f"{path} is missing or has changed since it was saved. Restore it, or use another --out.")
    return weights
