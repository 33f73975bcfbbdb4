"""Makes copies of the finance environment, each with one planted fault."""

import shutil
import tomllib
from pathlib import Path

import secondweek._envs.finance

FAULTS = tomllib.loads(Path(__file__).with_name("planted_faults.toml").read_text(encoding="utf-8"))["fault"]
SOUND = Path(secondweek._envs.finance.__file__).parent


def plant(fault, folder, sound=SOUND):
    copy = Path(shutil.copytree(sound, folder / fault["name"], ignore=shutil.ignore_patterns("__pycache__")))
    for edit in fault["edits"]:
        text = (copy / edit["file"]).read_text(encoding="utf-8")
        assert text.count(edit["old"]) == 1, f"{fault['name']} no longer fits {edit['file']}"
        (copy / edit["file"]).write_text(text.replace(edit["old"], edit["new"]), encoding="utf-8")
    return copy


def family_of(fault):
    """A fault of the whole environment shows in any family."""
    return fault.get("family", "duplicate_invoice")
