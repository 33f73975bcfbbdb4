"""Says what to install when an optional part is missing."""

from importlib.util import find_spec

from secondweek._errors import SecondweekError


def need(extra: str, *modules: str) -> None:
    """`modules` are top-level names. They are looked for, and not imported."""
    for module in modules:
        if find_spec(module) is None:
            raise SecondweekError(
                f"This needs {module}, from the {extra} extra. Install it from the checkout: pip install '.[{extra}]'"
            )
