"""Estimates as text and as JSON."""

import dataclasses
from pathlib import Path
from typing import Any

from secondweek._cli.terminal import figure
from secondweek._measure import Estimate

_BAR = 24


def with_interval(estimate: Estimate, form: str = "") -> str:
    """`form` is a format for the three numbers, such as "+.2f"."""
    if estimate.value is None:
        return "-"
    value, *ends = (_number(x, form) for x in (estimate.value, *(estimate.interval or ())))
    return f"{value} [{ends[0]}, {ends[1]}]" if ends else value


def signed(estimate: Estimate) -> str:
    return with_interval(estimate, "+")


def bar(estimate: Estimate, top: float = 1) -> str:
    """From 0 to `top`: # up to the value, then - up to the end of its interval."""
    value, high = estimate.value or 0, estimate.interval[1] if estimate.interval else 0
    filled = max(round(_BAR * value / top), value > 0)
    return "|" + ("#" * filled).ljust(min(round(_BAR * high / top), _BAR), "-").ljust(_BAR) + "|"


def as_json(value: Any) -> Any:
    """An estimate `x` becomes the plain number `x`, with `x_interval` and `x_count` beside it."""
    if isinstance(value, Path):
        return str(value.resolve())
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if not isinstance(value, dict):
        return value
    flat: dict[str, Any] = {}
    for name, each in value.items():
        if isinstance(each, Estimate):
            flat |= {name + suffix: part(each) for suffix, part in _PARTS.items()}
        elif name in ("pass_at_k", "pass_hat_k"):
            flat |= {name + suffix: {k: part(one) for k, one in each.items()} for suffix, part in _PARTS.items()}
        else:
            flat[name] = as_json(each)
    return flat


def _number(value: float, form: str) -> str:
    if form == "+":
        return ("-" if value < 0 else "+") + figure(abs(value))
    return format(value, form) if form else figure(value)


def _count(estimate: Estimate) -> dict[str, int]:
    return {"n": estimate.n, "clusters": estimate.clusters, "void": estimate.void}


_PARTS: dict[str, Any] = {"": lambda e: e.value, "_interval": lambda e: e.interval, "_count": _count}
