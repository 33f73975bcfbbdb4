"""Runs every check in one process, since importing torch takes longer than they do."""

import inspect
import json
import traceback
from pathlib import Path

from weights import checks_of_models, checks_of_training

found = {}
for module in (checks_of_models, checks_of_training):
    for name, check in list(vars(module).items()):
        if inspect.isfunction(check) and name.startswith("check_"):
            try:
                found[name] = check()
            except Exception:
                found[name] = traceback.format_exc()
Path("found.json").write_text(json.dumps(found))
