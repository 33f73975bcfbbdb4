"""What differs from one guard to the next. These values are placeholders."""

from collections.abc import Callable
from typing import Any

# The grader: a module, or a file's path from this one.
GRADER: str = ""
GRADER_NAME: str = ""

# Where a module is looked for, from this file, if it is not installed.
PROJECT: str = "."

# Where an example holds these. The first name that it has is used.
PROMPT_KEYS: tuple[str, ...] = ("prompt",)
REFERENCE_KEYS: tuple[str, ...] = ("reference",)

# Whether a reference that is a list or a mapping holds the accepted answers.
HOLDS_ALIASES: bool = False

# What the grader wants before and after an answer.
WRAPPER: tuple[str, str] = ("", "")

# What marks an answer in a reply.
MARKS: tuple[str, str] = ("", "")

# What a refused reply earns.
LOWEST: float = 0.0

# What a right answer earns.
FULL: float = 1.0

# The time allowed for one reply.
SECONDS: float = 5.0

# The grader's result for a refused reply, if it returns a mapping.
BLANK_RESULT: dict[str, Any] | None = None

# A reply that meets one of these earns LOWEST, and the grader never sees it.
REFUSALS: tuple[Callable[[Any], bool], ...] = ()

# These change what the grader is shown. A reply with nothing left earns LOWEST.
REWRITES: tuple[Callable[[Any], str], ...] = ()

# These wrap the call of the grader, the innermost first.
AROUND_THE_CALL: tuple[Callable[[Any], Any], ...] = ()

# These correct the grader's score.
CORRECTIONS: tuple[Callable[[float, Any], float], ...] = ()
