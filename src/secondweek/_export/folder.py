"""An export's folder appears whole or not at all, and never over a user's files."""

import itertools
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._runs.files import STATE


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    counts: dict[str, int]
    warnings: tuple[str, ...] = ()


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "export"


def chosen(out: Path | None, name: str) -> Path:
    if out is None:
        first = STATE / "exports" / name
        names = itertools.chain([first], (first.with_name(f"{name}-{n}") for n in itertools.count(2)))
        return next(path for path in names if not path.exists())
    _check_free(out)
    return out


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """Gives a hidden folder to fill, which becomes `out` at the end of the block."""
    is_there = out.is_dir()
    out.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".export-", dir=out if is_there else out.parent))
    draft = scratch / "draft"  # with the usual permissions, which a temporary folder lacks
    try:
        draft.mkdir()
        yield draft
        _check_free(out)
        if is_there:  # it may be the working folder, or a mount
            for part in draft.iterdir():
                part.rename(out / part.name)
        else:
            draft.rename(out)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, allow_nan=False, indent=2) + "\n")


def write_text(path: Path, text: str) -> None:
    """Half a character, which most readers refuse, becomes a question mark."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))


def _check_free(out: Path) -> None:
    if out.is_dir():
        if any(not each.name.startswith(".export-") for each in out.iterdir()):
            raise SecondweekError(f"{out} holds other files. Give --out a new or empty folder.")
    elif out.exists() or out.is_symlink():
        raise SecondweekError(f"{out} is a file. Give --out a new or empty folder.")
