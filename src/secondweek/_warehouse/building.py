"""Writes the folder that is an environment."""

import re
import shutil
import tempfile
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from secondweek._envs.warehouse.data.subjects import NEEDS, possible_causes
from secondweek._envs.warehouse.family import sample
from secondweek._envs.warehouse.model import Model
from secondweek._errors import SecondweekError
from secondweek._warehouse import model_file
from secondweek._warehouse.inference import infer
from secondweek._warehouse.sources import Source, opened

_LOADER = '''"""Made by `secondweek warehouse build`. To change the environment, edit model.yaml."""

from pathlib import Path

from secondweek.warehouse import load

environment = load(Path(__file__).parent)
'''


@dataclass(frozen=True)
class Built:
    model: Model
    rows: dict[str, int]
    unreadable: dict[str, str]
    notes: list[str]


def environment_name(source: Source) -> str:
    plain = unicodedata.normalize("NFKD", source.name).encode("ascii", "ignore").decode().lower()
    return "_".join(["warehouse", *re.findall(r"[a-z0-9]+", plain)])[:60]


def build(source: Source, out: Path) -> Built:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SecondweekError(f"{out} is not an empty folder, and may hold your corrections. Give another --out.")
    if Path(source.shown).is_dir() and out.resolve() == Path(source.shown):
        raise SecondweekError("--out is the source, which is never written to. Give another folder.")
    with opened(source) as catalogue:
        model, rows = infer(catalogue, environment_name(source))
    notes = catalogue.notes
    if not model.facts():
        unread = [f"{name} could not be read: {why}" for name, why in catalogue.unreadable.items()]
        raise SecondweekError(
            f"No figure can be followed through time: there is no column of dates in {', '.join(model.tables)}. "
            + (" ".join([*unread, *notes][:5]) or "Add the table that says when things happened.")
        )
    possible = possible_causes(model)
    notes += [
        f"No task has the cause {cause}, which needs {need}." for cause, need in NEEDS.items() if cause not in possible
    ]
    stored = {"location": source.shown, "dialect": source.dialect, "dates": source.dates, "only": source.only}
    files = {
        "__init__.py": _LOADER.encode(),
        model_file.MODEL: model_file.model_text(model).encode(),
        model_file.SCHEMA: model_file.schema_text(model, stored).encode(),
        "sample.sqlite": sample(model),
    }
    _write(out, files)
    return Built(model, rows, catalogue.unreadable, notes)


def _write(out: Path, files: dict[str, bytes]) -> None:
    """The folder appears whole, or not at all."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".secondweek-", dir=out.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        if out.exists():  # it may be someone's working directory
            for name in reversed(files):
                shutil.move(draft / name, out / name)
        else:
            draft.rename(out)
