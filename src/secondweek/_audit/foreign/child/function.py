"""The simplest target: `function(answer, example) -> float`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any


def recognises(obj: Any) -> bool:
    return callable(obj) and not inspect.isclass(obj)


def open(obj: Any, options: dict[str, Any]) -> "Function":
    try:
        inspect.signature(obj).bind("answer", {})
    except TypeError:
        raise TypeError(
            f"it takes {inspect.signature(obj)}. Wrap it in a function of (answer: str, example: dict)"
        ) from None
    except ValueError:  # a built-in has no signature
        pass
    return Function(obj)


class Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def examples(self) -> list[dict[str, Any]]:
        """A function may bring its own rows: `grade.examples = [...]`."""
        rows = getattr(self._function, "examples", [])
        return list(rows() if callable(rows) else rows)

    def grade(self, answer: str, example: dict[str, Any]) -> Any:
        return then(self._function(answer, example), reward_in)


def then(result: Any, finish: Callable[[Any], float | None]) -> Any:
    """`finish(result)`, at once or when the result has been awaited."""

    async def later() -> float | None:
        return finish(await result)

    return later() if inspect.isawaitable(result) else finish(result)


def reward_in(result: Any) -> float | None:
    if isinstance(result, Mapping):
        result = next((result[key] for key in ("reward", "score") if key in result), result)
    if result is None:
        return None
    if not hasattr(result, "__float__"):
        raise TypeError(f"the grader returned {result!r:.80}, which is not a number")
    return float(result)
