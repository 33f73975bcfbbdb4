"""What the frameworks' adapters share."""

import inspect
import sys
from collections.abc import Mapping
from typing import Any

# A dataset may be endless.
MOST_ROWS = 200
REFERENCE_NAMES = (
    "reference", "answer", "expected_answer", "ground_truth", "target", "gold", "gold_answer", "correct_answer",
    "expected", "expected_output", "solution", "label",
)  # fmt: skip


class CannotGrade(Exception):
    """The grader needs something that an audit does not provide. The message says what to do."""


def is_a(obj: Any, module: str, name: str) -> bool:
    """An instance or a subclass. The framework is not imported: the target would have done that."""
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(obj if inspect.isclass(obj) else type(obj), base)


def reference_in(row: Mapping[str, Any]) -> dict[str, Any]:
    """The value under the first of the usual names, here or in a table one level down, and which name that was."""
    for table in (row, *(value for value in row.values() if isinstance(value, Mapping))):
        for name in (*REFERENCE_NAMES, *(key for key in table if key.startswith("expected_"))):
            if table.get(name) not in (None, "") and not isinstance(table[name], Mapping):
                return {"reference": table[name], "reference_from": name}
    return {"reference": None}
