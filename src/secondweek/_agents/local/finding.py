"""From a name to the files of a model and of its adapter."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._world import keyed

ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
PROGRESS = "progress.json"  # beside an adapter that `train weights` made
PROGRESS_FORMAT = 1
_MODEL_FILES = (
    *("*.safetensors", "*.safetensors.index.json", "config.json", "generation_config.json"),
    *("tokenizer*", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "chat_template.*"),
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class Weights:
    base: str  # a hub name, or an absolute path
    folder: Path  # where the base model's files are
    adapter: Path | None = None

    @cached_property
    def base_digest(self) -> str:
        return _digest_of({file for pattern in _MODEL_FILES for file in self.folder.glob(pattern)})

    @cached_property
    def digest(self) -> str:
        if self.adapter is None:
            return self.base_digest
        config = _read_json(self.adapter / ADAPTER_CONFIG)
        scaling = [config.get(key) for key in ("r", "lora_alpha", "use_rslora", "rank_pattern", "alpha_pattern")]
        return keyed.digest([self.base_digest, scaling, _digest_of({self.adapter / ADAPTER_WEIGHTS})])


def find(name: str) -> Weights:
    """A training's folder stands for its latest checkpoint."""
    if not name.strip():
        raise SecondweekError("No weights are named. Give a training's folder, a model's folder or its hub name.")
    path = Path(name).expanduser()
    if (path / "training.json").is_file():
        path = _latest_checkpoint(path)
    if not (path / ADAPTER_CONFIG).is_file():
        return _base(name)
    if not (path / ADAPTER_WEIGHTS).is_file():
        raise SecondweekError(f"{path} has no {ADAPTER_WEIGHTS}. Restore it, or give another checkpoint.")
    base = _base(str(_read_json(path / ADAPTER_CONFIG).get("base_model_name_or_path")))
    found = Weights(base.base, base.folder, path.resolve())
    if (path / PROGRESS).exists() and read_progress(path).get("base_digest") != found.base_digest:
        raise SecondweekError(f"{base.base} has changed since {path} was trained on it. Restore that version of it.")
    return found


def read_progress(checkpoint: Path) -> dict[str, object]:
    progress = _read_json(checkpoint / PROGRESS)
    if (made := progress.get("format")) != PROGRESS_FORMAT:
        raise SecondweekError(
            f"{checkpoint} is in format {made}, and this secondweek reads up to {PROGRESS_FORMAT}. Upgrade it."
        )
    return progress


def _latest_checkpoint(training: Path) -> Path:
    saved = [each.parent for each in training.glob(f"*/{PROGRESS}") if not each.parent.name.startswith(".")]
    if not saved:
        raise SecondweekError(f"{training} holds no weights. Give a folder where `train weights` has saved some.")
    return max(saved, key=lambda checkpoint: int(str(read_progress(checkpoint).get("step", 0))))


def _base(name: str) -> Weights:
    path = Path(name).expanduser()
    if path.exists():
        found = Weights(str(path.resolve()), path.resolve())
    elif _HUB_NAME.fullmatch(name):
        found = Weights(name, _download(name))
    else:
        raise SecondweekError(f"There is no folder {name}. Give one, or a hub name such as Qwen/Qwen3-4B.")
    if not (found.folder / "config.json").is_file() or not any(found.folder.glob("*.safetensors")):
        raise SecondweekError(f"{name} is not a model. Give one with a config.json and .safetensors weights.")
    return found


@cache
def _download(name: str) -> Path:
    need("train", "huggingface_hub")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(_MODEL_FILES)))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SecondweekError(f"{name} is no folder, and the hub did not give it ({cause}). Check the name.") from None


def _read_json(path: Path) -> dict[str, object]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise SecondweekError(f"{path} is damaged. Restore it, or give another checkpoint.") from None


def _digest_of(files: set[Path]) -> str:
    stamps = {file: file.stat() for file in sorted(files) if file.is_file()}
    return keyed.digest([[file.name, _hash(file, at.st_size, at.st_mtime_ns)] for file, at in stamps.items()])


@cache
def _hash(file: Path, *stamp: int) -> str:
    """Kept for as long as the file is untouched, since a model is gigabytes."""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
