"""Opens a folder that `secondweek warehouse build` wrote. Its `__init__.py` calls this."""

import os
from pathlib import Path

from secondweek._environment import Environment
from secondweek._envs.warehouse import build
from secondweek._errors import SecondweekError
from secondweek._warehouse.model_file import MODEL, read_model

__all__ = ["load"]


def load(folder: str | os.PathLike[str]) -> Environment:
    """The environment that the folder's model describes."""
    model = read_model(Path(folder))
    if not model.facts():
        raise SecondweekError(f"{Path(folder, MODEL)} gives no table a `date`, so there is nothing to ask. Give one.")
    return build(model)
