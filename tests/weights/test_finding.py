import json
import shutil
from pathlib import Path

import pytest

from secondweek import SecondweekError
from secondweek._agents.local import weights_digest

KEPT = Path(__file__).parent / "format-1"  # the weights in it are a few bytes of text


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(KEPT, tmp_path / "here"))


def edit(file, **changes):
    Path(file).write_text(json.dumps(json.loads(Path(file).read_text()) | changes))


def test_a_kept_checkpoint_has_the_digest_that_it_always_had():
    assert (weights_digest("model"), weights_digest("step-10")) == ("6fe8323b5e9618d8", "92447ba296425b19")


def test_a_training_stands_for_its_latest_whole_checkpoint():
    for name, step in (("warm-start", 9), ("step-10", 10), (".saving", 20)):
        folder = shutil.copytree("step-10", f"training/{name}")
        edit(f"{folder}/progress.json", step=step)
        Path(folder, "adapter_model.safetensors").write_text(name)
    Path("training/training.json").touch()
    assert weights_digest("training") == weights_digest("training/step-10") != weights_digest("training/warm-start")


def test_the_digest_follows_what_the_model_does_and_not_where_it_lies():
    before = weights_digest("step-10")
    Path("model/README.md").write_text("A model.")
    assert weights_digest(shutil.copytree("step-10", "moved")) == before
    edit("moved/adapter_config.json", lora_alpha=1)
    assert weights_digest("moved") != before


@pytest.mark.parametrize(
    ("spoil", "name", "words"),
    [
        (lambda: edit("step-10/progress.json", format=2), "step-10", "format 2.*Upgrade"),
        (lambda: Path("step-10/progress.json").write_text("{"), "step-10", "damaged"),
        (lambda: Path("step-10/adapter_config.json").write_bytes(b"\xff[]"), "step-10", "damaged"),
        (lambda: Path("step-10/adapter_model.safetensors").unlink(), "step-10", "has no adapter_model"),
        (lambda: Path("model/tokenizer.json").write_text("{}"), "step-10", "has changed since"),
        (lambda: Path("model/model.safetensors").unlink(), "model", "not a model"),
        (lambda: Path("model/training.json").touch(), "model", "holds no weights"),
        (lambda: None, "./no/such", "no folder"),
        (lambda: None, " ", "No weights are named"),
    ],
)
def test_what_is_not_whole_weights_is_refused(spoil, name, words):
    spoil()
    with pytest.raises(SecondweekError, match=words):
        weights_digest(name)
